"""Values that testing has found: witnesses of an `∃`, and counterexamples to a denied `∀`."""

from collections.abc import Iterator

from proofgrove.engine.builtin.candidate import Candidate
from proofgrove.engine.builtin.goal import GoalView
from proofgrove.engine.builtin.vocabulary import Vocabulary, listed
from proofgrove.engine.lean.testing import Assignment, Effort, TestReport

SOURCE = "small model"
EFFORT = Effort(steps=100_000, cases=200, models=3, examples=4)
_STEP = 0.005


def are_wanted(goal: GoalView) -> bool:
    """Values depend on no variable, so they serve only a target that has none."""
    is_closed = not any(hypothesis.in_target for hypothesis in goal.shape.hypotheses)
    return is_closed and (goal.shape.core == "Exists" or goal.target.head == "Not")


def _using(goal: GoalView, words: Vocabulary, values: Assignment) -> Iterator[tuple[str, str]]:
    """Steps, each with a tactic that may close what it leaves."""
    if goal.shape.core == "Exists":
        step = f"refine ⟨{', '.join(each.text or '?_' for each in values)}, ?_⟩"
    else:
        [name] = goal.fresh_names("h")
        arguments = (each.text or "inferInstance" * (each.kind == "instance") for each in values)
        texts = (f"({text})" if " " in text or "-" in text else text or "?_" for text in arguments)
        step = f"refine fun {name} => absurd (@{name} {' '.join(texts)}) ?_"
    simplify = f"simp{listed(words.for_simp)}"
    yield from ((step, tactic) for tactic in ("decide", simplify, "norm_num"))


def candidates(goal: GoalView, words: Vocabulary, report: TestReport) -> Iterator[Candidate]:
    """The first example is the smallest. Where a test is unsure, the next may be the right one."""
    examples = [values for values in dict.fromkeys(report.counterexamples) if values]
    for rank, values in enumerate(examples if report.verdict != "passed" else ()):
        chance = (0.9 if report.verdict == "false" else 0.6) * 0.5**rank
        for step, closer in _using(goal, words, values):
            yield Candidate(f"{step} <;> {closer}", SOURCE, chance / 2, 0.02, 0)
            yield Candidate(step, SOURCE, chance, _STEP, chance)
