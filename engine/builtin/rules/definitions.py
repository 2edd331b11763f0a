"""Unfolding, and automation that knows the user's definitions, constructors and lemmas."""

import itertools
from collections.abc import Callable, Iterable, Iterator

from proofgrove.engine.builtin.candidate import Candidate
from proofgrove.engine.builtin.goal import GoalView
from proofgrove.engine.builtin.vocabulary import Vocabulary, listed

SOURCE = "definitions"
_STEP = 0.005
_NOTATIONS = ("Ne", "Not", "GE.ge", "GT.gt", "ite", "dite", "decide", "Array.size")
"""Definitions that tactics know better as they stand."""
_INTRODUCTIONS = {"Or": ("Or.inl", "Or.inr"), "Exists": ("Exists.intro",), "And": ("And.intro",)}
_FEW_LEMMAS, _APPLIED, _MANY_LEMMAS = 5, 8, 14


def _one_by_one(goal: GoalView, words: Vocabulary) -> Iterator[Candidate]:
    """For each definition that stands in the goal, be it the user's or a library's."""
    definitions = [each for each in goal.shape.definitions if each.name not in _NOTATIONS]
    functions = [each for each in definitions if not each.is_type]
    has_own = any(definition.is_local for definition in definitions)
    for definition in definitions:
        share = 1.0 if definition.is_local else 0.25 if has_own else 0.45
        share = 0.05 if definition.is_type else share
        share *= 0.4 if definition.name in words.sealed else 1.0
        name, place = definition.name, "" if definition.in_target else " at *"
        yield Candidate(f"unfold {name}{place}", "unfold", 0.3 * share, _STEP)
        if definition.loops:
            yield Candidate(f"rw [{name}]{place}", "unfold", 0.3 * share, _STEP)
            continue
        yield Candidate(f"simp [{name}]", "unfold", 0.25 * share, 0.02, 0.35 * share)
        if goal.facts:
            yield Candidate(f"simp only [{name}] at *", "unfold", 0.3 * share, _STEP)
    for chosen, share in (([d for d in functions if d.is_local], 1.0), (functions[:8], 0.4)):
        if names := listed(definition.name for definition in chosen if not definition.loops):
            yield Candidate(f"simp_all{names}", "unfold", 0.3 * share, 0.03)
        if names := listed(definition.name for definition in chosen):
            yield Candidate(f"grind{names}", "unfold", 0.4 * share, 0.12)


def forced_unfolding(goal: GoalView, is_mentioned: Callable[[str], bool]) -> Iterator[Candidate]:
    """A plain definition of the file that no theorem speaks of yet can only be unfolded."""
    own = (d for d in goal.shape.definitions if d.is_local and not d.is_type)
    plain = (d.name for d in own if not d.is_recursive)
    if names := " ".join(itertools.filterfalse(is_mentioned, plain)):
        text = f"unfold {names}{' at *' * bool(goal.facts)}"
        yield Candidate(text, "unfold", 1, _STEP / 2, 2)


def _finishing(goal: GoalView, words: Vocabulary) -> Iterator[Candidate]:
    if not (goal.shape.symbols or goal.induction_hypotheses):
        return
    share = 1.5 if goal.induction_hypotheses else 1.0
    patience = words.grind_seconds

    def grind(names: Iterable[str], chance: float, cost: float) -> Candidate:
        return Candidate(
            f"grind{listed(names)}", SOURCE, chance * share, cost, 0, may_take=patience
        )

    if looping := [symbol.name for symbol in words.of_kind("looping")]:
        yield grind((name for name in words.for_grind if name not in looping), 0.5, 0.05)
    if words.for_grind or goal.induction_hypotheses:
        yield grind(words.for_grind, 0.5 * words.openness, 0.06)
    if words.predicates:
        yield grind(words.functions, 0.6 if goal.induction_hypotheses else 0.3, 0.05)
        yield grind(words.for_grind_forwards, 0.2, 0.06)
    simplifying, weight = f"simp_all{listed(words.for_simp)}", 0.6 * words.openness
    if words.for_simp or goal.induction_hypotheses:
        yield Candidate(simplifying, SOURCE, 0.35 * share * words.openness, 0.025, weight)
    if words.for_simp:
        text = f"simp{listed(words.for_simp)}"
        yield Candidate(text, SOURCE, 0.25 * words.openness, 0.02, weight)
    if names := listed(words.through_lemmas):
        yield Candidate(f"simp_all{names}", SOURCE, 0.5 * share, 0.025, 0.7)
        yield Candidate(f"grind{names}", SOURCE, 0.5 * share, 0.06, 0)
    both = f"{simplifying} <;> grind{listed(words.for_grind)}"
    yield Candidate(both, SOURCE, 0.2 * share, 0.1, 0, may_take=patience)


def _unfolding_all(goal: GoalView, words: Vocabulary) -> Iterator[Candidate]:
    deep = Vocabulary(words.theory, goal, deep=True)
    if deep.for_grind != words.for_grind:
        yield Candidate(f"grind{listed(deep.for_grind)}", SOURCE, 0.15, 0.15, 0)
        yield Candidate(f"simp_all{listed(deep.for_simp)}", SOURCE, 0.1, 0.1, 0.2)


def _with_lemmas(words: Vocabulary) -> Iterator[Candidate]:
    for count, share in ((_FEW_LEMMAS, 1.0), (_MANY_LEMMAS, 0.5)) if words.lemmas else ():
        names, forwards = [each.name for each in words.lemmas[:count]], words.nearest_lemmas(count)
        yield Candidate(f"grind{listed(words.for_grind, names)}", SOURCE, 0.35 * share, 0.08, 0)
        yield Candidate(f"grind{listed(names)}", SOURCE, 0.25 * share, 0.08, 0)
        yield Candidate(f"grind{listed(words.functions, forwards)}", SOURCE, 0.4 * share, 0.08, 0)
        yield Candidate(f"simp_all{listed(words.for_simp, names)}", SOURCE, 0.19 * share, 0.03, 0.2)
        yield Candidate(f"simp_all{listed(names)}", SOURCE, 0.15 * share, 0.03, 0.2)
    if words.lemmas:
        names = [lemma.name for lemma in words.lemmas]
        yield Candidate(f"grind{listed(names)}", SOURCE, 0.1, 0.15, 0)
        yield Candidate(f"solve_by_elim{listed(names[:_MANY_LEMMAS])}", SOURCE, 0.15, 0.05, 0)


def _with_each_lemma(goal: GoalView, words: Vocabulary) -> Iterator[Candidate]:
    """Where a long list sets off too much, one lemma alone may do at once."""
    heads = {goal.target.head, goal.shape.core} - {"Eq", "Iff"}
    for rank, lemma in enumerate(words.lemmas[:_APPLIED]):
        single = listed(words.functions[:1], [lemma.name])
        yield Candidate(f"grind{single}", SOURCE, 0.19 * 0.8**rank, 0.035, 0)
        if lemma.conclusion in heads:
            yield Candidate(f"apply {lemma.name}", "lemma", 0.15 * 0.9**rank, 0.01, 0.7)
        if lemma.restates:
            yield Candidate(f"rw [{lemma.name}]", "lemma", 0.1 * 0.9**rank, 0.01, 0.6)


def _constructing(goal: GoalView, words: Vocabulary) -> Iterator[Candidate]:
    """The premise index holds no constructors."""
    for predicate in words.predicates:
        if predicate.full_name == goal.shape.core:
            for name in predicate.constructors:
                yield Candidate(f"apply {name}", SOURCE, 0.4, 0.003, 0.85)
    if not words.predicates:
        return
    heads = {goal.shape.core, *(term.head for term in goal.target.subterms)}
    if words.of_kind("plain", "abbreviation") and heads.intersection(_INTRODUCTIONS):
        heads.update(_INTRODUCTIONS)
    logic = [name for head, names in _INTRODUCTIONS.items() if head in heads for name in names]
    lemmas = [lemma.name for lemma in words.lemmas[:_FEW_LEMMAS]]
    rules, share = listed(logic, words.constructors), 2.0 if "Exists" in heads else 1.0
    yield Candidate(f"solve_by_elim{rules}", SOURCE, 0.25 * share, 0.03, 0)
    yield Candidate(f"solve_by_elim (maxDepth := 10){rules}", SOURCE, 0.05 * share, 0.1, 0)
    if lemmas:
        rules = listed(logic, words.constructors, lemmas)
        yield Candidate(f"solve_by_elim{rules}", SOURCE, 0.15 * share, 0.06, 0)


def candidates(goal: GoalView, words: Vocabulary) -> Iterator[Candidate]:
    yield from _finishing(goal, words)
    yield from _unfolding_all(goal, words)
    yield from _with_lemmas(words)
    yield from _with_each_lemma(goal, words)
    yield from _constructing(goal, words)
    yield from _one_by_one(goal, words)
