"""Steps that follow from the form of the target and of the hypotheses."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from proofgrove.engine.builtin.candidate import SURE, Candidate
from proofgrove.engine.builtin.clauses import CONNECTIVES
from proofgrove.engine.builtin.goal import GoalView, wish_for
from proofgrove.engine.builtin.logic import NUMBERS
from proofgrove.engine.builtin.rules import induction, witnesses
from proofgrove.engine.builtin.vocabulary import Vocabulary
from proofgrove.engine.lean.terms import Term

_STEP = 0.005
"""The cost of a step that only rearranges the goal."""
_BEFORE_SURE_STEP = 0.3
_SEQUENCES = ("List", "Array", "Vector", "String", "Option", "BitVec")


def _step(text: str, source: str, chance: float) -> Candidate:
    return Candidate(text, source, chance, _STEP)


def _is_extensional(goal: GoalView) -> bool:
    """Whether the target equates two compound sets or functions."""
    kind = goal.shape.carrier.rpartition(".")[2]
    return kind in ("∀", "Set", "Finset") and all(side.arguments for side in goal.target.arguments)


def _from_target(goal: GoalView) -> Iterator[Candidate]:
    shape = goal.shape
    hypothesis, point = goal.fresh_names("h", "x")
    # Looking through a definition loses the lemmas about it.
    plainly = 1.0 if shape.core == goal.target.head else 0.6
    if shape.binders:
        names = goal.fresh_names(*map(wish_for, shape.binders))
        yield _step(f"intro {' '.join(names)}", "intro", 0.95 * plainly)
        if len(names) > 1:
            yield _step(f"intro {names[0]}", "intro", 0.15)
    elif shape.core == "And":
        if (count := _conjuncts(goal.target)) > 2:
            yield _step(f"refine ⟨{', '.join(['?_'] * count)}⟩", "split", 0.9)
            plainly *= 0.3
        yield _step("constructor", "split", 0.85 * plainly)
    elif shape.core == "Iff":
        yield _step("constructor", "split", 0.6)
    elif shape.core == "Or":
        yield from (_step(side, "split", 0.25) for side in ("left", "right"))
    elif shape.core == "Exists":
        yield from witnesses.candidates(goal)
    elif goal.target.head == "Eq":
        if shape.carrier not in NUMBERS:
            weight = 0.4 if shape.carrier in _SEQUENCES else 1.2 if _is_extensional(goal) else 0.6
            for tactic, chance in ((f"funext {point}", 0.9), (f"ext {point}", 0.8)):
                yield Candidate(tactic, "ext", chance, _STEP, weight)
            yield Candidate("ext", "ext", 0.3, _STEP, 0.2)
            yield _step("ext1", "ext", 0.15)
        is_alike = len({side.head for side in goal.target.arguments}) == 1
        is_own = is_alike and goal.target.arguments[0].head in shape.symbols
        yield _step("congr 1", "congr", 0.7 if is_own else 0.12)
        yield _step("apply le_antisymm", "split", 0.08)
        yield _step("rw [Bool.eq_iff_iff]", "rewrite", 0.2 * (shape.carrier == "Bool"))
    else:
        yield _step("infer_instance", "split", 0.1)
        yield _step("constructor", "split", 0.3)
    if shape.branches:
        yield _step("split", "split", 0.6)
    conditions = (part for term in goal.target.find("ite", "dite") for part in term.arguments[:1])
    for condition in [condition for condition in conditions if condition.is_closed][:3]:
        text = f"by_cases {hypothesis} : {condition:bare} <;> simp [{hypothesis}]"
        yield Candidate(text, "split", 0.3, 0.03)


def _sure_step(
    goal: GoalView, words: Vocabulary, candidates: Sequence[Candidate]
) -> Candidate | None:
    """To unfold a target that can only be unfolded, to introduce, or to take a hypothesis apart."""
    head = goal.target.head
    for each in candidates:
        is_forced = each.source == "unfold" and each.move.weight > 1
        if is_forced and any(map(f".{head}".endswith, (f".{n}" for n in each.text.split()[1:]))):
            return each
    intro = next((each for each in candidates if each.source == "intro"), None)
    if intro and (head == "∀" or (goal.shape.symbols and not words.restatements(head))):
        return replace(intro, weight=SURE) if head in ("∀", "Not") else intro
    return next((each for each in candidates if each.move.weight == SURE), None)


def sure_step_first(
    goal: GoalView, words: Vocabulary, candidates: Sequence[Candidate]
) -> Iterator[Candidate]:
    """Nearly all else can be done as well after it. What may close the goal is still tried."""
    if sure := _sure_step(goal, words, candidates):
        yield sure
    for each in candidates:
        if not sure:
            yield each
        elif each.source == induction.SOURCE and goal.target.head == "∀":
            yield each.scaled(_BEFORE_SURE_STEP**2)
        elif each.cost <= _STEP or sure.source == "intro":
            yield replace(each, weight=min(each.move.weight, 1)).scaled(_BEFORE_SURE_STEP)
        else:
            yield replace(each, weight=each.move.weight * _BEFORE_SURE_STEP)


def _conjuncts(fact: Term) -> int:
    return 1 + _conjuncts(fact.arguments[1]) if fact.head == "And" and fact.arguments else 1


def _from_conjunctions(goal: GoalView) -> Iterator[Candidate]:
    """Nothing is lost by taking them all apart at once."""
    counts = {h.name: _conjuncts(h.type) for h in goal.facts if _conjuncts(h.type) > 1}
    names = iter(goal.fresh_names(*(name for name, n in counts.items() for _ in range(n))))
    parts = {name: ", ".join(itertools.islice(names, n)) for name, n in counts.items()}
    if parts:
        yield _step("; ".join(f"obtain ⟨{parts[h]}⟩ := {h}" for h in parts), "cases", 1.0)


def _from_facts(goal: GoalView) -> Iterator[Candidate]:
    first, second, point = goal.fresh_names("h₁", "h₂", "k")
    for fact in goal.facts:
        name, plainly = fact.name, 1.0 if fact.core == fact.head else 0.7
        if fact.core in ("And", "Iff"):
            chance = 0.4 if fact.core == "And" != fact.head else 0.05
            yield _step(f"obtain ⟨{first}, {second}⟩ := {name}", "cases", chance)
        elif fact.core == "Or":
            yield _step(f"rcases {name} with {name} | {name}", "cases", 0.7 * plainly)
        elif fact.core == "Exists":
            yield _step(f"obtain ⟨{point}, rfl⟩ := {name}", "cases", 0.95 * plainly)
            yield _step(f"obtain ⟨{point}, {first}⟩ := {name}", "cases", 0.7 * plainly)
        elif fact.head == "Eq":
            yield _step(f"subst {name}", "rewrite", 0.6)
        elif fact.core != "∀":
            yield _step(f"cases {name}", "cases", 0.05 if fact.core.endswith(".le") else 0.2)
        if fact.head in ("Eq", "Iff", "∀"):
            yield _step(f"rw [{name}]", "rewrite", 0.35)
            yield _step(f"rw [← {name}]", "rewrite", 0.2)
        if fact.core == "∀":
            yield _step(f"apply {name}", "apply", 0.5)
            for variable in [v for v in goal.variables if v.in_target][-2:]:
                yield Candidate(f"have := {name} {variable.name}", "apply", 0.05, _STEP, 0.15)
        if fact.head == goal.target.head and fact.head not in CONNECTIVES:
            yield _step(f"convert {name} using 1", "apply", 0.3)
        yield Candidate(f"simpa using {name}", "apply", 0.05, 0.02)
        yield Candidate(f"simp [{name}]", "rewrite", 0.06, 0.02, 0.15)


def _from_variables(goal: GoalView) -> Iterator[Candidate]:
    wholes = [v.name for v in goal.variables if v.is_structure and v.in_target and not v.value]
    for names in dict.fromkeys([*((name,) for name in wholes), tuple(wholes)] if wholes else []):
        splits = "; ".join(f"cases {name}" for name in names)
        yield _step(splits, "constructors", 0.25 if len(names) == len(wholes) else 0.08)
    for name in (v.name for v in goal.variables if v.head == "Prop" and v.in_target):
        yield _step(f"by_cases {goal.fresh_names(f'h{name}')[0]} : {name}", "cases", 0.15)


def _naming(goal: GoalView) -> Iterator[Candidate]:
    """Names the hypotheses that a tactic could not cite."""
    unnamed = (h for h in goal.shape.hypotheses if not h.name)
    if hidden := list(itertools.dropwhile(lambda h: h.kind == "instance", unnamed)):
        names = zip(hidden, goal.fresh_names(*map(wish_for, hidden)), strict=True)
        labels = ("_" if h.kind == "instance" else name for h, name in names)
        yield _step(f"rename_i {' '.join(labels)}", "naming", 0.6)


def candidates(goal: GoalView) -> Iterator[Candidate]:
    for rule in (_naming, _from_target, _from_conjunctions, _from_facts, _from_variables):
        yield from rule(goal)
