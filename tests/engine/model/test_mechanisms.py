"""A scripted model forces each mechanism, against real Lean."""

import asyncio
import itertools
import json
import random
from functools import partial

import pytest
from aiohttp import web

from proofgrove.engine import events
from proofgrove.engine.errors import ProofgroveError
from tests.scripted import ScriptedServer, fenced
from tests.support import HARD, eventually, of_kind

SWAP = "theorem t (p q : Prop) (a : p) (b : q) : q ∧ p := by\n  sorry"
ALONE = {"builtin": False, "remember": False, "parallel": 1, "generations": 12}


def one_right_step(prompt):
    """It knows the next step only when shown the state, and then always goes wrong."""
    if "tactic state" not in prompt:
        return "  constructor\n  exact a\n```"
    step = "exact b" if "⊢ q" in prompt else "exact a"
    return f"  {step}\n  exact nothing\n```"


@pytest.mark.parametrize(
    ("settings", "status"),
    [
        ({"search": "sample"}, "open"),
        ({"search": "rmaxts"}, "proved"),
        ({"search": "rmaxts", "trees": 2, "parallel": 8}, "proved"),
        ({"search": "rmaxts", "discount": 1}, "proved"),
        ({"search": "rmaxts", "intrinsic_reward": False}, "proved"),
        ({"search": "rmaxts", "state_comment": False}, "open"),
    ],
)
async def test_resuming_proves_what_sampling_cannot(search, scripted, settings, status):
    server = await scripted(one_right_step, name="DeepSeek-Prover-V1.5-RL")
    outcome, heard = await search(SWAP, model_url=server.url, **ALONE | settings)
    assert outcome.status == status
    if status == "open":
        assert len(server.prompts) == 12
    if settings["search"] == "rmaxts":
        rewards = {event.values["reward"] for event in of_kind(heard, events.NodeUpdated)}
        assert (1 in rewards) == settings.get("intrinsic_reward", True)


async def test_the_resumed_prompt_is_the_papers(search, scripted):
    server = await scripted(one_right_step, name="DeepSeek-Prover-V1.5-RL")
    await search(f"/-- Swap. -/\n{SWAP}", model_url=server.url, prompt="plain", **ALONE)
    assert server.prompts[1] == (
        "Complete the following Lean 4 code:\n\n```lean4\n/-- Swap.-/\n"
        "theorem t (p q : Prop) (a : p) (b : q) : q ∧ p := by\n  constructor\n"
        "  /- tactic state:\n    case left\n    p q : Prop\n    a : p\n    b : q\n    ⊢ q\n    \n"
        "    case right\n    p q : Prop\n    a : p\n    b : q\n    ⊢ p\n  -/\n"
    )
    request = server.requests[1]
    assert (request["temperature"], request["top_p"], request["max_tokens"]) == (1, 0.95, 2048)
    assert request["stop"] == ["```"]


async def test_the_mixture_gives_each_prompt_half_of_the_trees(search, scripted):
    server = await scripted(lambda _: "  done", name="deepseek-prover-v1.5")
    await search(SWAP, model_url=server.url, **ALONE | {"trees": 4, "generations": 3})
    assert ["explanatory" in prompt for prompt in server.prompts] == [True, False] * 6


def learns_from_errors(prompt):
    return fenced("exact ⟨b, a⟩" if "Application type mismatch" in prompt else "exact ⟨a, b⟩")


@pytest.mark.parametrize(
    ("name", "kind", "status"),
    [
        ("DeepSeek-Prover-V2-7B", "sample", "open"),
        ("DeepSeek-Prover-V2-7B", "veritas", "proved"),
        ("Goedel-Prover-V2-8B", "sample", "proved"),
        ("any-chat-model", "veritas", "proved"),
    ],
)
async def test_an_error_fed_back_leads_to_the_proof(search, scripted, name, kind, status):
    server = await scripted(learns_from_errors, name=name)
    outcome, heard = await search(SWAP, model_url=server.url, search=kind, **ALONE)
    assert outcome.status == status
    if status == "proved":
        assert of_kind(heard, events.NodeAdded)[-1].retry_of is not None
    if "Goedel" in name:
        assert "(Round 0) is not correct" in server.prompts[1]
        assert "  exact ⟨<error>a, b⟩</error>\n" in server.prompts[1]


HIDDEN = """
    opaque f : Nat → Nat
    theorem t (h : ∀ n, 123 < n → f (n * n % 9973) = 0 → False) (g : f 2700 = 0) : False := by
      sorry
"""


@pytest.mark.parametrize("part", ["sorry", "by\n  skip\n  exact nothing", "by\n  skip\n  magic ("])
async def test_the_builtin_prover_repairs_an_outline(search, scripted, part):
    outline = f"have big : 123 < 1000 := {part}\nexact h 1000 big g"
    server = await scripted(lambda _: fenced(outline))
    outcome, heard = await search(HIDDEN, model_url=server.url, generations=1)
    assert outcome.proof.endswith("exact h 1000 big g")
    assert "repair" in {event.source for event in of_kind(heard, events.NodeAdded)}


async def test_later_generations_repair_an_outline(search, scripted):
    def script(prompt):
        outline = "have big : 123 < 1000 := by\n  sorry\nexact h 1000 big g"
        return fenced("decide" if "1000 :=" in prompt else outline)

    server = await scripted(script, name="DeepSeek-Prover-V2-7B")
    assert (await search(HIDDEN, model_url=server.url, **ALONE))[0].status == "proved"
    assert (await search(HIDDEN, model_url=server.url, repair=False, **ALONE))[0].status == "open"


@pytest.mark.parametrize(
    ("written", "meant"), [("Nat.ad_comm", "Nat.add_comm"), ("abs_add", "abs_add_le")]
)
async def test_unknown_names_are_mended(search, scripted, written, meant):
    text = """
        theorem abs_add_le (a b : Nat) : a + b = b + a := by omega
        theorem t (a b : Nat) : a + b = b + a := sorry
    """
    server = await scripted(lambda _: fenced(f"exact {written} a b"))
    outcome, _ = await search(text, model_url=server.url, **ALONE | {"generations": 1})
    assert outcome.proof == f"exact {meant} a b"


async def test_a_deep_sorry_is_posed_with_its_context_and_mapped_back(search, scripted):
    text = """
        def unrelated := 1
        def base := 2
        namespace N
        open Nat
        def double (n : Nat) := base * n
        theorem double_zero : double 0 = 0 := rfl
        theorem t (n : Nat) : double n = n + n := by
          induction n
          · rfl
          · sorry
        theorem later_double : double 1 = 2 := rfl
    """
    server = await scripted(lambda _: fenced("clear a\nexact Nat.two_mul (n + 1)"))
    outcome, _ = await search(text, model_url=server.url, **ALONE)
    assert outcome.status == "proved"
    prompt = server.prompts[0]
    assert "(n : Nat) (a : double n = n + n) : double (n + 1) = n + 1 + (n + 1) := by" in prompt
    assert all(part in prompt for part in ("open Nat", "def base", "def double", "double_zero"))
    assert "unrelated" not in prompt
    assert "later" not in prompt


async def test_a_step_model_gets_the_bare_goal(search, scripted):
    def script(prompt):
        assert prompt.endswith(":::")
        return "constructor" if "∧" in prompt else "assumption"

    server = await scripted(script, name="BFS-Prover-V2-7B")
    assert (await search(SWAP, model_url=server.url, **ALONE))[0].status == "proved"


async def test_each_role_can_have_its_own_chat_model(search, scripted):
    def advise(prompt):
        plan = {"strategy": "cases", "rationale": "[two] parts", "lemmas": []}
        return "Well: " + json.dumps(plan | {"value": 0.75, "next_tactics": ["exact ⟨b, a⟩"]})

    chat = await scripted(advise)
    prover = await scripted(
        lambda p: fenced("exact ⟨b, a⟩" if "⟨b, a⟩" in p else "rfl"), name="kimina"
    )
    roles = {"strategist_model": "big", "retriever_model": "mid", "critic_model": "small"}
    settings = {"model_url": prover.url, "chat_url": chat.url, "search": "veritas", **roles}
    outcome, heard = await search(SWAP, **ALONE | settings)
    assert outcome.status == "proved"
    assert [request["model"] for request in chat.requests] == ["big", "mid", "small"]
    why = of_kind(heard, events.NodeSelected)[0].why
    assert (why["strategy"], why["critic"]) == ("cases", 0.75)


async def test_what_phase_one_solves_stays_solved(search, scripted):
    server = await scripted(lambda _: fenced("rfl") + fenced("exact ⟨b, a⟩"))
    outcome, heard = await search(SWAP, model_url=server.url, search="veritas", **ALONE)
    assert (outcome.status, len(server.prompts)) == ("proved", 1)
    assert [event.name for event in of_kind(heard, events.PhaseStarted)] == ["Best-of-N"]


async def test_a_seed_makes_a_serial_run_repeat(search, scripted):
    steps = [
        "constructor",
        "skip",
        "have := a",
        "have := b",
        "revert a",
        "intro x",
        "apply And.intro",
    ]

    async def run(seed):
        def script(_):
            rng = random.Random(server.requests[-1]["seed"])
            return "".join(f"  {step}\n" for step in rng.choices(steps, k=3))

        server = await scripted(script, name="deepseek-prover-v1.5")
        await search(
            SWAP, model_url=server.url, seed=seed, threads=1, **ALONE | {"generations": 30}
        )
        return server.prompts

    first = await run(1)
    assert first == await run(1)
    assert first != await run(2)


async def test_a_proof_aborts_the_requests_in_flight(search, scripted):
    arrivals = itertools.count()

    async def script(_):
        if next(arrivals) < 7:
            await asyncio.Event().wait()
        return fenced("exact ⟨b, a⟩")

    server = await scripted(script)
    outcome, _ = await search(SWAP, model_url=server.url, builtin=False, parallel=8)
    assert outcome.status == "proved"
    await eventually(lambda: server.aborted == 7)


async def test_a_models_code_is_never_run(search, scripted, tmp_path):
    server = await scripted(lambda _: fenced('run_tac IO.FS.writeFile "ran" ""\nexact ⟨b, a⟩'))
    outcome, heard = await search(f"import Lean\n{SWAP}", model_url=server.url, **ALONE)
    assert outcome.status == "open"
    assert {event.error_class for event in of_kind(heard, events.Checked)} == {"refused"}
    assert not (tmp_path / "ran").exists()


EASY = "theorem t : 1 ≤ 2 := by sorry"
KEY = "sk-secret-123"


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (partial(web.Response, status=503), "loading or overloaded"),
        (partial(web.Response, status=401, text=f"bad key {KEY}"), "Set PROOFGROVE_API_KEY"),
        (partial(web.Response, text="<html>"), "malformed reply"),
        (partial(web.json_response, {"choices": []}), "malformed reply"),
        (partial(web.Response, status=307, headers={"Location": "/elsewhere"}), "answered 307"),
        (lambda: "I would rather not.", "held no proof"),
        (
            partial(
                web.json_response,
                {"choices": [{"message": {"content": "```lean4\nexa"}, "finish_reason": "length"}]},
            ),
            "cut off",
        ),
    ],
)
async def test_a_troubled_server_is_reported_and_the_search_goes_on(
    search, scripted, response, message
):
    server = await scripted(lambda _: fenced("omega") if len(server.prompts) > 2 else response())
    outcome, heard = await search(EASY, model_url=server.url, api_key=KEY, **ALONE)
    assert any(message in event.text for event in of_kind(heard, events.Notice))
    assert outcome.status == ("open" if "answered" in outcome.reason else "proved")
    assert server.requests[0]["authorization"] == f"Bearer {KEY}"
    assert KEY not in repr(heard)


async def test_the_builtin_prover_carries_on_without_the_server(search, scripted):
    async with ScriptedServer(str).running() as server:
        pass

    def has_carried_on(heard):
        return isinstance(heard[-1], events.Checked) and of_kind(heard, events.Notice)

    _, heard = await search(HARD, model_url=server.url, until=has_carried_on)
    [notice] = of_kind(heard, events.Notice)
    assert "does not answer" in notice.text
    assert any(event.time > notice.time for event in of_kind(heard, events.Checked))
    with pytest.raises(ProofgroveError, match="does not answer"):
        await search(EASY, model_url=server.url, builtin=False)


async def test_a_slow_server_is_named_as_the_cause(search, scripted):
    server = await scripted(str, latency=600)
    outcome, _ = await search(EASY, model_url=server.url, builtin=False, timeout=0.5)
    assert outcome.reason.endswith("the model gave no reply in that time")


async def test_a_prompt_is_shortened_until_it_fits(search, scripted):
    def script(prompt):
        overflow = web.Response(status=400, text="This model's maximum context length is 9")
        return overflow if len(prompt) > 800 else fenced("rfl")

    chain = "".join(f"def d{n + 1} : Nat := d{n} + 0 * {n}\n" for n in range(60))
    server = await scripted(script, card={"max_model_len": 1024})
    text = f"def d0 := 0\n{chain}theorem t : d60 = d60 := sorry"
    outcome, _ = await search(text, model_url=server.url, **ALONE)
    assert outcome.status == "proved", outcome.reason
    assert len(server.prompts[0]) > 800
    assert "def d60" in server.prompts[-1]


async def test_a_tokenizer_that_garbles_lean_is_refused(search, scripted):
    pages = {"/tokenize": {"tokens": [1]}, "/detokenize": {"prompt": f"theoremt(n:){KEY}"}}
    server = await scripted(str, card={"owned_by": "vllm"}, pages=pages)
    with pytest.raises(ProofgroveError, match="garbles Lean text") as refusal:
        await search(EASY, model_url=server.url, api_key=KEY, builtin=False)
    assert KEY not in str(refusal.value)


async def test_odd_metadata_costs_no_proof(search, scripted):
    choice = {"message": {"content": fenced("exact ⟨b, a⟩")}, "finish_reason": 0}
    reply = {"choices": [choice], "usage": {"completion_tokens": None}}
    server = await scripted(lambda _: web.json_response(reply), card={"max_model_len": "long"})
    outcome, _ = await search(SWAP, model_url=server.url, **ALONE)
    assert (outcome.proof, len(server.prompts)) == ("exact ⟨b, a⟩", 1)


async def test_a_key_that_occurs_in_a_proof_does_not_change_it(search, scripted):
    server = await scripted(lambda _: fenced("exact ⟨b, a⟩"))
    outcome, heard = await search(SWAP, model_url=server.url, api_key="exact", **ALONE)
    assert outcome.proof == "exact ⟨b, a⟩"
    assert of_kind(heard, events.Proposed)[0].reply == fenced("… ⟨b, a⟩")
    assert "exact" not in repr(heard)
