"""Turns the script that the search found into one that a person would commit."""

import asyncio
import contextlib
import re
from collections.abc import Sequence

from proofgrove.engine.lean.state import Limits, State
from proofgrove.engine.lean.suggestions import spell_out
from proofgrove.engine.lean.worker import Worker
from proofgrove.engine.proof.shortening import block_end, case_body, shorter_versions
from proofgrove.engine.source.layout import WIDTH, hang, indent_of, unhang

_OPEN_ARM = re.compile(r" *\|.* => \?_")
_LOOSE_SIMP = re.compile(
    r"^( *(?:· )*)(simp|simp_all)\b(?! only)(?!.*(?:<;>|;))(?=.*\n( *)[^ |])", re.MULTILINE
)
_FOR_ANY_GOAL = ("omega", "simp", "simp_all", "decreasing_tactic", "grind")
_AT_ONCE = 8
_LONGEST_SQUEEZE = 200


def close_arms(script: str) -> str:
    """Moves each bullet after `induction … with | c => ?_` into its arm."""
    lines = script.split("\n")
    first = next((index for index, line in enumerate(lines) if _OPEN_ARM.fullmatch(line)), None)
    if first is None:
        return script
    margin, position = indent_of(lines[first]), first
    while position < len(lines) and _OPEN_ARM.fullmatch(lines[position]):
        position += 1
    arms = []
    for line in lines[first:position]:
        if position == len(lines) or not lines[position].startswith(" " * margin + "· "):
            return script
        begin, position = position, block_end(lines, position, margin)
        body = case_body(lines[begin:position])
        turn = "\n" + " " * (margin + 2) if "\n" in body else " "
        arms.append(line.removesuffix(" ?_") + turn + hang(body, margin + 2))
    return close_arms("\n".join([*lines[:first], *arms, *lines[position:]]))


def _broken(line: str, width: int) -> list[str]:
    """After an arm's arrow, else after the last comma that fits, else at the last blank."""
    if len(line) <= width or "--" in line or '"' in line:
        return [line]
    if arm := re.fullmatch(r"( *)(\|.*?=>) (.+)", line):
        return [arm[1] + arm[2], *_broken(f"{arm[1]}  {arm[3]}", width)]
    margin = len(line) - len(line.lstrip(" ·")) + 2
    lines = []
    while len(line) > width:
        cut = line.rfind(", ", margin, width) + 1 or line.rfind(" ", margin + 1, width)
        if cut <= 0:
            break
        lines.append(line[:cut])
        line = " " * margin + line[cut + 1 :]
    return [*lines, line]


def wrap(script: str, column: int) -> str:
    """Breaks the lines that would pass the width if the script stood at `column`."""
    width = max(WIDTH - column, 40)
    return "\n".join(part for line in script.split("\n") for part in _broken(line, width))


class Tidier:
    """`script` closes each goal of the state at every moment, so the work may end at any."""

    def __init__(self, worker: Worker, state: State, script: str, allowed: frozenset[str]) -> None:
        self.script = script
        self._worker = worker
        self._state = state
        self._allowed = allowed
        self._limits = Limits(1.0)

    async def run(self, seconds: float, *, prefers_rfl: bool = False) -> None:
        """As a whole proof, the term `rfl` also makes a theorem one that `dsimp` can use."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                if prefers_rfl and self.script != "rfl":
                    await self._adopt_first(["rfl"])
                await self._unify()
                await self._shorten()
                if len(self._state.goals) == 1:
                    await self._squeeze()

    async def _unify(self) -> None:
        """Looks for one script that does for all the goals, in place of one for each."""
        opening, *branches = self.script.split("\n| ")
        for script in [*(unhang(b, 2) for b in branches), *_FOR_ANY_GOAL] * (opening == "solve"):
            await self._adopt_first([script])
            if self.script == script:
                return

    async def _shorten(self) -> None:
        tried = {self.script}
        while untried := [v for v in shorter_versions(self.script) if v not in tried][:_AT_ONCE]:
            tried.update(untried)
            await self._adopt_first(untried)

    async def _adopt_first(self, versions: Sequence[str]) -> None:
        is_single = len(self._state.goals) == 1
        by_text = {v if is_single else f"all_goals\n  {hang(v, 2)}": v for v in versions}
        results = self._worker.run(self._state, list(by_text), self._limits)
        async with contextlib.aclosing(results):
            async for result in results:
                is_sound = all(self._allowed.issuperset(step.depends) for step in result.steps)
                if result.closes and is_sound:
                    self.script = by_text[result.candidate]
                    return

    async def _squeeze(self) -> None:
        """A `simp` that later steps build on names its lemmas, so that it lasts."""
        asking = _LOOSE_SIMP.sub(
            lambda m: f"{m[1]}{m[2]}?" if len(m[3]) == len(m[1]) else m[0], self.script
        )
        if asking != self.script:
            result = await self._worker.run_one(self._state, asking, self._limits)
            result = await spell_out(self._worker, self._state, result, self._limits)
            if result.closes and len(result.candidate) < len(self.script) + _LONGEST_SQUEEZE:
                self.script = re.sub(r",\n +", ", ", result.candidate)
