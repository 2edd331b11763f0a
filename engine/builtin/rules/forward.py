"""Forward reasoning: opens what exists, and states the instances that automation would miss.

Each fact is tried in Lean by itself first. Those that hold are stated together, and the ones that
the proof does not use are dropped afterwards.
"""

import itertools
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from proofgrove.engine.builtin.candidate import Candidate
from proofgrove.engine.builtin.clauses import CONNECTIVES, Clause, conjuncts, is_proposition, opened
from proofgrove.engine.builtin.logic import NUMBERS, Logic, type_head
from proofgrove.engine.builtin.matching import comparison, match
from proofgrove.engine.builtin.pool import TermPool
from proofgrove.engine.builtin.rules import bounds, groups
from proofgrove.engine.builtin.rules.instances import Instance, Instantiator, tolerance_of
from proofgrove.engine.builtin.vocabulary import Vocabulary, listed
from proofgrove.engine.lean.terms import Term

SOURCE = "forward"
Speller = Callable[[Sequence[str]], Awaitable[list[str | None]]]
Prober = Callable[[Sequence[Sequence[str]]], Awaitable[list[str | None]]]
"""For each list of tactics, gives the first that Lean accepts, with its terms written out."""
_MOST_FACTS, _MOST_PER_NAME, _MOST_OPENED = 14, 5, 12
_FEW_FACTS, _MOST_POINTS = 4, 2
_LEAST_CHANCE, _LIKELY = 0.04, 0.7
_HAVE = "have "


@dataclass(frozen=True, slots=True)
class _Fact:
    rest: str
    """What follows the name of a `have`."""
    clause: Clause | None = None
    """What it is an instance of."""


def _is_existential(instance: Instance) -> bool:
    return opened(instance.clause.conclusion) is not None


def _parts(formula: Term) -> Iterator[Term]:
    """The variables and the facts that one flat pattern takes an `∃` apart into."""
    *first, last = conjuncts(formula)
    yield from first
    if found := opened(last):
        yield found[0]
        yield from _parts(found[1])
    else:
        yield last


def _defined(part: Term) -> Term | None:
    """The variable that an equation could be substituted for."""
    for side, other in itertools.permutations(part.arguments if part.head == "Eq" else (), 2):
        if side.name and side not in other.subterms:
            return side
    return None


def _fair(instances: Iterable[Instance], count: int) -> list[Instance]:
    """The likeliest, where a statement's later instances count for less."""
    taken: dict[str, int] = defaultdict(int)
    ranked = []
    for each in sorted(instances, key=lambda each: -each.chance):
        taken[each.clause.name] += 1
        is_likely = each.chance >= _LEAST_CHANCE or each.clause.origin == "hypothesis"
        if is_likely and taken[each.clause.name] <= _MOST_PER_NAME:
            ranked.append((each.chance * 0.8 ** taken[each.clause.name], each))
    return [each for _, each in sorted(ranked, key=lambda entry: -entry[0])[:count]]


class Forward:
    """`earlier` are the steps that have led to the goal, and `need` how likely it needs facts."""

    def __init__(
        self, logic: Logic, pool: TermPool, words: Vocabulary, earlier: Sequence[str], need: float
    ) -> None:
        self._logic, self._pool, self._words = logic, pool, words
        instantiator = Instantiator(logic, pool)
        self._proofs = instantiator.proofs
        steps = [step for line in earlier for step in line.split("; ")]
        self._stated = {step.partition(" := ")[2] for step in steps if step.startswith(_HAVE)}
        self._opened = {step.partition(" := ")[2] for step in steps if step.startswith("obtain ")}
        self._rounds = sum(line.startswith(_HAVE) for line in earlier)
        found = [each for clause in logic.clauses for each in instantiator.instances(clause)]
        self.existentials = _fair(filter(_is_existential, found), _MOST_OPENED)
        self.facts = _fair(itertools.filterfalse(_is_existential, found), _MOST_FACTS)
        self.bounds = list(bounds.claims(logic))
        likeliest = max([0.5 if self.bounds else 0.1, *(each.chance for each in self.facts)])
        self.promise = (need * likeliest) ** 0.5
        """How likely it is that the facts lead to a proof."""

    def _uses(self, instance: Instance) -> int:
        """How often the statement has been opened, as the steps or the facts show."""
        clause = instance.clause
        *parts, last = _parts(clause.conclusion)
        variables = [*clause.variables, *itertools.filterfalse(is_proposition, parts)]
        return max(
            sum(proof.lstrip("(").split()[:1] == [clause.name] for proof in self._opened),
            sum(match(last, f, variables, {}) is not None for f in self._logic.known)
            * bool(clause.path),
        )

    @property
    def has_unopened(self) -> bool:
        """Whether a hypothesis has yet to give its witness."""
        unused = (each for each in self.existentials if not self._uses(each))
        return any(each.clause.origin == "hypothesis" and each.chance > 0.3 for each in unused)

    def by_contradiction(self) -> Iterator[Candidate]:
        """What holds up to any `ε > 0` is used at the gap that the target denies."""
        target = self._logic.target
        is_numeric = any(type_head(side) in NUMBERS for side in target.arguments)
        if (target.head == "Eq" or comparison(target)) and is_numeric and self.has_unopened:
            if any(tolerance_of(each.clause) for each in self.existentials):
                yield from self._contradiction(0.8)
        elif comparison(target) and any(tolerance_of(each.clause) for each in self.facts):
            yield from self._contradiction(0.4)

    def _contradiction(self, chance: float) -> Iterator[Candidate]:
        [name] = self._logic.goal.fresh_names("hne")
        text = f"by_contra {name}"
        if "by_contra" in self._logic.missing:
            text = f"refine Classical.byContradiction fun {name} => ?_"
        yield Candidate(text, SOURCE, chance, 0.005)

    async def opening(self, spell: Speller) -> list[Candidate]:
        """One statement at a time, and all at once that are used at the same values."""
        ways = [(i, *way) for i in self.existentials for way in enumerate(self._proofs(i))]
        proofs = await spell([proof for _, _, proof in ways])
        groups: dict[tuple[int, str, str], dict[str, tuple[Instance, str]]] = defaultdict(dict)
        for (each, rank, _), proof in zip(ways, proofs, strict=True):
            if proof and proof not in self._opened:
                values = " ".join(f"{each.values[variable]}" for variable in each.clause.needed)
                groups[rank, values, each.clause.origin].setdefault(each.clause.name, (each, proof))
        found = []
        for (rank, *_), by_name in groups.items():
            group, share = list(by_name.values()), 0.6**rank
            found.append(self._obtaining(group, share))
            found += [self._obtaining([one], share * 0.2) for one in group if group[1:]]
        return found

    def _obtaining(self, group: Sequence[tuple[Instance, str]], share: float) -> Candidate:
        name_like, steps = self._logic.namer(), []
        replaced: set[Term | None] = {None}
        for instance, proof in group:
            pattern, subject, is_plain = [], "", not instance.clause.path
            for part in _parts(instance.clause.conclusion):
                if is_plain and (variable := _defined(part)) not in replaced:
                    replaced.add(variable)
                    pattern.append("rfl")
                elif is_proposition(part):
                    pattern.append(name_like(f"h{subject}"))
                else:
                    pattern.append(subject := name_like(part.name or "x"))
            steps.append(f"obtain ⟨{', '.join(pattern)}⟩ := {proof}")
        chance = share * max(each.chance * 0.25 ** self._uses(each) for each, _ in group)
        if any(self._words.is_well_known(each.clause.stated_head) for each, _ in group):
            chance *= 0.5
        return Candidate("; ".join(steps), SOURCE, chance, 0.01)

    def _pointwise(self, instance: Instance) -> Iterator[list[str]]:
        """Its proofs. Automation makes little of an equation of sets until it is about a point."""
        yield (proofs := self._proofs(instance))
        match instance.clause.conclusion:
            case Term("Eq", [Term(type=Term("Set", [element])), _]):
                for point in self._pool.given(element)[:_MOST_POINTS]:
                    yield [f"Set.ext_iff.mp ({proof}) {point}" for proof in proofs]

    async def stating(self, probe: Prober) -> list[Candidate]:
        """All that holds; all but the user's lemmas, which may be unproved; and the likeliest."""
        choices = [(each, proofs) for each in self.facts for proofs in self._pointwise(each)]
        texts = await probe([[f"{_HAVE}:= {proof}" for proof in proofs] for _, proofs in choices])
        facts = [
            _Fact(text.removeprefix(_HAVE), each.clause)
            for (each, _), text in zip(choices, texts, strict=True)
            if text and text.partition(" := ")[2] not in self._stated
        ]
        claims = await probe([[_HAVE + each for each in choices] for choices in self.bounds])
        facts += [_Fact(claim.removeprefix(_HAVE)) for claim in claims if claim]
        facts = list({fact.rest: fact for fact in facts}.values())
        outright = [f for f in facts if not f.clause or f.clause.origin != "own lemma"]
        found = [each for some in (outright, facts) if some for each in self._finishing(some, ())]
        found += self._converting(facts)
        # With the general statement at hand, `simp_all` erases its instances and `grind` adds more.
        used = {fact.clause.name for fact in outright[:_FEW_FACTS] if fact.clause}
        if general := [h.name for h in self._logic.goal.facts if h.name in used and h.core == "∀"]:
            found += self._finishing(outright[:_FEW_FACTS], general)
        return found

    def _converting(self, facts: Iterable[_Fact]) -> Iterator[Candidate]:
        """A fact may state the target's predicate of terms that are only written differently."""
        logic, head = self._logic, self._logic.goal.target.head
        if logic.has_mathlib and head not in CONNECTIVES and not comparison(logic.target):
            for fact in facts:
                if fact.clause and fact.clause.stated_head == head:
                    text = f"convert {fact.rest.removeprefix(':= ')} using 1"
                    yield Candidate(text, SOURCE, 0.5, 0.02, 0.6)

    def _finishing(self, facts: Sequence[_Fact], cleared: Sequence[str]) -> Iterator[Candidate]:
        logic, share = self._logic, self.promise * 0.5**self._rounds
        names = logic.goal.fresh_names(*["h"] * len(facts))
        steps = [f"{_HAVE}{name} {fact.rest}" for name, fact in zip(names, facts, strict=True)]
        stated = "; ".join(steps + [f"clear {' '.join(cleared)}"] * bool(cleared))
        size = (len(facts) + _FEW_FACTS) / (2 * _FEW_FACTS)
        closers = [(f"grind{listed(self._words.for_grind)}", 0.9, 0.05)]
        closers.append((f"simp_all{listed(self._words.for_simp)}", 0.3 if cleared else 0.1, 0.06))
        if groups.is_about_groups(logic.goal):
            closers.append((f"grind{listed(groups.LAWS)}", 0.9, 0.05))
        if logic.has_mathlib and logic.goal.is_about(*NUMBERS):
            closers += [("linarith", 0.6, 0.05), ("nlinarith", 0.5, 0.15)]
        for closer, chance, cost in closers:
            may_take = self._words.grind_seconds if chance * share >= _LIKELY else 0
            text = f"{stated}; {closer}"
            yield Candidate(text, SOURCE, chance * share, cost * size, 0, may_take=may_take)
        if not cleared:
            yield Candidate(stated, SOURCE, 0.15 * share, 0.03, 0.4 * share)
