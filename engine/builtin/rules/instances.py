"""Instances of a clause: values from the facts that meet its premises, from the goal, or pooled."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from proofgrove.engine.builtin.clauses import Clause, Parameter, is_linear, opened
from proofgrove.engine.builtin.logic import INTEGERS, Logic, type_head
from proofgrove.engine.builtin.matching import Bindings, comparison, is_same, match, match_all
from proofgrove.engine.builtin.pool import Ranked, TermPool, best, plain
from proofgrove.engine.lean.terms import Term

_BEAM = 12
_POOLED = 5
_LEAST_SHARE = 0.2
"""An instance is dropped if it is this much less likely than another of its clause."""
_UNPROVED_BOUND, _UNPROVED_PREMISE = 0.8, 0.3
"""The chance that a tactic proves a premise which no fact states."""
_ORIGINS = {"hypothesis": 1.0, "own lemma": 0.6, "library": 0.5}


@dataclass(frozen=True, slots=True)
class Instance:
    clause: Clause
    chance: float
    values: Bindings = field(default_factory=dict)
    cited: Mapping[Term, str] = field(default_factory=dict)
    """The facts that prove some of the premises."""

    @property
    def unbound(self) -> list[Term]:
        return [variable for variable in self.clause.needed if variable not in self.values]


def _likeliest(instances: Iterable[Instance]) -> list[Instance]:
    distinct: dict[tuple[str, ...], Instance] = {}
    for each in sorted(instances, key=lambda each: -each.chance):
        values = map(each.values.get, each.clause.needed)
        distinct.setdefault(tuple(f"{value}" for value in values), each)
    return list(distinct.values())[:_BEAM]


def _is_sign(premise: Term) -> bool:
    order = comparison(premise)
    return order is not None and order.low.value == 0


def tolerance_of(clause: Clause) -> Term | None:
    """The `ε` of a statement about all `ε > 0`."""
    signs = (comparison(premise) for premise in clause.premises if _is_sign(premise))
    found = (sign.high for sign in signs if sign and sign.is_strict)
    return next((v for v in found if v in clause.needed and type_head(v) not in INTEGERS), None)


class Instantiator:
    def __init__(self, logic: Logic, pool: TermPool) -> None:
        self._logic = logic
        self._pool = pool
        hypotheses = (each for each in logic.clauses if each.origin == "hypothesis")
        self._tolerances = len({each.name for each in hypotheses if tolerance_of(each)})

    def instances(self, clause: Clause) -> list[Instance]:
        found = [Instance(clause, _ORIGINS[clause.origin]), *self._aimed(clause)]
        for premise in sorted(clause.premises, key=lambda p: (_is_sign(p), bool(comparison(p)))):
            found = _likeliest(new for each in found for new in self._meeting(each, premise))
        for trigger in clause.triggers:
            found = _likeliest(new for each in found for new in self._triggered(each, trigger))
        for variable in clause.needed:
            found = _likeliest(new for each in found for new in self._pooled(each, variable))
        new = (each for each in found if not self._is_known(each))
        weighed = [self._weighed(self._with_citations(each)) for each in new]
        least = _LEAST_SHARE * max((each.chance for each in weighed), default=0)
        distinct: dict[tuple[str, ...], Instance] = {}
        for each in sorted(weighed, key=lambda each: -each.chance):
            if each.chance >= least and (proofs := self.proofs(each)):
                distinct.setdefault(tuple(proofs), each)
        return list(distinct.values())

    def proofs(self, instance: Instance) -> list[str]:
        """The best comes first. As `grind` is slow to fail, it proves only what cannot stay."""
        clause = instance.clause
        values = {variable: plain(value) for variable, value in instance.values.items()}
        quick = {p: tactic for p in clause.premises if (tactic := self._quick_tactic(p))}
        sure = {p: tactic for p, tactic in quick.items() if tactic == "omega"}
        inner = (
            p for p in clause.premises if comparison(p) and clause.path[-1] != Parameter(p, True)
        )
        slow = dict.fromkeys(clause.premises if opened(clause.conclusion) else inner, "grind")
        texts = (clause.applied(values, instance.cited, {**slow, **t}) for t in (quick, sure))
        new = (text for text in texts if text != clause.name or not clause.path)
        return [text for text in dict.fromkeys(new) if not text.endswith(".mp")]

    def _quick_tactic(self, premise: Term) -> str | None:
        if not (order := comparison(premise)):
            return None
        if type_head(order.low) in INTEGERS:
            return "omega"
        if self._logic.has_mathlib:
            return "positivity" if _is_sign(premise) else "linarith"
        return None

    def _with_citations(self, instance: Instance) -> Instance:
        found = {
            premise: proof
            for premise in instance.clause.premises
            for fact, proof in self._logic.known.items()
            if match(premise, fact, (), instance.values) is not None
        }
        return replace(instance, cited={**found, **instance.cited})

    def _aimed(self, clause: Clause) -> Iterator[Instance]:
        """Those whose conclusion is the target, or contradicts a fact."""
        wanted = [self._logic.goal.target]
        wanted += [f.arguments[0] for f in self._logic.known if f.head == "Not" and f.arguments]
        found = [match(clause.conclusion, each, clause.variables, {}) for each in wanted]
        if clause.conclusion.head == "Eq":
            sides = clause.conclusion.arguments
            differing = (fact.arguments for fact in self._logic.known if fact.head == "Ne")
            found += [match_all(sides, each, clause.variables, {}) for each in differing]
        yield from (Instance(clause, 1.5 * _ORIGINS[clause.origin], v) for v in found if v)

    def _meeting(self, partial: Instance, premise: Term) -> Iterator[Instance]:
        clause = partial.clause
        for fact, proof in self._logic.known.items():
            values = match(premise, fact, clause.variables, partial.values)
            if values is not None:
                # That something is positive says little about where a statement is needed.
                is_choice = _is_sign(premise) and len(values) > len(partial.values)
                chance = partial.chance * (0.7 if is_choice else 1.0)
                yield Instance(clause, chance, values, {**partial.cited, premise: proof})
        is_bound = comparison(premise) or premise.head == "Ne"
        left = _UNPROVED_BOUND if is_bound else _UNPROVED_PREMISE
        yield replace(partial, chance=partial.chance * left)

    def _matches(self, trigger: Term, instance: Instance) -> Iterator[tuple[Term, Bindings]]:
        for term in self._logic.like(trigger):
            values = match(trigger, term, instance.clause.variables, instance.values)
            if values is not None and not is_linear(term):
                yield term, values

    def _triggered(self, partial: Instance, trigger: Term) -> Iterator[Instance]:
        yield partial
        if any(variable in trigger.subterms for variable in partial.unbound):
            for term, values in self._matches(trigger, partial):
                share = 1.1 if term in self._logic.in_target else 1.01
                yield replace(partial, chance=partial.chance * share, values=values)

    def _pooled(self, partial: Instance, variable: Term) -> Iterator[Instance]:
        """A lemma that nothing in the goal suggests has too many instances to try."""
        if variable in partial.values:
            yield partial
        elif partial.clause.origin == "hypothesis" or (
            partial.clause.origin == "own lemma" and len(partial.unbound) == 1
        ):
            for term, chance in best(self._values(partial, variable), _POOLED):
                values = {**partial.values, variable: term}
                yield Instance(partial.clause, partial.chance * chance, values, partial.cited)

    def _values(self, partial: Instance, variable: Term) -> Ranked:
        if variable.type is None:
            return
        kind = partial.values.get(variable.type, variable.type)
        if variable is tolerance_of(partial.clause):
            scale = 1 / _UNPROVED_BOUND
            yield from ((t, c * scale) for t, c in self._pool.small(kind, self._tolerances))
            return
        orders = filter(None, map(comparison, partial.clause.premises))
        is_guarded = any(order.high is variable and order.low.is_closed for order in orders)
        large = list(self._pool.large(kind))
        yield from ((term, chance * (1.0 if is_guarded else 0.8)) for term, chance in large)
        if pooled := best(self._pool.of_type(kind), _POOLED):
            scale = (0.3 if large else 0.6) / pooled[0][1]
            yield from ((term, chance * scale) for term, chance in pooled)

    def _is_known(self, instance: Instance) -> bool:
        conclusion, values = instance.clause.conclusion, instance.values
        is_restated = not instance.clause.needed and not instance.clause.premises
        if is_restated and opened(conclusion):
            return False
        return any(match(conclusion, fact, (), values) is not None for fact in self._logic.known)

    def _weighed(self, instance: Instance) -> Instance:
        """A lemma's instance gains by each of its terms that the goal speaks of."""
        clause, chance = instance.clause, instance.chance
        pairs = itertools.combinations([plain(instance.values[v]) for v in clause.needed], 2)
        if any(f"{a}" == f"{b}" for a, b in pairs):
            chance *= 0.5 if clause.origin == "hypothesis" else 0.3
        if clause.origin != "hypothesis":
            terms = (t for t in clause.triggers if t in clause.conclusion.subterms)
            seen = [any(self._matches(t, instance)) for t in terms if not is_linear(t)]
            chance *= (0.3 + sum(seen)) / (0.3 + len(seen))
            # A lemma about one particular function is an example.
            functions = (term for term in clause.conclusion.find("fun") if term.is_closed)
            if any(not any(is_same(f, g) for g in self._logic.like(f)) for f in functions):
                chance *= 0.05
        match clause.conclusion:
            case Term("Eq", [Term("abs") as left, _]) if not any(self._matches(left, instance)):
                # Each new absolute value doubles the cases that `grind` has to go through.
                chance = 0.0
        return replace(instance, chance=min(chance, 1.0))
