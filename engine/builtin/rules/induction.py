"""Inductions. How the goal's functions recurse, and its hypotheses were derived, says which."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

from proofgrove.engine.builtin.candidate import Candidate
from proofgrove.engine.builtin.goal import GoalView
from proofgrove.engine.builtin.rules import arms
from proofgrove.engine.builtin.vocabulary import Vocabulary, listed
from proofgrove.engine.lean.schemes import Call, Case, Derivation, PrincipleUse, Schemes
from proofgrove.engine.lean.shape import Hypothesis

SOURCE = "induction scheme"
Principle = tuple[str, PrincipleUse]
Cases = Mapping[Principle, Sequence[Case]]

_STEP = 0.005
_SPLIT_AGAIN = 0.3
"""What is left of the chance of splitting a variable that an induction hypothesis speaks of."""
_NESTED = 0.2
"""What is left of the chance of an induction within another."""
_UNGUIDED = 0.4
"""What is left of the chance of an induction that none of the user's recursions suggests."""
_AS_IT_STANDS = 0.2
"""An induction that does not generalize what changes. A found proof is shortened to it anyway."""
_QUOTIENT_LEMMAS = 12
"""A quotient with more lemmas than this is no longer used through its representatives."""
_FEW_LEMMAS = 4
_MOST_CALLS = _MOST_SUBJECTS = _MOST_PRINCIPLES = 3
_LIBRARY_PRINCIPLES = {
    "Nat": (("Nat.strongRecOn", 0.05),),
    "List": (("List.reverseRecOn", 0.06),),
    "Finset": (("Finset.induction_on", 0.1),),
    "Int": (("Int.induction_on", 0.03),),
    "Quot": (("Quotient.inductionOn", 0.5), ("Quot.inductionOn", 0.15)),
}
"""By the head of a variable's type. Those that the imports lack have no cases."""


def _is_nested(goal: GoalView, steps: Iterable[str]) -> bool:
    """Whether the goal is a case of an induction, and no lemma has been stated in that case."""
    for step in steps:
        if re.search(r"(^|; )(fun_)?induction ", step):
            return True
        if re.match(r"(have|suffices) [^=]*∀", step):
            return False
    return bool(goal.induction_hypotheses)


def _followed_calls(schemes: Schemes, sealed: Container[str]) -> Iterator[tuple[Call, float]]:
    """The user's functions whose own cases are worth following, each with its share."""
    calls = [call for call in schemes.calls if call.is_own and call.text]
    calls = [call for call in calls if call.function not in sealed]
    calls.sort(key=lambda call: (not call.is_general, not call.in_target))
    for is_plain in (False, True):
        alike = {call.text: call for call in calls if (call.kind == "plain") == is_plain}
        yield from ((call, 0.7**rank) for rank, call in enumerate([*alike.values()][:_MOST_CALLS]))


def _principle_of(call: Call) -> Principle:
    return call.function, "fun_cases" if call.kind == "plain" else "fun_induction"


class Inductions:
    """For one goal. `steps` are those that have made it, the latest first."""

    def __init__(
        self, goal: GoalView, schemes: Schemes, words: Vocabulary, steps: Iterable[str] = ()
    ) -> None:
        self._goal, self._schemes, self._words = goal, schemes, words
        self._share = _NESTED if _is_nested(goal, steps) else 1.0
        self._followed = list(_followed_calls(schemes, words.sealed))
        indices = (index for each in schemes.derivations if each.is_own for index in each.indices)
        is_derived = any(index.is_constructed for index in indices)
        methods = (each.full_name for each in words.of_kind("method"))
        is_hidden = goal.target.head in methods
        self._on_data = _UNGUIDED if is_derived or is_hidden else 1.0
        """Less for the variables of a goal that has a derivation to follow, or only notation."""
        functions = [call for call in schemes.calls if call.kind not in ("predicate", "plain")]
        parameters = {name for call in functions for name in call.variables}
        parameters.difference_update(name for call in functions for name in call.changing)
        self._changing = {name for call in schemes.calls for name in call.changing}
        self._movable = [v for v in goal.variables if v.name not in parameters and not v.value]

    def by_constructors(self) -> Iterator[Candidate]:
        """On variables and on derivations."""
        chosen = [*self._on_arguments()]
        for derivation in self._schemes.derivations:
            chosen += self._on_derivation(derivation)
        yield from chosen
        texts = {candidate.text for candidate in chosen}
        yield from (candidate for candidate in self._by_types() if candidate.text not in texts)

    def principles(self) -> list[Principle]:
        """Those whose cases `by_principles` needs. Lean takes a moment to derive a function's."""
        named: list[Principle] = [(name, "using") for _, name, _ in self._named_principles()]
        followed = (_principle_of(call) for call, _ in self._followed)
        return list(dict.fromkeys([*followed, *named]))

    def by_principles(self, cases: Cases) -> Iterator[Candidate]:
        for call, share in self._followed:
            if found := cases[_principle_of(call)]:
                yield from self._on_function(call, found, share)
        for subject, name, chance in self._named_principles():
            if found := cases[name, "using"]:
                yield from self._using(subject, name, found, chance)

    def _generalizing(self, subjects: Iterable[str], fixed: Iterable[str] = ()) -> str:
        """What changes in a recursion, and what a hypothesis ties to the subjects, as a result."""
        subjects, tied = set(subjects), set[str]()
        for fact in self._goal.facts:
            if subjects & (names := {term.name for term in fact.type.subterms}):
                tied |= names
        return arms.generalizing(
            v.name
            for v in self._movable
            if v.name not in subjects.union(fixed)
            and (v.name in self._changing or (v.name in tied and v.head != "∀"))
        )

    def _induct(
        self, head: str, text: str, chance: float, unfolded: str = ""
    ) -> Iterator[Candidate]:
        """`text` is `head` with its arms."""
        chance *= self._share
        yield Candidate(text, SOURCE, chance, _STEP, min(1.6 * chance, 1.4))
        if chance >= 0.4:
            yield self._closing(head, 0.6 * chance, unfolded)
            if names := listed(self._words.through_lemmas):
                yield Candidate(f"{head} <;> simp_all{names}", SOURCE, 0.5 * chance, 0.04, 0.5)
            if lemmas := listed(self._words.functions, self._words.nearest_lemmas(_FEW_LEMMAS)):
                yield Candidate(f"{head} <;> grind{lemmas}", SOURCE, 0.3 * chance, 0.04, 0)

    def _closing(self, head: str, chance: float, unfolded: str = "") -> Candidate:
        """One tactic may close all the cases, which reads better."""
        names = listed(name for name in self._words.for_grind if name != unfolded)
        text = f"{head} <;> grind{names}"
        return Candidate(text, SOURCE, chance, 0.03, 0, may_take=self._words.grind_seconds)

    def _on_function(self, call: Call, cases: Sequence[Case], share: float) -> Iterator[Candidate]:
        head = f"{_principle_of(call)[1]} {call.text}"
        if call.kind == "plain":
            share *= 1 if cases[1:] else 0.1
            yield Candidate(arms.by_cases(self._goal, head, cases), SOURCE, 0.3 * share, 0.01, 0.5)
            yield self._closing(head, 0.5 * share * self._share)
            return
        chance = (0.85 if call.is_general else 0.15) * share * self._on_data
        subject = next((v for v in self._goal.variables if v.name == call.decreasing), None)
        if subject and len(subject.constructors) == len(cases):
            # It then says little more than the induction on that variable does.
            chance *= 0.5 * share
        looping = [symbol.name for symbol in self._words.of_kind("looping")]
        unfolded = call.function if call.function in looping else ""
        generalizing = self._generalizing(call.varying, call.variables)
        for clause, part in {"": _AS_IT_STANDS, generalizing: 1}.items():
            text = arms.by_cases(self._goal, head + clause, cases, call.varying)
            yield from self._induct(head + clause, text, chance * part, unfolded)

    def _on_arguments(self) -> Iterator[Candidate]:
        """On the variables that most calls recurse on, or that a predicate is to be shown of."""
        calls, votes = self._schemes.calls, Counter[str]()
        derived = {
            name for d in self._schemes.derivations for i in d.indices for name in i.variables
        }
        for call in calls:
            votes[call.decreasing] += 4 if call.in_target else 2
            if call.kind == "well-founded" and len(call.varying) == 1:
                votes[call.varying[0]] += 2
            if call.kind == "predicate" and call.in_target:
                votes.update(name for name in call.changing if name not in derived)
        subjects = [v for v in self._goal.variables if votes[v.name] and arms.is_recursive(v)]
        subjects.sort(key=lambda subject: -votes[subject.name])
        for rank, subject in enumerate(subjects[:_MOST_SUBJECTS]):
            is_own = subject.head in self._goal.shape.symbols
            is_followed = is_own or any(c.is_own and c.decreasing == subject.name for c in calls)
            head = f"induction {subject.name}{self._generalizing([subject.name])}"
            text = arms.by_constructors(self._goal, subject, head)
            chance = (0.8 if is_followed else 0.4) * 0.6**rank
            yield from self._induct(head, text, chance * self._on_data)

    def _on_derivation(self, derivation: Derivation) -> Iterator[Candidate]:
        """An index that is no variable is replaced by one, with an equation that says so."""
        goal, name = self._goal, derivation.name
        fixed = [index.text for index in derivation.indices if not index.is_variable]
        if not (arms.is_inductive(derivation.cases) and all(fixed)):
            return
        if fixed and derivation.is_order:
            return
        names = goal.fresh_names(*["e", "x"] * len(fixed))
        claims = map("{} : {} = {}".format, names[::2], fixed, names[1::2])
        opening = f"generalize {', '.join(claims)} at {name}; " if fixed else ""
        targets = [index.text for index in derivation.indices if index.is_variable]
        chance = 0.9 if derivation.is_own else 0.1 if derivation.is_order else 0.3
        chance *= 0.7 if fixed else 1.0
        generalizing = self._generalizing(targets, derivation.parameters)
        for clause, part in {"": _AS_IT_STANDS, generalizing: 1}.items():
            head = f"{opening}induction {name}{clause}"
            text = arms.by_cases(goal.reserving(*names), head, derivation.cases, [*targets, name])
            yield from self._induct(head, text, chance * part)
        head, finish = f"{opening}induction {name}{generalizing}", listed(self._words.functions)
        for other in self._schemes.derivations:
            # A second derivation about the same subject has followed the same rule.
            shared = set(targets).intersection(index.text for index in other.indices)
            if other is not derivation and other.possible and shared:
                text = f"{head} <;> cases {other.name} <;> grind{finish}"
                yield Candidate(text, SOURCE, chance * self._share, 0.05, 0, may_take=4)

    def _named_principles(self) -> Iterator[tuple[Hypothesis, str, float]]:
        calls = self._schemes.calls
        jumping = {name for call in calls if call.kind == "well-founded" for name in call.changing}
        for subject in (*self._goal.used_variables, *self._goal.facts):
            if subject.value or not subject.head:
                continue
            own = [each for each in self._words.theory.lemmas if each.principle_for == subject.head]
            for rank, lemma in enumerate(own[:_MOST_PRINCIPLES], 1):
                yield subject, lemma.name, 0.5 / rank
            head = subject.core if subject.core == "Quot" else subject.head
            if head == "Quot" and self._words.lemmas_about(subject.head) > _QUOTIENT_LEMMAS:
                continue
            for name, chance in _LIBRARY_PRINCIPLES.get(head, ()):
                yield subject, name, 0.3 if head == "Nat" and subject.name in jumping else chance

    def _using(
        self, subject: Hypothesis, principle: str, cases: Sequence[Case], chance: float
    ) -> Iterator[Candidate]:
        is_inductive = arms.is_inductive(cases)
        clause = self._generalizing([subject.name]) if is_inductive else ""
        head = f"induction {subject.name} using {principle}{clause}"
        text = arms.by_cases(self._goal, head, cases, [subject.name])
        yield from self._induct(head, text, chance if is_inductive else chance / self._share)

    def _by_types(self) -> Iterator[Candidate]:
        """What the types of the variables allow, whatever is said of them."""
        goal, schemes = self._goal, self._schemes
        is_guided = any(c.is_own for c in schemes.calls) or any(
            d.is_own for d in schemes.derivations
        )
        subjects = [v for v in goal.used_variables if v.constructors and not v.value]
        assumed = {term.name for fact in goal.induction_hypotheses for term in fact.type.subterms}
        for subject in subjects:
            share = (1.0 if subject.in_target else 0.3) / len(subjects) ** 0.5
            if subject.name in assumed or (subject.head == "Int" and is_guided):
                share *= _SPLIT_AGAIN
            text = arms.by_constructors(goal, subject, f"cases {subject.name}")
            yield Candidate(text, "constructors", 0.25 * share, _STEP)
            share *= _UNGUIDED * self._share if is_guided else 1.0
            share *= 2 * self._share if goal.is_recursed_on(subject.name) else 1.0
            others = (v for v in goal.variables if v is not subject and v.in_target)
            chances = {arms.generalizing(v.name for v in others if v.head != "∀"): 0.25, "": 0.45}
            for clause, chance in chances.items() if arms.is_recursive(subject) else ():
                text = arms.by_constructors(goal, subject, f"induction {subject.name}{clause}")
                yield Candidate(text, "induction", chance * share, _STEP)
        if 1 < len(subjects) <= 3:
            splits = " <;> ".join(f"cases {subject.name}" for subject in subjects)
            yield Candidate(f"{splits} <;> simp_all", "constructors", 0.1, 0.08)
        for definition in goal.shape.definitions:
            if definition.is_recursive and not definition.is_local:
                yield Candidate(f"fun_induction {definition.name}", "induction", 0.135, _STEP)
