"""The real server, over the wire, against real Lean."""

import asyncio
import re
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofgrove.engine.recording.trace import TraceReader
from proofgrove.lsp.positions import Positions
from tests.endings import TIDYING_FOREVER, conditional_proof, ending_at, skeleton
from tests.lsp.client import DIAGNOSED, SHOWN, Client
from tests.support import EASY, HARD, PARTLY, eventually, patched, processes_in


@pytest.fixture
async def client():
    async with Client.running() as running:
        yield running


async def filled(client, uri):
    await eventually(lambda: "sorry" not in client.texts[uri])
    return client.texts[uri]


def workers_in(folder):
    return [process for process in processes_in(folder) if process.name() != "bwrap"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_the_first_action_fills_the_unsaved_buffer(lean_file, encoding):
    path = lean_file("-- saved", "déjà vu/A b.lean")
    text = '-- \u2028\x0c\r\ntheorem t (𝕩 : Nat) : "😀é" = "😀é" := sorry -- end\r\n'
    async with Client.running(encoding) as client:
        assert client.capabilities["positionEncoding"] == encoding
        uri = client.open(path, text)
        await client.act(uri)
        assert re.sub(r"(?<=:= ).*(?= -- end)", "sorry", await filled(client, uri)) == text
    assert path.read_text() == "-- saved"
    assert not processes_in(path.parent)


async def test_it_offers_only_its_own_features(client, tmp_path):
    offered = {name for name in client.capabilities if name.endswith("Provider")}
    assert offered == {
        f"{n}Provider" for n in ("codeAction", "codeLens", "hover", "executeCommand")
    }
    uri = client.open(tmp_path / "A.lean", f'{EASY}def s := "sorry" -- sorry')
    [lens] = await client.ask("textDocument/codeLens", textDocument={"uri": uri})
    assert (lens["range"]["start"], lens["command"]["title"]) == (
        {"line": 1, "character": 2},
        "Prove this sorry",
    )
    assert await client.actions(uri) == []


@pytest.mark.parametrize("title", ["RMaxTS", "VERITAS", "all sorries"])
async def test_the_other_actions_prove_too(client, tmp_path, title):
    uri = client.open(tmp_path / "A.lean", EASY + EASY.replace("easy", "again") * (title[0] == "a"))
    await client.act(uri, title)
    await filled(client, uri)


async def test_typing_at_the_last_moment_is_not_overwritten(client, tmp_path):
    uri = client.open(tmp_path / "A.lean", EASY)

    def type_once():
        client.before_edit = lambda: None
        client.type(uri, f"-- new\n{EASY}")

    client.before_edit = type_once
    await client.act(uri)
    assert (await filled(client, uri)).startswith("-- new\ntheorem easy")


async def test_a_search_outlives_edits_elsewhere_but_not_of_its_goal(client, tmp_path):
    uri = client.open(tmp_path / "A.lean", HARD)
    await client.act(uri)
    await client.hears("$/progress", "checks")
    client.type(uri, f"theorem new : True := trivial\n{HARD}")
    await client.act(uri, "Watch")
    trace = Path((await client.hears("proofgrove/watch"))["command"][-1])
    assert (await eventually(TraceReader(trace).read))[0].line == 2
    assert "Searching" in await client.hover(uri)
    client.type(uri, HARD.replace("= 0", "= 0 + 0"))
    await client.hears(SHOWN, "the goal or its context has changed")


async def test_progress_can_be_cancelled(client, tmp_path):
    uri = client.open(tmp_path / "A.lean", HARD)
    await client.act(uri)
    token = (await client.hears("$/progress", "Proving hard"))["token"]
    client.tell("window/workDoneProgress/cancel", token=token)
    await eventually(
        lambda: {"token": token, "value": {"kind": "end"}} in [m["params"] for m in client.heard]
    )
    assert "Searching" not in await client.hover(uri)


async def test_background_results_are_diagnostics_and_wait_to_be_used(tmp_path):
    text = "opaque P : Prop\naxiom given : P\nexample (n : Nat) : n < 3 := sorry\n"
    text += f"{EASY}theorem t : P := sorry"
    options = {"background": True, "hint": ["exact given"]}
    async with Client.running(command=ending_at(conditional_proof), **options) as client:
        uri = client.open(tmp_path / "A.lean", text)
        false, ready, conditional = (await client.hears(DIAGNOSED, "conditional"))["diagnostics"]
        assert false["message"] == "The goal is false for n = 3."
        assert ready["message"].startswith("A proof is ready: ")
        assert conditional["message"] == "A proof is ready, conditional on unproved given."
        assert client.texts[uri] == text
        await client.act(uri, "rests on unproved given")
        await eventually(lambda: client.texts[uri].count("sorry") == 2)
        assert (await client.actions(uri))[0]["title"].startswith("Use the proof: ")


async def test_a_skeleton_is_inserted_on_request(tmp_path):
    async with Client.running(command=ending_at(skeleton)) as client:
        uri = client.open(tmp_path / "A.lean", PARTLY)
        await client.act(uri)
        await client.hears(SHOWN, "No proof within")
        assert "The best partial proof" in await client.hover(uri)
        await client.act(uri, "skeleton")
        await eventually(lambda: "·" in client.texts[uri] or "|" in client.texts[uri])


ON_UNPROVED = """opaque Q : Nat → Prop
@[simp] theorem wrong : Q 0 := sorry
theorem t : Q 0 ∧ Q 1 := sorry
"""


async def test_a_conditional_skeleton_must_be_accepted(tmp_path):
    async with Client.running(command=ending_at(skeleton)) as client:
        uri = client.open(tmp_path / "A.lean", ON_UNPROVED)
        await client.act(uri)
        await client.hears(DIAGNOSED, "open")
        place = [uri, *client.last_sorry(uri).values()]
        await client.ask(
            "workspace/executeCommand", command="proofgrove.insertSkeleton", arguments=place
        )
        await client.hears(SHOWN, "The skeleton rests on unproved wrong")
        assert client.edits == []
        await client.act(uri, "skeleton that rests on unproved wrong")
        await eventually(lambda: client.texts[uri] != ON_UNPROVED)


async def test_an_error_under_a_fill_is_shown(client, tmp_path):
    text = "theorem t : 1 = 1 ∧ 2 = 2 := by\n  refine ⟨?_, ?_⟩\n  · sorry\n  · exact missing\n"
    uri = client.open(tmp_path / "A.lean", text)
    summary = await client.prove_all(uri)
    assert re.match(r".*Filled 1 of 1 sorry.\nAn error remains: .*missing", summary)


async def test_bad_settings_are_reported_and_the_defaults_carry_on(lean_file, tmp_path):
    lean_file("search = 3", "proofgrove.toml")
    async with Client.running(timeout="soon", background="yes") as client:
        uri = client.open(tmp_path / "A.lean", EASY)
        await client.act(uri)
        await filled(client, uri)
        for name in ("`timeout`", "`background`", "`search`"):
            await client.hears(SHOWN, name)
        await client.ask(
            "workspace/executeCommand", command="proofgrove.prove", arguments=[uri, "x"]
        )
        await client.hears(SHOWN, "It takes a URI")


async def test_workers_are_bounded_and_end_with_their_files(client, tmp_path):
    uris = []
    for number in range(5):
        uris.append(client.open(tmp_path / f"F{number}.lean", EASY))
        await client.act(uris[-1])
        await filled(client, uris[-1])
    await eventually(lambda: len(workers_in(tmp_path)) <= 3)
    client.type(uris[0], EASY)
    await client.act(uris[0])
    await filled(client, uris[0])
    for uri in uris:
        client.tell("textDocument/didClose", textDocument={"uri": uri})
    await eventually(lambda: not processes_in(tmp_path))


@pytest.fixture
def build(lean_file, tmp_path, toolchain):
    """Builds a module `Base` in which `answer` is the given value."""

    def run(value):
        lean_file(f"def answer := {value}", "Base.lean")
        lake = [toolchain.program("lake"), "build", "Base"]
        subprocess.run(
            lake, cwd=tmp_path, env=toolchain.environment(), check=True, capture_output=True
        )

    lean_file('name = "p"\n[[lean_lib]]\nname = "Base"', "lakefile.toml")
    return run


USE = "import Base\nexample : answer = 2 := sorry"


async def test_unsaved_and_rebuilt_imports_are_noticed(client, lean_file, build):
    build(1)
    uri = client.open(lean_file("", "Use.lean"), USE)
    await client.act(uri)
    await client.hears(SHOWN, "The goal is false")
    build(2)
    await client.act(uri)
    await filled(client, uri)


async def test_a_rebuild_just_before_the_edit_is_noticed(client, lean_file, build):
    build(2)
    uri = client.open(lean_file("", "Use.lean"), USE, version=0)
    client.before_edit = lambda: build(1)
    await client.act(uri)
    await client.hears(SHOWN, "not inserted: the goal or its context has changed")
    assert client.texts[uri] == USE


async def test_the_summary_counts_sorries_that_were_not_searched(client, tmp_path):
    text = f"{EASY}def n : Nat := sorry\ntheorem t : True := by\n\tsorry\n"
    uri = client.open(tmp_path / "A.lean", text)
    summary = await client.prove_all(uri)
    assert "Filled 1 of 3 sorries.\nLine 3 is skipped: " in summary
    assert "A.lean:5: " in summary


FAULTY = """
from proofgrove.engine.session.job import Job
from proofgrove.lsp import assistant

def failing(function, name_of, name):
    def call(*arguments):
        if name_of(*arguments) == name:
            raise ZeroDivisionError(name)
        return function(*arguments)
    return call

Job.run = failing(Job.run, lambda job: job.hole.declaration, "search")
assistant.refit = failing(assistant.refit, lambda _, fill, *rest: fill.hole.declaration, "edit")
assistant.Session.load = failing(assistant.Session.load, lambda _, path, source: path.stem, "Load")
"""


async def test_an_unexpected_error_costs_only_its_own_hole_or_file(tmp_path):
    text = "".join(EASY.replace("easy", name) for name in ("search", "edit"))
    text += "theorem last (p : Prop) (h : p) : p := sorry"
    async with Client.running(command=patched(FAULTY), background=True) as client:
        await client.act(client.open(tmp_path / "Load.lean", EASY))
        await client.hears(SHOWN, "unexpected ZeroDivisionError")
        uri = client.open(tmp_path / "A.lean", text)
        await client.hears(DIAGNOSED, "unexpected ZeroDivisionError")
        await client.hears(DIAGNOSED, '"line": 4')
        assert "Filled 1 of 3 sorries." in await client.prove_all(uri)
        await client.hears(SHOWN, "edit: Proofgrove met an unexpected ZeroDivisionError")


async def test_a_proof_outlives_a_cancel_while_it_is_tidied(tmp_path):
    async with Client.running(command=TIDYING_FOREVER) as client:
        uri = client.open(tmp_path / "A.lean", EASY)
        await client.act(uri)
        await client.hears(SHOWN, "Tidying")
        token = (await client.hears("$/progress", "Proving easy"))["token"]
        client.tell("window/workDoneProgress/cancel", token=token)
        await client.hears(DIAGNOSED, "A proof is ready")
        assert client.texts[uri] == EASY
        await client.act(uri, "Use the proof")
        await filled(client, uri)


FIRST_RELOAD_FAILS = """
from proofgrove.engine.session.document import Document

holes, workers = Document.holes, []

async def failing(self):
    if self.worker not in workers:
        workers.append(self.worker)
        if len(workers) == 2:
            raise ZeroDivisionError
    return await holes(self)

Document.holes = failing
"""


async def test_a_proof_that_was_ready_before_a_rebuild_is_not_sent(lean_file, build):
    build(2)
    command = patched(FIRST_RELOAD_FAILS)
    async with Client.running(command=command, background=True) as client:
        uri = client.open(lean_file("", "Use.lean"), USE)
        await client.hears(DIAGNOSED, "A proof is ready")
        build(1)
        await client.act(uri, "Use the proof")
        await client.hears(SHOWN, "ZeroDivisionError")
        await client.act(uri)
        await client.hears(SHOWN, "The goal is false")
        assert client.edits == []


async def test_a_typo_in_the_settings_costs_only_itself(tmp_path):
    async with Client.running(timout=1, parallel="many", trace=False) as client:
        uri = client.open(tmp_path / "A.lean", HARD)
        await client.act(uri, "Watch")
        for text in ("Did you mean `timeout`?", "`parallel`", "not being recorded"):
            await client.hears(SHOWN, text)
        changed = {"proofgrove": {"serach": "rmaxts", "background": True}}
        client.tell("workspace/didChangeConfiguration", settings=changed)
        await client.hears(SHOWN, "Did you mean `search`?")
        await client.act(uri, "Stop the search")
        client.open(tmp_path / "B.lean", EASY)
        await client.hears(DIAGNOSED, "A proof is ready")


@pytest.mark.parametrize("how", ["exit", "editor dies"])
async def test_nothing_is_left_running(tmp_path, how):
    editor = await asyncio.create_subprocess_exec("sleep", "300")
    async with Client.running(editor_process=editor.pid) as client:
        await client.act(client.open(tmp_path / "A.lean", HARD))
        await client.hears("$/progress", "checks")
        if how == "exit":
            await client.ask("shutdown")
            client._send(method="exit")
        editor.kill()
        await editor.wait()
        await eventually(lambda: client.process.returncode is not None)
    await eventually(lambda: not processes_in(tmp_path))


@given(st.text("a é😀\n\u2028"), st.sampled_from(["utf-8", "utf-16", "utf-32"]), st.data())
def test_positions_and_offsets_are_inverse(text, encoding, data):
    positions, offset = Positions(text, encoding), data.draw(st.integers(0, len(text)))
    assert positions.offset(positions.position(offset)) == offset
    assert positions.position(offset).line == text.count("\n", 0, offset)


async def test_the_background_leaves_a_stopped_search_alone(tmp_path):
    async with Client.running(background=True) as client:
        uri = client.open(tmp_path / "A.lean", EASY.replace("easy", "first") + HARD)
        await client.hears(DIAGNOSED, "A proof is ready")
        await client.act(uri, "Stop the search")
        await asyncio.sleep(2)
        assert "Stopped." in await client.hover(uri)
