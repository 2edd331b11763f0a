"""Case analyses of hypotheses, and those that the user's own lemmas describe."""

import itertools
from collections.abc import Iterator, Sequence

from proofgrove.engine.builtin.candidate import Candidate
from proofgrove.engine.builtin.goal import GoalView
from proofgrove.engine.builtin.rules import arms
from proofgrove.engine.builtin.rules.induction import SOURCE
from proofgrove.engine.builtin.vocabulary import Vocabulary
from proofgrove.engine.lean.schemes import Derivation, Schemes
from proofgrove.engine.lean.theory import CaseSplit

_STEP = 0.005
_MOST_LEMMAS = _MOST_USES = 4


def _invert(goal: GoalView, derivation: Derivation) -> Iterator[Candidate]:
    """Nothing is lost where the indices leave one constructor, or where none is recursive."""
    if derivation.possible is None:
        return
    if any(index.is_constructed for index in derivation.indices):
        chance = 1.0 if len(derivation.possible) < 2 else 0.7
    else:
        chance = 0.15 if arms.is_inductive(derivation.cases) else 0.6
    text = arms.by_cases(goal, f"cases {derivation.name}", derivation.possible)
    yield Candidate(text, SOURCE, chance, _STEP, 1.2 * chance)


def _by_lemma(goal: GoalView, lemma: str, split: CaseSplit) -> Iterator[Candidate]:
    fitting = [v.name for v in goal.used_variables if {v.head} == set(split.subjects)]
    choices = itertools.combinations(fitting, len(split.subjects))
    uses = [" ".join(names) for names in itertools.islice(choices, _MOST_USES)]

    def steps(chosen: Sequence[str]) -> str:
        names = iter(goal.fresh_names(*split.wishes * len(chosen)))
        patterns = (split.pattern.format(*(next(names) for _ in split.wishes)) for _ in chosen)
        return "\n".join(f"obtain {next(patterns)} := {lemma} {use}" for use in chosen)

    if uses and "|" not in split.pattern and "rfl" in split.pattern:
        # The lemma gives every value one form, as a quotient's representatives do.
        yield Candidate(steps(uses), SOURCE, 0.6, _STEP, 1.2)
    for use in uses:
        yield Candidate(steps([use]), SOURCE, 0.25 / len(uses) ** 0.5, _STEP)


def candidates(goal: GoalView, schemes: Schemes, words: Vocabulary) -> Iterator[Candidate]:
    for derivation in schemes.derivations:
        yield from _invert(goal, derivation)
    if schemes.unifiable:
        text = " <;> ".join(f"cases {name}" for name in schemes.unifiable)
        yield Candidate(text, SOURCE, 0.8, _STEP, 1.2)
    for name in schemes.branching:
        yield Candidate(f"split at {name}", SOURCE, 0.4 / len(schemes.branching), _STEP, 0.6)
    splits = {lemma.name: lemma.case_split for lemma in words.lemmas if lemma.case_split}
    for lemma in words.theory.lemmas:
        if lemma.case_split and set(lemma.case_split.subjects) <= set(goal.shape.symbols):
            splits[lemma.name] = lemma.case_split
    offers = (list(_by_lemma(goal, *each)) for each in splits.items())
    for offer in itertools.islice(filter(None, offers), _MOST_LEMMAS):
        yield from offer
