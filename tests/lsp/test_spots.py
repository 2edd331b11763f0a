"""Where holes are shown, and what is offered on them, for holes and outcomes of every shape."""

import re
from pathlib import Path
from types import SimpleNamespace

from lsprotocol import types

from proofgrove.engine.proof.gate import Fill
from proofgrove.engine.proof.outcome import Outcome
from proofgrove.engine.session.document import Hole
from proofgrove.engine.session.session import OpenFile, TrackedHole
from proofgrove.engine.source.text import Edit, Source
from proofgrove.lsp import presentation
from proofgrove.lsp.buffer import Buffer

HOLE = "stop\n  simp\n  sorry"
TEXT = f"example : P := by\n  {HOLE}\nexample : P := sorry\n"


def buffer_of(text):
    return Buffer("file:///A.lean", Path("/A.lean"), 1, Source(text), "utf-16")


def read_file():
    file = OpenFile(Path("/A.lean"), source=Source(TEXT))
    for start, text in ((TEXT.index(HOLE), HOLE), (TEXT.rindex("sorry"), "sorry")):
        first, last = map(file.source.place, (start, start + len(text)))
        report = SimpleNamespace(start=first, stop=last)
        file.tracked_holes.append(TrackedHole(file, Hole(1, file.source, report, None, 0)))
    return file


def shown(text, file):
    return [(text[s.start : s.stop], s.tracked) for s in buffer_of(text).spots(file)]


def test_a_hole_keeps_its_extent_while_lean_catches_up():
    file = read_file()
    long, short = zip((HOLE, "sorry"), file.tracked_holes, strict=True)
    assert shown(TEXT, file) == [long, short]
    assert shown(f"example : Q := admit\n{TEXT}", file) == [("admit", None), long, short]
    assert shown(TEXT.replace(":= sorry", ":= -- sorry"), file) == [long]


def test_a_hole_is_found_from_each_of_its_lines():
    file = read_file()
    for line in (1, 2, 3):
        here = types.Range(types.Position(line, 7), types.Position(line, 7))
        assert buffer_of(TEXT).spot_at(file, here, whole_line=True).tracked is file.tracked_holes[0]


def test_a_skeleton_says_what_it_rests_on_and_is_no_proof():
    file, buffer = read_file(), buffer_of(TEXT)
    tracked = file.tracked_holes[0]
    unproved = ("wrong", "step at line 3")
    skeleton = Fill(tracked.hole, "constructor", Edit(0, 0, ""), unproved, is_skeleton=True)
    tracked.outcome = Outcome(tracked.hole, "open", skeleton=skeleton, reason="no proof")
    commands = presentation.commands(buffer, buffer.spots(file)[0])
    assert {c.title: c.command for c in commands if re.search("skeleton|Use", c.title)} == {
        "Insert the partial skeleton that rests on unproved wrong, step at line 3": (
            presentation.ACCEPT
        )
    }
    assert presentation.verdict(tracked) == "No proof."
    assert "wrong\nstep at line 3" in presentation.hover_text(tracked)


def test_a_fill_with_errors_under_it_is_no_plain_success():
    file, buffer = read_file(), buffer_of(TEXT)
    spot, tracked = buffer.spots(file)[0], file.tracked_holes[0]
    fill = Fill(tracked.hole, "rfl", Edit(0, 0, ""), (), errors=("unknown x",))
    tracked.outcome = Outcome(tracked.hole, "proved", fill)
    diagnostic = presentation.diagnostic(buffer, spot)
    assert diagnostic.message == "A proof is ready: rfl\nAn error remains: unknown x"
    assert diagnostic.severity == types.DiagnosticSeverity.Warning
    assert next(presentation.commands(buffer, spot)).title.endswith("(an error remains): rfl")
    summary = presentation.summary([fill, fill], [], [])
    assert summary == "Filled 2 of 2 sorries.\nAn error remains: unknown x"
