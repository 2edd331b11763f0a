"""The only place that says "proved"."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.lean.plain import plain_errors
from proofgrove.engine.lean.project import FileSetup
from proofgrove.engine.lean.protocol import FillReport
from proofgrove.engine.lean.results import Fault, Result
from proofgrove.engine.lean.supervisor import RequestFailed
from proofgrove.engine.lean.worker import Worker
from proofgrove.engine.source.layout import hang, layouts, term_layouts
from proofgrove.engine.source.names import WORD
from proofgrove.engine.source.text import Edit, Source


@dataclass(frozen=True)
class Fill:
    """A proof that Lean accepted in the place of a hole, as the exact text of `edit`."""

    hole: Hole
    script: str
    edit: Edit
    depends_on: tuple[str, ...]
    """Cited lemmas that rest on a sorry, a failed proof or another axiom."""
    is_skeleton: bool = False
    """It is no proof: it only trades the sorry for smaller ones."""
    errors: tuple[str, ...] = ()
    """Those that stand in its declaration all the same, or in the lemmas that it cites."""

    @property
    def status(self) -> Literal["proved", "conditional", "open"]:
        if self.is_skeleton:
            return "open"
        return "conditional" if self.depends_on else "proved"

    @property
    def filled(self) -> Source:
        return self.hole.source.apply(self.edit)


def _first_line(fault: Fault) -> str:
    """The first line of the message, without the numbers of metavariables, which fills shift."""
    return re.sub(r"(?<=\?[a-z_])\.\d+", "", fault.message.partition("\n")[0])


def new_errors(
    source: Source, edits: Sequence[Edit], before: Sequence[Fault], after: Sequence[Fault]
) -> list[Fault]:
    """The errors of the edited text that `source` did not have. Each edit follows the last."""
    offsets = [source.offset(fault.place) if fault.place else -1 for fault in before]
    for edit in edits:
        offsets = [offset + edit.growth if offset >= edit.stop else offset for offset in offsets]
        source = source.apply(edit)
    known = Counter(zip(offsets, map(_first_line, before), strict=True))
    new = []
    for fault in after:
        key = source.offset(fault.place) if fault.place else -1, _first_line(fault)
        known[key] -= 1
        if known[key] < 0 or fault.kind == "crash":
            new.append(fault)
    return new


def _fault_of(hole: Hole, edit: Edit, checked: FillReport) -> Fault | None:
    errors = new_errors(hole.source, [edit], checked.errors_before, checked.errors_after)
    if not errors or (checked.audit.fault and checked.audit.fault.kind == "signature"):
        return checked.audit.fault
    filled = hole.source.apply(edit)
    offsets = [filled.offset(error.place) if error.place else edit.start for error in errors]
    for error, offset in zip(errors, offsets, strict=True):
        if edit.start <= offset < edit.start + len(edit.text):
            line = max(filled.text.rfind("\n", 0, offset), edit.start)
            words = (word for word in WORD.findall(filled.text, line, offset + 40) if word != "by")
            return replace(error, names=tuple(itertools.islice(words, 1)))
    if checked.audit.fault:
        return errors[0]
    linted = (at for error, at in zip(errors, offsets, strict=True) if error.kind == "linter")
    names = tuple(word[0] for at in linted if (word := WORD.match(filled.text, at)))
    return replace(errors[0], kind="context", names=names)


async def _first_accepted(
    worker: Worker, hole: Hole, script: str, edits: Sequence[Edit], seconds: float, skeleton: bool
) -> Fill | Fault:
    faults = []
    for edit in edits:
        checked = await worker.check(hole.source, hole.start, edit, seconds, skeleton=skeleton)
        fault = _fault_of(hole, edit, checked)
        if fault is None:
            own = [error.headline for error in checked.errors_after if error.kind != "sorry"]
            cited = [f"`{name}` rests on a proof that fails" for name in checked.audit.failed]
            return Fill(hole, script, edit, checked.audit.depends, skeleton, (*own, *cited))
        faults.append(fault)
        # Among other goals, a script may work only once a bullet hides them.
        if fault.kind != "shape" and not (
            hole.report.crowded and fault.kind in ("lean", "linter", "goals")
        ):
            break
    return next((fault for fault in faults if fault.kind != "shape"), faults[0])


def _restated(hole: Hole, script: str) -> list[str]:
    """The script after a statement of its goal, where Lean does not know all of that yet."""
    target = hole.report.settled_target
    if target is None:
        return []
    if hole.report.mode != "term":
        return [f"show {target}\n{script}"]
    turn = "\n  " if "\n" in script else " "
    return [f"exact show {target} by{turn}{hang(script, 2)}"]


async def judge(
    worker: Worker,
    hole: Hole,
    script: str,
    seconds: float,
    *,
    skeleton: bool = False,
    as_term: bool = True,
) -> Fill | Fault:
    """Checks `script` in the hole's own command, in each layout until one is accepted."""
    if hole.skip_reason:
        return Fault("refused", hole.skip_reason)
    faults = []
    for version in (script, *_restated(hole, script)):
        terms = term_layouts(hole.spot, version) if as_term else []
        for edits in filter(None, (terms, layouts(hole.spot, version))):
            verdict = await _first_accepted(worker, hole, version, edits, seconds, skeleton)
            if isinstance(verdict, Fill) or not verdict.is_verdict:
                return verdict
            faults.append(verdict)
    return min(faults, key=lambda fault: fault.kind == "shape")


async def is_outright_proof(worker: Worker, result: Result) -> bool:
    """For a goal that stands in no file, such as a negation: the kernel alone decides."""
    if not result.closes:
        return False
    try:
        audit = await worker.audit(result.steps[-1].state)
    except RequestFailed:
        return False
    return audit.fault is None and not audit.depends


class WholeFileCheck:
    """Asks plain `lean` whether fills bring a new error to a file."""

    def __init__(self, setup: FileSetup, original: Source) -> None:
        self._setup = setup
        self._original = original
        self._baseline: list[Fault] | None = None

    async def objection(self, edits: Sequence[Edit]) -> Fault | None:
        edited = self._original
        for edit in edits:
            edited = edited.apply(edit)
        errors = await plain_errors(self._setup, edited.text)
        if errors and self._baseline is None:
            self._baseline = await plain_errors(self._setup, self._original.text)
        return next(iter(new_errors(self._original, edits, self._baseline or [], errors)), None)
