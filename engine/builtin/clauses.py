"""A statement as rules of the form: for these variables and premises, this conclusion."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from proofgrove.engine.builtin.matching import Bindings
from proofgrove.engine.lean.formulas import Statement
from proofgrove.engine.lean.terms import Term

Origin = Literal["hypothesis", "own lemma", "library"]
CONNECTIVES = ("∀", "fun", "Exists", "And", "Or", "Not", "Iff", "Eq", "Ne")
_LINEAR = ("LE.le", "LT.lt", "GE.ge", "GT.gt", "HAdd.hAdd", "HSub.hSub", "Neg.neg")


def is_proposition(term: Term) -> bool:
    return term.type is not None and term.type.head == "Prop"


def is_linear(term: Term) -> bool:
    """Whether its outermost operation is one that linear arithmetic looks through."""
    match term:
        case Term("HMul.hMul", [left, right]):
            return bool(left.literal or right.literal)
        case Term("HDiv.hDiv" | "HMod.hMod", [_, divisor]):
            return bool(divisor.literal)
    return term.head in _LINEAR or not term.arguments


def conjuncts(formula: Term) -> list[Term]:
    """Those that `⟨_, _, _⟩` reaches."""
    match formula:
        case Term("And", [left, right]):
            return [left, *conjuncts(right)]
    return [formula]


def opened(formula: Term) -> tuple[Term, Term] | None:
    """The variable and the body of an `∃`."""
    match formula:
        case Term("Exists", [Term("fun", [_, body], bound=Term() as variable)]):
            return variable, body
    return None


@dataclass(frozen=True, slots=True)
class Parameter:
    term: Term
    """A variable, or the statement of a premise."""
    is_premise: bool
    is_explicit: bool = True


@dataclass(frozen=True, eq=False)
class Clause:
    name: str
    origin: Origin
    path: tuple[Parameter | str, ...]
    """What leads from the name to the conclusion: arguments, and projections such as `.mp`."""
    conclusion: Term
    stated_head: str = ""
    """That of the statement's conclusion before its predicates were unfolded."""

    @cached_property
    def premises(self) -> list[Term]:
        parameters = (step for step in self.path if isinstance(step, Parameter))
        return [each.term for each in parameters if each.is_premise and each.is_explicit]

    @cached_property
    def variables(self) -> list[Term]:
        return [s.term for s in self.path if isinstance(s, Parameter) and not s.is_premise]

    @cached_property
    def _subterms(self) -> list[Term]:
        parts = (self.conclusion, *self.premises)
        return list(dict.fromkeys(term for part in parts for term in part.subterms))

    @cached_property
    def needed(self) -> list[Term]:
        """The variables to choose values for. Lean infers types and instances."""
        shown = (v for v in self.variables if v in self._subterms)
        return [v for v in shown if v.type and v.type.head != "Sort"]

    @cached_property
    def triggers(self) -> list[Term]:
        """The subterms whose like in a goal suggests values, those with most variables first."""

        def count(term: Term) -> int:
            return sum(variable in term.subterms for variable in self.needed)

        atoms = (t for t in self._subterms if t.head not in CONNECTIVES and not is_linear(t))
        return sorted(filter(count, atoms), key=count, reverse=True)

    def applied(
        self, values: Bindings, cited: Mapping[Term, str], tactic: Mapping[Term, str]
    ) -> str:
        """A premise is `cited`, or proved by its `tactic`. The first that is neither ends it."""
        left = [premise for premise in self.premises if premise not in {**cited, **tactic}]
        path = list(
            itertools.takewhile(lambda s: isinstance(s, str) or s.term not in left, self.path)
        )
        given = (step.term for step in path if isinstance(step, Parameter) and step.term in cited)
        inferred = {term for premise in given for term in premise.subterms}
        text = self.name
        for step in path:
            if isinstance(step, str):
                text = f"({text}){step}" if " " in text else text + step
            elif step.is_premise:
                proof = cited.get(step.term) or f"(by {tactic.get(step.term)})"
                text += f" {proof}" * step.is_explicit
            elif (value := values.get(step.term)) is None or step.term not in self.needed:
                text += " _" * step.is_explicit
            elif step.is_explicit:
                text += " _" if step.term in inferred and not value.name else f" {value}"
            elif step.term not in inferred:
                text += f" ({step.term.name} := {value:bare})"
        return text


def clauses_of(statement: Statement, origin: Origin) -> Iterator[Clause]:
    def below(formula: Term, path: tuple[Parameter | str, ...]) -> Iterator[Clause]:
        match formula:
            case Term("∀", [domain, body], bound=Term() as variable):
                is_premise = is_proposition(domain)
                term = domain if is_premise else variable
                yield from below(body, (*path, Parameter(term, is_premise, formula.is_explicit)))
            case Term("And", [left, right]) if formula.find("∀", "Exists", "Iff"):
                yield from below(left, (*path, ".1"))
                yield from below(right, (*path, ".2"))
            case Term("Iff", [left, right]):
                yield Clause(statement.name, origin, path, formula)
                yield from below(right, (*path, ".mp", Parameter(left, is_premise=True)))
            case _:
                yield Clause(statement.name, origin, path, formula, stated.head)

    stated = statement.type
    while stated.head == "∀" and stated.arguments:
        stated = stated.arguments[1]
    return below(statement.unfolded, ())
