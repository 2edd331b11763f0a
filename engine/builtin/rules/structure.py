"""Steps that follow from the form of the target and of the hypotheses."""

import itertools
from collections.abc import Callable, Iterator

from proofgrove.engine.builtin.candidate import Candidate
from proofgrove.engine.builtin.goal import GoalView
from proofgrove.engine.builtin.rules import witnesses
from proofgrove.engine.lean.shape import Binder, Constructor, Hypothesis
from proofgrove.engine.lean.terms import Term

_LETTERS = {"Nat": "n", "Int": "z", "List": "l", "Fin": "i", "Bool": "b", "Prop": "p"}
_STEP = 0.005
"""The cost of a step that only rearranges the goal."""
_SPLIT_AGAIN = 0.3
"""What is left of the chance of splitting a variable that an induction hypothesis speaks of."""


def _wish(binder: Binder) -> str:
    return binder.name or ("h" if binder.is_proof else _LETTERS.get(binder.head, "x"))


def _step(text: str, source: str, chance: float) -> Candidate:
    return Candidate(text, source, chance, _STEP)


def _from_target(goal: GoalView) -> Iterator[Candidate]:
    shape = goal.shape
    hypothesis, point = goal.fresh_names("h", "x")
    # Looking through a definition loses the lemmas about it.
    plainly = 1.0 if shape.core == goal.target.head else 0.6
    if shape.binders:
        names = goal.fresh_names(*map(_wish, shape.binders))
        yield _step(f"intro {' '.join(names)}", "intro", 0.95 * plainly)
        if len(names) > 1:
            yield _step(f"intro {names[0]}", "intro", 0.15)
    elif shape.core == "And":
        yield _step("constructor", "split", 0.85 * plainly)
    elif shape.core == "Iff":
        yield _step("constructor", "split", 0.6)
    elif shape.core == "Or":
        yield from (_step(side, "split", 0.25) for side in ("left", "right"))
    elif shape.core == "Exists":
        yield from witnesses.candidates(goal)
    elif goal.target.head == "Eq":
        yield from (_step(tactic, "ext", 0.5) for tactic in (f"funext {point}", "ext"))
        yield _step("ext1", "ext", 0.15)
        yield _step("congr 1", "congr", 0.12)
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
    if not shape.binders and goal.target.head != "False":
        yield _step(f"by_contra {hypothesis}", "contradiction", 0.05)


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
        if any(field.is_recursive for made in fact.constructors for field in made.fields):
            yield _step(f"induction {name}", "induction", 0.1 if fact.core == "Nat.le" else 0.5)
        if fact.head in ("Eq", "Iff", "∀"):
            yield _step(f"rw [{name}]", "rewrite", 0.35)
            yield _step(f"rw [← {name}]", "rewrite", 0.2)
        if fact.core == "∀":
            yield _step(f"apply {name}", "apply", 0.5)
            for variable in [v for v in goal.variables if v.in_target][-2:]:
                yield Candidate(f"have := {name} {variable.name}", "apply", 0.05, _STEP, 0.15)
        yield Candidate(f"simpa using {name}", "apply", 0.05, 0.02)
        yield Candidate(f"simp [{name}]", "rewrite", 0.06, 0.02, 0.15)


def _arm(goal: GoalView, subject: Hypothesis, made: Constructor, with_hypotheses: bool) -> str:
    recursive = [field for field in made.fields if field.is_recursive]
    wishes = [_wish(field) for field in made.fields] + ["ih"] * len(recursive) * with_hypotheses
    names = goal.fresh_names(*wishes)
    if len(recursive) == 1:
        names[made.fields.index(recursive[0])] = subject.name
    return " ".join(["|", made.name, *names, "=> ?_"])


def _by_constructors(goal: GoalView, subject: Hypothesis, tactic: str) -> str:
    """The arms are left as goals, and filled in when the proof is tidied."""
    arms = (_arm(goal, subject, made, tactic.startswith("ind")) for made in subject.constructors)
    return "\n".join([f"{tactic} with", *arms])


def _from_variables(goal: GoalView) -> Iterator[Candidate]:
    subjects = [v for v in goal.variables if v.constructors and not v.value]
    under_induction = {t.name for fact in goal.induction_hypotheses for t in fact.type.subterms}
    for subject in subjects:
        share = (1.0 if subject.in_target else 0.3) / len(subjects) ** 0.5
        if subject.name in under_induction:
            share *= _SPLIT_AGAIN
        tactic = f"cases {subject.name}"
        yield _step(_by_constructors(goal, subject, tactic), "constructors", 0.25 * share)
        if not any(field.is_recursive for made in subject.constructors for field in made.fields):
            continue
        tactic = f"induction {subject.name}"
        yield _step(_by_constructors(goal, subject, tactic), "induction", 0.45 * share)
        others = (v for v in goal.variables if v is not subject and v.in_target and v.head != "∀")
        if generalized := " ".join(v.name for v in others):
            tactic += f" generalizing {generalized}"
            yield _step(_by_constructors(goal, subject, tactic), "induction", 0.25 * share)
    wholes = [v.name for v in goal.variables if v.is_structure and v.in_target and not v.value]
    for names in dict.fromkeys([*((name,) for name in wholes), tuple(wholes)] if wholes else []):
        splits = "; ".join(f"cases {name}" for name in names)
        yield _step(splits, "constructors", 0.25 if len(names) == len(wholes) else 0.08)
    if 1 < len(subjects) <= 3:
        splits = " <;> ".join(f"cases {subject.name}" for subject in subjects)
        yield Candidate(f"{splits} <;> simp_all", "constructors", 0.1, 0.08)
    for name in (v.name for v in goal.variables if v.head == "Prop" and v.in_target):
        yield _step(f"by_cases {goal.fresh_names(f'h{name}')[0]} : {name}", "cases", 0.15)


def _from_definitions(goal: GoalView) -> Iterator[Candidate]:
    definitions = goal.shape.definitions
    for definition in definitions:
        share = 1.0 if definition.is_local else 0.45
        yield Candidate(f"simp [{definition.name}]", "unfold", 0.25 * share, 0.02, 0.35 * share)
        place = "" if definition.in_target else " at *"
        yield _step(f"unfold {definition.name}{place}", "unfold", 0.3 * share)
        if goal.facts:
            yield _step(f"simp only [{definition.name}] at *", "unfold", 0.3 * share)
        if definition.is_recursive:
            yield _step(f"fun_induction {definition.name}", "induction", 0.3 * share)
    for chosen, share in (([d for d in definitions if d.is_local], 1.0), (definitions[:8], 0.4)):
        if names := ", ".join(definition.name for definition in chosen):
            yield Candidate(f"simp_all [{names}]", "unfold", 0.3 * share, 0.03)
            yield Candidate(f"grind [{names}]", "unfold", 0.4 * share, 0.12)


def forced_unfolding(goal: GoalView, is_mentioned: Callable[[str], bool]) -> Iterator[Candidate]:
    """A plain definition of the file that no theorem speaks of yet can only be unfolded."""
    plain = (d.name for d in goal.shape.definitions if d.is_local and not d.is_recursive)
    if names := " ".join(itertools.filterfalse(is_mentioned, plain)):
        # A weight above 1 makes up for the search's dislike of a goal that grows.
        yield Candidate(f"unfold {names}{' at *' * bool(goal.facts)}", "unfold", 1, _STEP / 2, 2)


def _naming(goal: GoalView) -> Iterator[Candidate]:
    """Names the hypotheses that a tactic could not cite."""
    unnamed = (h for h in goal.shape.hypotheses if not h.name)
    if hidden := list(itertools.dropwhile(lambda h: h.kind == "instance", unnamed)):
        names = zip(hidden, goal.fresh_names(*map(_wish, hidden)), strict=True)
        labels = ("_" if h.kind == "instance" else name for h, name in names)
        yield _step(f"rename_i {' '.join(labels)}", "naming", 0.6)


def candidates(goal: GoalView) -> Iterator[Candidate]:
    for rule in (_naming, _from_target, _from_conjunctions, _from_facts, _from_variables):
        yield from rule(goal)
    yield from _from_definitions(goal)
