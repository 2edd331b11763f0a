"""Looks for a proof of a goal's negation, from a counterexample where testing finds one."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

from proofgrove.engine.builtin.goal import GoalView
from proofgrove.engine.builtin.vocabulary import Vocabulary, listed
from proofgrove.engine.lean.results import Limits, State
from proofgrove.engine.lean.supervisor import RequestFailed
from proofgrove.engine.lean.testing import Assignment, Effort, TestReport, described
from proofgrove.engine.lean.worker import Worker
from proofgrove.engine.proof import gate

_EFFORT = Effort(steps=400_000, cases=200, models=4, examples=12)
_CONFIRMED = 4
"""How many counterexamples are put to Lean with each way of settling them."""
_LIMITS, _ON_A_GUESS = Limits(seconds=3), Limits(seconds=1)
_AT_ONCE = 4
_EXTENSIONALITY = {
    "simp": ("funext_iff",),
    "norm_num": ("funext_iff", "Set.ext_iff", "Set.subset_def"),
}
"""By the simplifier that the imports offer: sets come with Mathlib."""


@dataclass(frozen=True)
class Refutation:
    script: str
    """Proves the negation of the goal, with its hypotheses reverted."""
    counterexample: str = ""

    def __str__(self) -> str:
        return "the goal is false" + (self.counterexample and f" for {self.counterexample}")


def _applied(assignment: Assignment, settle: str) -> Refutation:
    """`grind` would instantiate the claim `h` without end, so that is cleared."""
    proof = f"by clear h; first | infer_instance | {settle} | ((repeat constructor); done)"
    arguments = "".join(f" ({each.text or proof})" for each in assignment)
    script = f"exact fun h => absurd (@h{arguments}) (by clear h; first | {settle})"
    shown = tuple(each for each in assignment if each.kind != "type" or each.text != "Nat")
    return Refutation(script, described(shown))


def _attempts(report: TestReport, words: Vocabulary, simp: str) -> Iterator[Refutation]:
    """A counterexample that testing is sure of gets more ways to be settled than a guess."""
    simplified, examples = (
        f"{simp}{listed(words.for_simp)}",
        [*dict.fromkeys(report.counterexamples)],
    )
    unfolded = listed(each.name for each in words.definitions if each.is_proposition)
    grind = f"grind{listed(words.for_grind)}"
    thorough = (
        f"decide +kernel | (simp only{unfolded}; decide +kernel) | ({simplified}; decide +kernel)",
        f"{grind} | ({simplified} <;> {grind})",
        f"({simp}{listed(words.for_simp, _EXTENSIONALITY[simp])} <;> {grind})",
    )
    confirmed = {"false": _CONFIRMED, "doubtful": _CONFIRMED, "untested": 1, "passed": 0}
    for place, example in enumerate(examples[: 1 if report.verdict == "passed" else None]):
        yield _applied(example, f"decide | ({simplified}; done)")
        for settle in thorough if place < confirmed[report.verdict] else ():
            yield _applied(example, f"decide | {settle}")


def _outright(words: Vocabulary, simp: str) -> Iterator[Refutation]:
    """For a goal that fails only on values too large to be tried."""
    scripts = f"{simp}{listed(words.for_simp)}", "omega", f"grind{listed(words.for_grind)}"
    return map(Refutation, scripts)


async def refute(worker: Worker, state: State) -> Refutation | None:
    """Concerns the state's first goal."""
    try:
        negation = await worker.negate(state)
        [can_compute] = await worker.parses(state, ["norm_num"])
        report = await worker.test(state, _EFFORT)
        goal = GoalView(await worker.shape(state))
        words = Vocabulary(await worker.theory(state), goal, deep=True)
    except RequestFailed:
        return None
    simp = "norm_num" if can_compute else "simp"
    attempts = [*_attempts(report, words, simp), *_outright(words, simp)]
    limits = _LIMITS if report.verdict in ("false", "doubtful") else _ON_A_GUESS
    # A few at a time, so that the simplest counterexample wins and the search keeps its cores.
    for start in range(0, len(attempts), _AT_ONCE):
        batch = attempts[start : start + _AT_ONCE]
        results = worker.run(negation, [*{each.script: None for each in batch}], limits)
        async with contextlib.aclosing(results):
            by_script = {result.candidate: result async for result in results}
        for attempt in batch:
            if await gate.is_outright_proof(worker, by_script[attempt.script]):
                return attempt
    return None
