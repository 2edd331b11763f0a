"""Steps that use lemmas: those that Lean finds fitting, and those that similar proofs use."""

from collections.abc import Iterable, Iterator, Sequence

from proofgrove.engine.builtin.candidate import Candidate
from proofgrove.engine.builtin.goal import GoalView
from proofgrove.engine.builtin.rules.precedents import Usage
from proofgrove.engine.lean.results import Premise

_STEPS = 40
_FITTING = 40
_TRANSITIVE = {"LE.le": "le_trans", "HasSubset.Subset": "subset_trans", "Iff": "Iff.trans"}


def _listed(names: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(names))


def precedent_steps(usage: Usage) -> Iterator[Candidate]:
    for step, score in usage.steps.best(_STEPS):
        cost = 0.1 if step.startswith(("grind", "aesop")) else 0.02 if "simp" in step else 0.005
        chance, weight = min(0.3 * score, 0.4), min(0.15 + 0.5 * score, 0.6)
        yield Candidate(step, "precedent step", chance, cost, weight)
    for name, score in usage.lemmas.best(_STEPS // 3):
        if (directed := usage.as_used(name)) != name:
            yield Candidate(f"simp [{directed}]", "precedent lemmas", min(0.3 * score, 0.3), 0.02)
    for count in (3, 8, 20):
        used = [*usage.definitions.best(count // 2), *usage.lemmas.best(count)]
        if names := _listed(name for name, _ in used):
            directed = _listed(usage.as_used(name) for name, _ in used)
            yield Candidate(f"simp [{directed}]", "precedent lemmas", 0.06, 0.04, 0.1)
            yield Candidate(f"grind [{names}]", "precedent lemmas", 0.04, 0.15)


def _single_uses(premise: Premise, share: float) -> Iterator[Candidate]:
    name, uses = premise.name, premise.uses
    if "apply" in uses:
        yield Candidate(f"apply {name}", "lemma", min(share, 0.6), 0.004)
    if "rw" in uses:
        yield Candidate(f"rw [{name}]", "lemma", min(0.7 * share, 0.5), 0.004)
    if "←" in uses:
        yield Candidate(f"rw [← {name}]", "lemma", min(0.4 * share, 0.4), 0.004)
        yield Candidate(f"simp [← {name}]", "lemma", 0.1 * share, 0.02)
    if uses & {"rw", "simp"}:
        yield Candidate(f"simp [{name}]", "lemma", 0.3 * share, 0.02)


def _general_uses(premise: Premise, share: float, goal: GoalView) -> Iterator[Candidate]:
    """For a lemma that is close to the goal, whether or not it fits as the goal stands."""
    name = premise.name

    def near(text: str, chance: float, cost: float, weight: float = 0.0) -> Candidate:
        return Candidate(text, "near lemma", chance * share, cost, (weight or chance) * share)

    yield near(f"apply {name}", 0.2, 0.005, 0.5)
    yield near(f"simp_all [{name}]", 0.12, 0.03)
    yield near(f"simpa using {name} ..", 0.1, 0.02)
    yield near(f"grind [{name}]", 0.25, 0.12)
    if transitivity := _TRANSITIVE.get(goal.target.head):
        yield near(f"refine ({name} ..).trans ?_", 0.08, 0.005, 0.3)
        yield near(f"refine {transitivity} ?_ ({name} ..)", 0.08, 0.005, 0.3)
    for fact in goal.facts[-3:]:
        yield near(f"have := {name} {fact.name}", 0.08, 0.004, 0.4)
        if premise.is_equation:
            yield near(f"rw [{name} {fact.name}]", 0.06, 0.004, 0.5)
            yield near(f"simp [{name} _ {fact.name}]", 0.06, 0.01, 0.5)
            yield near(f"rw [{name}] at {fact.name}", 0.08, 0.004, 0.3)


def candidates(goal: GoalView, premises: Sequence[Premise], usage: Usage) -> Iterator[Candidate]:
    def relevance(premise: Premise) -> float:
        ranked = 0.0 if premise.rank is None else 1 / (2 + premise.rank) ** 0.6
        score = usage.lemmas[premise.name] or usage.lemmas[premise.full_name]
        return min(ranked + score, 1.2)

    ordered = sorted(premises, key=relevance, reverse=True)
    fitting = [premise for premise in ordered if premise.uses][:_FITTING]
    for position, premise in enumerate(fitting):
        yield from _single_uses(premise, 0.5 * relevance(premise) + 0.3 / (1 + position))
    for premise in ordered[:16]:
        yield from _general_uses(premise, relevance(premise), goal)
    own = [each.name for each in goal.shape.definitions if each.is_local and not each.loops]
    rewriting = [premise.name for premise in fitting if premise.uses & {"rw", "simp"}]
    for count in (2, 4, 8, 16):
        if rewriting:
            yield Candidate(f"simp [{_listed(rewriting[:count])}]", "lemmas", 0.06, 0.03, 0.1)
        if names := _listed(premise.name for premise in ordered[:count]):
            yield Candidate(f"simp_all [{_listed([*own, names])}]", "lemmas", 0.05, 0.05, 0.05)
            yield Candidate(f"grind [{_listed([*own, names])}]", "lemmas", 0.1, 0.15)
            yield Candidate(f"solve_by_elim [{names}]", "lemmas", 0.03, 0.05)
    if names := _listed(f"unsafe 50% apply {p.name}" for p in fitting[:6] if "apply" in p.uses):
        yield Candidate(f"aesop (add {names})", "lemmas", 0.02, 0.3)
    if rewriting:
        yield Candidate(f"aesop (add simp [{_listed(own + rewriting[:4])}])", "lemmas", 0.04, 0.3)
