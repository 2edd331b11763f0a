"""Turns the script that the search found into one that a person would commit."""

import asyncio
import contextlib
import re
from collections.abc import Sequence

from proofgrove.engine.lean.results import Limits, State
from proofgrove.engine.lean.suggestions import spell_out
from proofgrove.engine.lean.supervisor import RequestFailed
from proofgrove.engine.lean.worker import Worker
from proofgrove.engine.proof.shortening import shorter_versions
from proofgrove.engine.proof.unused_facts import states_facts, without_facts, without_idle_names
from proofgrove.engine.source.layout import WIDTH, hang
from proofgrove.engine.source.names import DOTTED_NAME
from proofgrove.engine.source.script import Branch, Script, Tactic, render

_LOOSE_SIMP = re.compile(r"\A(simp|simp_all)\b(?! only)(?!.*;)")
_FOR_ANY_GOAL = ("omega", "simp", "simp_all", "decreasing_tactic", "grind")
_AT_ONCE = 8
_TRIAL_SECONDS, _PROOF_SECONDS = 1.0, 4.0
_LONGEST_SQUEEZE = 200


def _broken_statement(line: str, margin: int, width: int) -> list[str]:
    """At the last blank that fits among the best: outside brackets, and after `:` or an arrow."""

    def flaws(cut: int) -> tuple[int, bool, int]:
        depth = sum(map(line[:cut].count, "([{⟨")) - sum(map(line[:cut].count, ")]}⟩"))
        return depth, not line[:cut].endswith((":", "→", "↔", "∧", "∨", " =", ",")), -cut

    cuts = [cut for cut in range(margin + 1, min(width, len(line) - 6)) if line[cut] == " "]
    if len(line) <= width or not cuts:
        return [line]
    cut = min(cuts, key=flaws)
    return [line[:cut], *_broken_statement(" " * margin + line[cut + 1 :], margin, width)]


def _broken(line: str, width: int) -> list[str]:
    """After an arm's arrow, else after the last comma that fits, else at the last blank."""
    if len(line) <= width or "--" in line or '"' in line:
        return [line]
    if arm := re.fullmatch(r"( *)(\|.*?=>) (.+)", line):
        return [arm[1] + arm[2], *_broken(f"{arm[1]}  {arm[3]}", width)]
    if have := re.fullmatch(r"(( *(?:· )*)have .*? := by)(?: (.+))?", line):
        margin = len(have[2])
        body = _broken(" " * (margin + 2) + have[3], width) if have[3] else []
        return [*_broken_statement(have[1], margin + 4, width), *body]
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


def _for_any_goal(text: str) -> list[str]:
    """Tactics that name no variable, so that one of them may do for all the goals of a `solve`."""
    cited = dict.fromkeys(name for name in DOTTED_NAME.findall(text) if "." in name)
    uses = ("apply {} <;> omega", "apply {} <;> grind", "grind [{}]")
    return [*_FOR_ANY_GOAL, *(use.format(name) for name in cited for use in uses)]


def _asking_for_lemmas(script: Script) -> Script:
    """With `simp?` for each `simp` that a later step builds on."""
    return tuple(
        Tactic(
            _LOOSE_SIMP.sub(r"\1?", tactic.text)
            if index < len(script) or tactic.branches
            else tactic.text,
            tuple(Branch(b.label, _asking_for_lemmas(b.script)) for b in tactic.branches),
        )
        for index, tactic in enumerate(script, 1)
    )


class Tidier:
    """`text` closes each goal of the state at every moment, so the work may end at any."""

    def __init__(self, worker: Worker, state: State, text: str, allowed: frozenset[str]) -> None:
        self.text = text
        self._script: Script = (Tactic(text),)
        self._worker = worker
        self._state = state
        self._allowed = allowed
        self._limits = Limits(_TRIAL_SECONDS)

    async def run(self, seconds: float, *, prefers_rfl: bool = False) -> None:
        """As a whole proof, the term `rfl` also makes a theorem one that `dsimp` can use."""
        with contextlib.suppress(TimeoutError, RequestFailed):
            async with asyncio.timeout(seconds):
                self._script = await self._worker.script_of(self._state, self.text)
                await self._adopt_first([self._script])
                await self._adopt_first([(Tactic("rfl"),)] * prefers_rfl)
                await self._drop_unused_facts()
                await self._shorten()
                for tactic in _for_any_goal(self.text):
                    await self._adopt_first([(Tactic(tactic),)] * self.text.startswith("solve\n"))
                await self._squeeze()

    async def _drop_unused_facts(self) -> None:
        """All at once, as trying to do without each in turn would take too long."""
        if states_facts(self._script) and len(self._state.goals) == 1:
            result = await self._worker.run_one(self._state, self.text, Limits(_PROOF_SECONDS))
            if result.closes:
                unused = await self._worker.unused_facts(self._state, result.steps[-1].state)
                await self._adopt_first([without_idle_names(without_facts(self._script, unused))])

    async def _shorten(self) -> None:
        tried: set[Script] = set()
        while untried := [v for v in shorter_versions(self._script) if v not in tried][:_AT_ONCE]:
            tried.update(untried)
            await self._adopt_first(untried)

    async def _adopt_first(self, versions: Sequence[Script]) -> None:
        for_all = "" if len(self._state.goals) == 1 else "all_goals "
        texts = {version: render(version) for version in versions}
        by_text = {for_all + hang(t, len(for_all)): v for v, t in texts.items() if t != self.text}
        results = self._worker.run(self._state, list(by_text), self._limits)
        async with contextlib.aclosing(results):
            async for result in results:
                is_sound = all(self._allowed.issuperset(step.depends) for step in result.steps)
                if result.closes and is_sound:
                    self._script = by_text[result.candidate]
                    self.text = texts[self._script]
                    return

    async def _squeeze(self) -> None:
        """A `simp` that later steps build on names its lemmas, so that it lasts."""
        if (asking := _asking_for_lemmas(self._script)) != self._script:
            result = await self._worker.run_one(self._state, render(asking), self._limits)
            result = await spell_out(self._worker, self._state, result, self._limits)
            if result.closes and len(result.candidate) < len(self.text) + _LONGEST_SQUEEZE:
                self.text = re.sub(r",\n +", ", ", result.candidate)
