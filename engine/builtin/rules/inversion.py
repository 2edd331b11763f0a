"""Case analyses: of hypotheses, of finite types, and by the user's own lemmas."""

import itertools
import math
from collections.abc import Iterator, Sequence

from proofgrove.engine.builtin.candidate import SURE, Candidate
from proofgrove.engine.builtin.goal import GoalView
from proofgrove.engine.builtin.rules import arms
from proofgrove.engine.builtin.rules.induction import SOURCE
from proofgrove.engine.builtin.vocabulary import Vocabulary, listed
from proofgrove.engine.lean.schemes import Derivation, Pattern, Schemes
from proofgrove.engine.lean.theory import CaseSplit

_STEP = 0.005
_MOST_LEMMAS = _MOST_USES = 4
_MOST_VALUES = 100


def _obtaining(goal: GoalView, uses: Sequence[tuple[str, Pattern]]) -> str:
    """A tactic for each proof. Of several patterns, none may branch."""
    wishes = [wish for _, pattern in uses for wish in pattern.wishes]
    names = iter(goal.fresh_names(*wishes, freed=[uses[0][0]]))
    return "; ".join(
        f"obtain {pattern.text.format(*itertools.islice(names, len(pattern.wishes)))} := {proof}"
        for proof, pattern in uses
    )


def _inverting(goal: GoalView, derivation: Derivation) -> str:
    return arms.by_cases(goal, f"cases {derivation.name}", derivation.possible or ())


def _is_narrowed(derivation: Derivation) -> bool:
    return any(index.is_constructed for index in derivation.indices)


def _sure_steps(goal: GoalView, schemes: Schemes, words: Vocabulary) -> Iterator[str]:
    """Those that lose nothing. The fewer goals a step leaves, the earlier it comes."""
    possible = {
        each: len(each.possible) for each in schemes.derivations if each.possible is not None
    }
    yield from (_inverting(goal, each) for each, count in possible.items() if count == 0)
    if schemes.unifiable:
        yield " <;> ".join(f"cases {name}" for name in schemes.unifiable)
    # To take apart a predicate that has many lemmas would lose them.
    whole = {fact.name for fact in goal.facts if words.is_well_known(fact.head)}
    patterns = [each for each in schemes.patterns if each[0] not in whole]
    if straight := [each for each in patterns if not each[1].branches]:
        # A substitution may spoil the pattern of the next hypothesis.
        count = next((n for n, (_, p) in enumerate(straight, 1) if "rfl" in p.text), None)
        yield _obtaining(goal, straight[:count])
    if goal.induction_hypotheses and schemes.derivations:
        pairs = [variable.name for variable in goal.used_variables if variable.head == "Prod"]
        yield from (_obtaining(goal, [(name, Pattern("⟨{}, {}⟩", ("a", "b")))]) for name in pairs)
    for derivation, count in possible.items():
        if count == 1 and (_is_narrowed(derivation) or not arms.is_inductive(derivation.cases)):
            yield _inverting(goal, derivation)
    yield from (_obtaining(goal, [each]) for each in patterns if each[1].branches)


def _by_lemma(goal: GoalView, lemma: str, split: CaseSplit) -> Iterator[Candidate]:
    fitting = [v.name for v in goal.used_variables if {v.head} == set(split.subjects)]
    choices = itertools.islice(itertools.combinations(fitting, len(split.subjects)), _MOST_USES)
    uses = [(" ".join([lemma, *names]), split.pattern) for names in choices]
    if uses and not split.pattern.branches and "rfl" in split.pattern.text:
        # The lemma gives every value one form, as a quotient's representatives do.
        yield Candidate(_obtaining(goal, uses), SOURCE, 0.6, _STEP, 0.7)
    for use in uses:
        yield Candidate(_obtaining(goal, [use]), SOURCE, 0.25 / len(uses) ** 0.5, _STEP)


def _enumerating(goal: GoalView, words: Vocabulary) -> Iterator[Candidate]:
    """Goes through all the values of the variables that have only a few."""
    typed = [variable for variable in goal.used_variables if variable.constructors]
    finite = [v for v in typed if not (v.value or any(made.fields for made in v.constructors))]
    if finite and math.prod(len(variable.constructors) for variable in finite) <= _MOST_VALUES:
        splits = " <;> ".join(f"cases {variable.name}" for variable in finite)
        share = (len(finite) / len(goal.used_variables)) ** 2
        yield Candidate(f"{splits} <;> rfl", SOURCE, 0.3 * share, 0.01, 0)
        yield Candidate(
            f"{splits} <;> simp_all{listed(words.for_simp)}", SOURCE, share / 2, 0.06, 0
        )


def _by_conditions(goal: GoalView, schemes: Schemes) -> Iterator[Candidate]:
    """Unless a hypothesis already says how some test comes out."""
    sides = (side for fact in goal.facts if fact.head == "Eq" for side in fact.type.arguments[1:])
    if not any(side.head in ("Bool.true", "Bool.false") for side in sides):
        for test in filter(None, dict.fromkeys(schemes.conditions)):
            yield Candidate(f"cases {goal.fresh_names('h')[0]} : {test}", SOURCE, 0.8, _STEP, 1)


def candidates(goal: GoalView, schemes: Schemes, words: Vocabulary) -> Iterator[Candidate]:
    """Sure steps commute, so offering them all would reach one goal by many ways."""
    if goal.shape.symbols or goal.induction_hypotheses:
        for text in itertools.islice(_sure_steps(goal, schemes, words), 1):
            yield Candidate(text, SOURCE, 1.0, _STEP, SURE)
    for derivation in schemes.derivations:
        if derivation.possible is not None:
            is_endless = arms.is_inductive(derivation.cases) and not _is_narrowed(derivation)
            chance = 0.15 if is_endless else 1.0 if _is_narrowed(derivation) else 0.7
            yield Candidate(_inverting(goal, derivation), SOURCE, chance, _STEP, 1.3 * chance)
            for closer in (f"grind{listed(words.functions)}", "solve_by_elim"):
                text = f"cases {derivation.name} <;> {closer}"
                yield Candidate(text, SOURCE, chance / 3, 0.05, 0)
    yield from _enumerating(goal, words)
    for use in schemes.specializations:
        yield Candidate(f"specialize {use}", SOURCE, 0.6, _STEP, 0.8)
    yield from _by_conditions(goal, schemes)
    for name in schemes.branching:
        yield Candidate(f"split at {name}", SOURCE, 0.4 / len(schemes.branching), _STEP, 0.6)
    splits = {lemma.name: lemma.case_split for lemma in words.lemmas if lemma.case_split}
    for lemma in words.theory.lemmas:
        if lemma.case_split and set(lemma.case_split.subjects) <= set(goal.shape.symbols):
            splits[lemma.name] = lemma.case_split
    offers = (list(_by_lemma(goal, *each)) for each in splits.items())
    for offer in itertools.islice(filter(None, offers), _MOST_LEMMAS):
        yield from offer
