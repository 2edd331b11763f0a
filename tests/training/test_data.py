"""What `extract` takes in, and the text and loss mask that training makes of it."""

import hashlib
import json
import random
from xml.etree.ElementTree import Element, tostring

import pytest

from proofgrove.engine.cluster.dispatcher import open_dispatcher
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.model.profile import find_profile
from proofgrove.engine.model.prompts import STATE_OPENING
from proofgrove.engine.problems.sets import theorems_of
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.settings import Settings
from proofgrove.training.context import TrainingContext
from proofgrove.training.corpus import Corpus
from proofgrove.training.extract import extract, split
from proofgrove.training.folder import Folder, Plan
from proofgrove.training.leandojo import leandojo_proofs
from proofgrove.training.recipe import load_recipe
from proofgrove.training.reward import rewards
from proofgrove.training.texts import IGNORED, rows_of, tokenised
from tests.real_model import MODEL
from tests.support import EASY, QuietHost
from tests.training.support import STEPPED, write_project

PROFILE = find_profile("deepseek-v1.5", "")


@pytest.fixture
async def dispatcher():
    async with open_dispatcher(Workspace(Settings(), QuietHost()), None) as opened:
        yield opened


@pytest.fixture
def extracted(tmp_path, dispatcher):
    """Extracts two files, each with these additions."""

    async def run(addition="", **inputs):
        project = write_project(tmp_path / "project", files=2, theorems=2)
        for file in project.iterdir():
            file.write_text(file.read_text() + addition)
        inputs["sources"] = (str(project), *inputs.get("sources", ()))
        folder = Folder(tmp_path / "out", Plan(load_recipe("paper"), **inputs))
        await extract(TrainingContext(folder, dispatcher, None))
        return folder, Corpus(folder.root)

    return run


def named(corpus, name):
    return next(example for example in corpus.train if example.name.endswith(name))


async def test_each_tactic_has_its_states_and_a_duplicate_is_not_held_out(extracted):
    _, corpus = await extracted(STEPPED + "theorem wrong : 1 = 2 := by omega\n")
    shown = [
        (
            tactic.text,
            *([goal.partition("⊢ ")[2] for goal in s] for s in (tactic.before, tactic.after)),
        )
        for tactic in named(corpus, "stepped").tactics
    ]
    assert shown == [
        ("intro h", ["p ∧ q → q ∧ p"], ["q ∧ p"]),
        ("constructor", ["q ∧ p"], ["q", "p"]),
        ("· exact h.2", ["q", "p"], ["p"]),
        ("exact h.2", ["q"], []),
        ("· exact h.1", ["p"], []),
        ("exact h.1", ["p"], []),
    ]
    assert (len(corpus.train), len(corpus.held_out)) == (3, 2)
    assert not {e.unit for e in corpus.train} & {e.unit for e in corpus.held_out}


def test_no_statement_is_on_both_sides_of_a_split(lean_file):
    rng = random.Random(0)
    texts = (
        "".join(
            f"theorem t{rng.random()} : {n} = {n} := rfl\n".replace(".", "")
            for n in rng.sample(range(60), 5)
        )
        for _ in range(20)
    )
    units = [theorems_of(lean_file(text, f"F{n}.lean")) for n, text in enumerate(texts)]
    train, held_out = (
        {u.text[: p.start].rpartition(":")[2] for u in side for p in u.problems}
        for side in split(units, 0.3)
    )
    assert held_out
    assert not train & held_out


async def test_a_benchmarks_test_statements_stay_out(extracted, lean_file):
    row = {"formal_statement": "theorem secret (n : Nat) :\n  n < n + 77 := by", "split": "test"}
    files = (
        lean_file("theorem mine (n : Nat) : n < n + 77 := by omega", "A.lean"),
        lean_file("theorem mathd_algebra_478 : 77 = 77 := rfl", "B.lean"),
    )
    excluded = (str(lean_file(json.dumps(row), "set.jsonl")),)
    folder, _ = await extracted(sources=tuple(map(str, files)), exclude=excluded)
    assert not [f for f in folder.root.rglob("*.jsonl") if " 77" in f.read_text()]


async def test_traces_are_read_only_on_request(extracted, search):
    outcome, _ = await search(EASY)
    _, corpus = await extracted(traces=True)
    example = named(corpus, "easy")
    [row] = rows_of(example, corpus, PROFILE, 0, random.Random(0))
    assert row.given.endswith(EASY.removesuffix("  sorry\n"))
    assert (example.origin, row.answer) == ("trace", f"  {outcome.proof}\n```")
    assert not Plan(load_recipe("tiny")).traces


async def test_training_prompts_are_those_that_a_search_sends(extracted, scripted, search):
    _, corpus = await extracted(STEPPED)
    example = named(corpus, "stepped")
    rows = list(rows_of(example, corpus, PROFILE, 0, random.Random(0)))
    answers = {row.given + row.state: row.answer for row in rows}
    server = await scripted(lambda prompt: answers.get(prompt, "").partition("\n")[0])
    options = {
        "profile": "deepseek-v1.5",
        "prompt": "plain",
        "parallel": 1,
        "builtin": False,
        "generations": 30,
    }
    text = corpus.units[example.unit].above(example.problem) + "sorry"
    outcome, _ = await search(text, model_url=server.url, search="rmaxts", **options)
    assert outcome.status == "proved"
    assert set(server.prompts) == set(answers)


async def test_the_loss_covers_the_state_and_the_rest_of_the_proof(extracted):
    import transformers

    _, corpus = await extracted(STEPPED)
    rows = rows_of(named(corpus, "stepped"), corpus, PROFILE, 0, random.Random(0))
    [row] = [row for row in rows if row.given.endswith(f"h.2\n  {STATE_OPENING}")]
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    ids, labels = tokenised(row, tokenizer).values()
    prompt, first = tokenizer.encode(row.given + row.state), labels.count(IGNORED)
    assert ids[: len(prompt)] == prompt
    assert labels == [IGNORED] * first + ids[first:]
    assert tokenizer.decode(ids[:first]).rstrip(" ") == row.given
    assert tokenizer.decode(ids[first:]) == (
        " case right\n    p q : Prop\n    h : p ∧ q\n    ⊢ p\n  -/\n"
        f"  · exact h.1\n```{tokenizer.eos_token}"
    )


async def test_the_reward_is_the_gates_verdict(extracted, dispatcher):
    folder, corpus = await extracted()
    verdicts = {
        "  omega\n```\nchatter": 1,
        "  sorry\n```": 0,
        "  exact t1 n\n```": 0,
        "  exact?\n```": 0,
        "  run_tac pure ()\n  omega\n```": 0,
        "": 0,
        "  omega\n": 1,
    }
    examples = [named(corpus, "t1")] * len(verdicts)
    assert await rewards(dispatcher, folder, corpus, examples, [*verdicts]) == [*verdicts.values()]


def test_a_leandojo_export_is_put_together_again(lean_file, tmp_path):
    steps = [
        ("constructor", "⊢ p ∧ q", "⊢ p\n\n⊢ q"),
        ("have k : r := by\n      trivial", "⊢ p", "k : r\n⊢ p"),
        ("exact f k", "k : r\n⊢ p", "no goals"),
        ("trivial", "⊢ r", "no goals"),
        ("exact g", "⊢ q", "no goals"),
    ]
    tactics = [dict(zip(("tactic", "state_before", "state_after"), s, strict=True)) for s in steps]
    theorems = [
        {"full_name": "t", "file_path": "T.lean", "traced_tactics": traced}
        for traced in (tactics, tactics[:2], [])
    ]
    lean_file(json.dumps(theorems), "random/train.json")
    [(_, example)] = leandojo_proofs(tmp_path)
    assert example.proof == "constructor\n· have k : r := by\n    trivial\n  exact f k\nexact g"
    with pytest.raises(ProofgroveError, match="held-out split"):
        next(leandojo_proofs(lean_file("[]", "test.json")))


def test_a_traced_repository_is_read_through_leandojo(lean_file, tmp_path):
    pytest.importorskip("lean_dojo", reason="LeanDojo needs Python 3.12 or older")
    source = lean_file("theorem t : True := by trivial\n", "T.lean")

    def node(tag, span, *children, **fields):
        element = Element(tag, start=f"(1, {span[0]})", end=f"(1, {span[1]})", **fields)
        element.extend(children)
        return element

    def atom(word, start):
        return node("AtomNode", (start, start + len(word)), leading="", trailing="", val=word)

    states = {"tactic": "trivial", "state_before": "⊢ True", "state_after": "no goals"}
    tactic = node("OtherNode", (24, 31), atom("trivial", 24), kind="trivial", **states)
    block = node("TacticTacticseq1IndentedNode", (24, 31), node("NullNode", (24, 31), tactic))
    proof = node(
        "TermBytacticNode", (21, 31), atom("by", 21), node("TacticTacticseqNode", (24, 31), block)
    )
    value = node("CommandDeclvalsimpleNode", (18, 31), atom(":=", 18), proof)
    head = atom("theorem", 1), atom("t", 9), atom(": True", 11)
    theorem = node("CommandTheoremNode", (1, 31), *head, value, name="t", full_name="t")
    file = Element("TracedFile", path="T.lean", md5=hashlib.md5(source.read_bytes()).hexdigest())
    file.extend([node("FileNode", (1, 31), theorem), Element("Comments")])
    lean_file(tostring(file, encoding="unicode"), ".lake/build/ir/T.trace.xml")
    [(path, example)] = leandojo_proofs(tmp_path)
    assert (path, example.name, example.goal, example.proof) == ("T.lean", "t", "⊢ True", "trivial")
