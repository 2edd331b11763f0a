"""Inductions and case analyses. How the goal's functions recurse says which come first."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from proofgrove.engine.builtin.candidate import Candidate
from proofgrove.engine.builtin.goal import GoalView, wish_for
from proofgrove.engine.builtin.vocabulary import Vocabulary, listed
from proofgrove.engine.lean.schemes import Call, Case, Derivation, Field, PrincipleUse, Schemes
from proofgrove.engine.lean.shape import Constructor, Hypothesis
from proofgrove.engine.lean.theory import OwnLemma

SOURCE = "induction scheme"
Principle = tuple[str, PrincipleUse]
Cases = Mapping[Principle, Sequence[Case]]

_STEP = 0.005
_SPLIT_AGAIN = 0.3
"""What is left of the chance of splitting a variable that an induction hypothesis speaks of."""
_NESTED = 0.25
"""What is left of the chance of an induction within another."""
_UNGUIDED = 0.4
"""What is left of the chance of an induction that none of the user's recursions suggests."""
_MOST_CALLS = 3
_LIBRARY_PRINCIPLES = {
    "Nat": (("Nat.strongRecOn", 0.05),),
    "List": (("List.reverseRecOn", 0.06),),
    "Finset": (("Finset.induction_on", 0.1),),
    "Int": (("Int.induction_on", 0.03),),
    "Quot": (("Quotient.inductionOn", 0.5), ("Quot.inductionOn", 0.15)),
}
"""By the head of a variable's type. Those that the imports lack have no cases."""


def _is_recursive(subject: Hypothesis) -> bool:
    return any(field.is_recursive for made in subject.constructors for field in made.fields)


def _generalizing(names: Iterable[str]) -> str:
    return (text := " ".join(dict.fromkeys(names))) and f" generalizing {text}"


def _arm(goal: GoalView, subject: Hypothesis, made: Constructor, with_hypotheses: bool) -> str:
    recursive = [field for field in made.fields if field.is_recursive]
    wishes = [wish_for(field) for field in made.fields] + ["ih"] * len(recursive) * with_hypotheses
    names = goal.fresh_names(*wishes)
    if len(recursive) == 1:
        names[made.fields.index(recursive[0])] = subject.name
    return " ".join(["|", made.name, *names, "=> ?_"])


def _by_constructors(goal: GoalView, subject: Hypothesis, tactic: str) -> str:
    """The arms are left as goals, and filled in when the proof is tidied."""
    arms = (_arm(goal, subject, made, tactic.startswith("ind")) for made in subject.constructors)
    return "\n".join([f"{tactic} with", *arms])


def _by_cases(goal: GoalView, tactic: str, cases: Sequence[Case], freed: Iterable[str] = ()) -> str:
    """Every field gets a name, which may be one that the tactic has `freed`."""

    def wish(field: Field) -> str:
        return "ih" if field.is_recursive else wish_for(field)

    def arm(case: Case) -> str:
        named = [field for field in case.fields if field.kind != "instance"]
        names = iter(goal.fresh_names(*map(wish, named), freed=freed))
        is_whole = any(not field.is_explicit for field in named)
        fields = (field for field in case.fields if is_whole or field.is_explicit)
        labels = ["_" if field.kind == "instance" else next(names) for field in fields]
        return " ".join(["|", "@" * is_whole + case.name, *labels, "=> ?_"])

    is_nameable = cases and all(case.name != "_" for case in cases)
    return "\n".join([f"{tactic} with", *map(arm, cases)]) if is_nameable else tactic


def _by_types(goal: GoalView) -> Iterator[Candidate]:
    """What the types of the variables and hypotheses allow, whatever is said of them."""
    spoken_of = {term.name for term in goal.whole.subterms}
    spoken_of.update(variable.name for variable in goal.variables if variable.in_target)
    subjects = [v for v in goal.variables if v.constructors and not v.value and v.name in spoken_of]
    under_induction = {t.name for fact in goal.induction_hypotheses for t in fact.type.subterms}
    for subject in subjects:
        share = (1.0 if subject.in_target else 0.3) / len(subjects) ** 0.5
        if subject.name in under_induction or (subject.head == "Int" and goal.shape.symbols):
            share *= _SPLIT_AGAIN
        text = _by_constructors(goal, subject, f"cases {subject.name}")
        yield Candidate(text, "constructors", 0.25 * share, _STEP)
        others = (v for v in goal.variables if v is not subject and v.in_target and v.head != "∀")
        chances = {_generalizing(v.name for v in others): 0.25, "": 0.45}
        for clause, chance in chances.items() if _is_recursive(subject) else ():
            text = _by_constructors(goal, subject, f"induction {subject.name}{clause}")
            yield Candidate(text, "induction", chance * share, _STEP)
    if 1 < len(subjects) <= 3:
        splits = " <;> ".join(f"cases {subject.name}" for subject in subjects)
        yield Candidate(f"{splits} <;> simp_all", "constructors", 0.1, 0.08)
    for definition in goal.shape.definitions:
        if definition.is_recursive and not definition.is_local:
            yield Candidate(f"fun_induction {definition.name}", "induction", 0.135, _STEP)


def _followed_calls(schemes: Schemes) -> list[Call]:
    """The user's functions whose own cases are worth following, the likeliest first."""
    calls = [call for call in schemes.calls if call.is_own and call.text]
    calls.sort(key=lambda call: (call.kind == "plain", not call.is_general, not call.in_target))
    return list({call.text: call for call in calls}.values())[:_MOST_CALLS]


def _principle_of(call: Call) -> Principle:
    return call.function, "fun_cases" if call.kind == "plain" else "fun_induction"


def _named_principles(goal: GoalView, words: Vocabulary) -> Iterator[tuple[Hypothesis, str, float]]:
    for subject in (*goal.variables, *goal.facts):
        if subject.value or not (subject.in_target or subject.is_proof):
            continue
        own = [
            each.name for each in words.theory.lemmas if each.principle_for == subject.head != ""
        ]
        yield from ((subject, name, 0.5 / rank) for rank, name in enumerate(own[:3], 1))
        head = subject.core if subject.core == "Quot" else subject.head
        yield from ((subject, *each) for each in _LIBRARY_PRINCIPLES.get(head, ()))


def principles(goal: GoalView, schemes: Schemes, words: Vocabulary) -> list[Principle]:
    """Those whose cases `by_principles` needs."""
    named: list[Principle] = [(name, "using") for _, name, _ in _named_principles(goal, words)]
    return list(dict.fromkeys([*map(_principle_of, _followed_calls(schemes)), *named]))


class _Choice:
    """Writes the candidates for one goal."""

    def __init__(self, goal: GoalView, schemes: Schemes, words: Vocabulary, cases: Cases) -> None:
        self.goal, self.schemes, self.words, self.cases = goal, schemes, words, cases
        self.share = _NESTED if goal.induction_hypotheses else 1.0
        movable = {v.name for v in goal.variables if v.head != "∀" and not v.value}
        functions = [call for call in schemes.calls if call.kind not in ("predicate", "plain")]
        parameters = {name for call in functions for name in call.variables}
        parameters.difference_update(name for call in functions for name in call.changing)
        changing = {name for call in schemes.calls for name in call.changing} - parameters
        self.changing = [v.name for v in goal.variables if v.name in changing & movable]

    def generalizing(self, *fixed: str) -> str:
        return _generalizing(name for name in self.changing if name not in fixed)

    def induct(self, head: str, text: str, chance: float) -> Iterator[Candidate]:
        """`text` is `head` with its arms. One tactic may close them all, which reads better."""
        chance *= self.share
        yield Candidate(text, SOURCE, chance, _STEP, min(1.6 * chance, 1.4))
        if chance >= 0.4:
            closing = f"{head} <;> grind{listed(self.words.for_grind)}"
            yield Candidate(closing, SOURCE, 0.6 * chance, 0.03, 0)

    def on_functions(self) -> Iterator[Candidate]:
        for rank, call in enumerate(_followed_calls(self.schemes)):
            principle = _principle_of(call)
            if not (cases := self.cases.get(principle)):
                continue
            head = f"{principle[1]} {call.text}"
            if call.kind == "plain":
                yield Candidate(_by_cases(self.goal, head, cases), SOURCE, 0.3, 0.01, 0.5)
                continue
            chance = (0.85 if call.is_general else 0.15) * 0.7**rank
            chances = {"": chance / 3, self.generalizing(*call.variables): chance}
            for clause, chance in chances.items():
                text = _by_cases(self.goal, head + clause, cases, call.varying)
                yield from self.induct(head + clause, text, chance)

    def on_arguments(self) -> Iterator[Candidate]:
        """On the variable that most calls recurse on, and fewest need to stay as it is."""
        votes = Counter[str]()
        for call in self.schemes.calls:
            votes[call.decreasing] += 2 if call.in_target else 1
            if call.kind == "well-founded" and len(call.varying) == 1:
                votes[call.varying[0]] += 1
        subjects = [v for v in self.goal.variables if votes[v.name] and _is_recursive(v)]
        subjects.sort(key=lambda subject: -votes[subject.name])
        is_structural = any(call.is_own and call.decreasing for call in self.schemes.calls)
        most = 0.8 if is_structural else 0.4
        for rank, subject in enumerate(subjects[:3]):
            head = f"induction {subject.name}{self.generalizing(subject.name)}"
            text = _by_constructors(self.goal, subject, head)
            yield from self.induct(head, text, most * 0.6**rank)

    def on_derivation(self, derivation: Derivation) -> Iterator[Candidate]:
        if not any(field.is_recursive for case in derivation.cases for field in case.fields):
            return
        goal, name = self.goal, derivation.name
        fixed = [index for index in derivation.indices if not index.is_variable]
        if not all(index.text for index in fixed) or (fixed and derivation.is_order):
            return
        names = goal.fresh_names(*(wish for _ in fixed for wish in ("e", "x")))
        equations, stand_ins = names[::2], names[1::2]
        claims = (
            f"{e} : {i.text} = {x}" for e, i, x in zip(equations, fixed, stand_ins, strict=True)
        )
        opening = f"generalize {', '.join(claims)} at {name}\n" if fixed else ""
        targets = [index.text for index in derivation.indices if index.is_variable]
        chance = 0.9 if derivation.is_own else 0.1 if derivation.is_order else 0.45
        chance *= 0.5 if fixed else 1.0
        if any(fact.name == name for fact in goal.induction_hypotheses):
            chance *= _SPLIT_AGAIN
        for clause, part in {"": 0.5, self.generalizing(*targets): 1.0}.items():
            head = f"{opening}induction {name}{clause}"
            text = _by_cases(goal.reserving(*names), head, derivation.cases, [*targets, name])
            yield from self.induct(head, text, chance * part)

    def by_inversion(self, derivation: Derivation) -> Iterator[Candidate]:
        if derivation.possible is None:
            return
        count = len(derivation.possible)
        is_narrowed = any(index.is_constructed for index in derivation.indices)
        chance = (1.0 if count < 2 else 0.7) if is_narrowed else 0.15
        text = _by_cases(self.goal, f"cases {derivation.name}", derivation.possible)
        yield Candidate(text, SOURCE, chance, _STEP, 1.2 * chance)

    def by_principles(self) -> Iterator[Candidate]:
        halved = {n for c in self.schemes.calls if c.kind == "well-founded" for n in c.varying}
        for subject, name, chance in _named_principles(self.goal, self.words):
            if cases := self.cases.get((name, "using")):
                is_inductive = any(field.is_recursive for case in cases for field in case.fields)
                clause = self.generalizing(subject.name) if is_inductive else ""
                head = f"induction {subject.name} using {name}{clause}"
                text = _by_cases(self.goal, head, cases, [subject.name])
                chance = max(chance, 0.3 * (subject.name in halved and subject.head == "Nat"))
                yield from self.induct(head, text, chance if is_inductive else chance / self.share)

    def by_case_lemma(self, lemma: OwnLemma) -> Iterator[Candidate]:
        if not (split := lemma.case_split):
            return
        fitting = [v.name for v in self.goal.variables if {v.head} == set(split.subjects)]
        pairs = [f"{a} {b}" for index, a in enumerate(fitting) for b in fitting[index + 1 :]]
        uses = (fitting if len(split.subjects) == 1 else pairs)[:4]
        is_covering = "|" not in split.pattern and "rfl" in split.pattern

        def steps(chosen: Sequence[str]) -> str:
            names = self.goal.fresh_names(*split.wishes * len(chosen))
            lines = (f"obtain {split.pattern} := {lemma.name} {{}}" for _ in chosen)
            count = len(split.wishes)
            return "\n".join(
                line.format(*names[index * count : (index + 1) * count], use)
                for index, (line, use) in enumerate(zip(lines, chosen, strict=True))
            )

        for use in uses:
            yield Candidate(steps([use]), SOURCE, 0.25 / len(uses) ** 0.5, _STEP)
        if is_covering and uses:
            yield Candidate(steps(uses), SOURCE, 0.6, _STEP, 1.2)


def candidates(goal: GoalView, schemes: Schemes, words: Vocabulary) -> Iterator[Candidate]:
    choice = _Choice(goal, schemes, words, {})
    chosen = [*choice.on_arguments()]
    for derivation in schemes.derivations:
        chosen += (*choice.on_derivation(derivation), *choice.by_inversion(derivation))
    for lemma in [lemma for lemma in words.lemmas if lemma.case_split][:4]:
        chosen += choice.by_case_lemma(lemma)
    is_guided = any(c.is_own for c in schemes.calls) or any(d.is_own for d in schemes.derivations)
    texts = {candidate.text for candidate in chosen}
    yield from chosen
    for candidate in _by_types(goal):
        if candidate.text not in texts:
            is_doubtful = is_guided and candidate.source == "induction"
            yield candidate.scaled(_UNGUIDED if is_doubtful else 1.0)


def by_principles(
    goal: GoalView, schemes: Schemes, words: Vocabulary, cases: Cases
) -> Iterator[Candidate]:
    """Apart from the others, as Lean takes a moment to derive a function's principle."""
    choice = _Choice(goal, schemes, words, cases)
    yield from choice.on_functions()
    yield from choice.by_principles()
