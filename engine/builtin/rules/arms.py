"""Writes `induction` and `cases` with their arms, which stay goals until the proof is tidied."""

from collections.abc import Iterable, Sequence

from proofgrove.engine.builtin.goal import GoalView, wish_for
from proofgrove.engine.lean.schemes import Case, Field
from proofgrove.engine.lean.shape import Constructor, Hypothesis


def is_recursive(subject: Hypothesis) -> bool:
    return any(field.is_recursive for made in subject.constructors for field in made.fields)


def is_inductive(cases: Iterable[Case]) -> bool:
    return any(field.is_recursive for case in cases for field in case.fields)


def generalizing(names: Iterable[str]) -> str:
    return (text := " ".join(dict.fromkeys(names))) and f" generalizing {text}"


def _arm(goal: GoalView, subject: Hypothesis, made: Constructor, with_hypotheses: bool) -> str:
    recursive = [field for field in made.fields if field.is_recursive]
    wishes = [wish_for(field) for field in made.fields] + ["ih"] * len(recursive) * with_hypotheses
    names = goal.fresh_names(*wishes)
    if len(recursive) == 1:
        names[made.fields.index(recursive[0])] = subject.name
    return " ".join(["|", made.name, *names, "=> ?_"])


def by_constructors(goal: GoalView, subject: Hypothesis, tactic: str) -> str:
    arms = (_arm(goal, subject, made, tactic.startswith("ind")) for made in subject.constructors)
    return "\n".join([f"{tactic} with", *arms])


def by_cases(goal: GoalView, tactic: str, cases: Sequence[Case], freed: Iterable[str] = ()) -> str:
    """Every field gets a name, which may be one that the tactic has `freed`."""

    def wish(field: Field) -> str:
        return "ih" if field.is_recursive else wish_for(field)

    def arm(case: Case) -> str:
        named = [field for field in case.fields if field.kind != "instance"]
        names = iter(goal.fresh_names(*map(wish, named), freed=freed))
        is_whole = any(not field.is_explicit for field in named)
        fields = (field for field in case.fields if is_whole or field.is_explicit)
        labels = ["_" if field.kind == "instance" else next(names) for field in fields]
        while labels and labels[-1] == "_":
            labels.pop()
        return " ".join(["|", "@" * is_whole + case.name, *labels, "=> ?_"])

    is_nameable = cases and all(case.name != "_" for case in cases)
    return "\n".join([f"{tactic} with", *map(arm, cases)]) if is_nameable else tactic
