"""Arithmetic to and from SymPy. Any other term stands as a variable."""

import functools
import operator
import re

import sympy

from proofgrove.engine.lean.terms import Term

_LARGEST = 150
_RELATIONS = {"=": ("Eq",), "≤": ("LE.le", "LT.lt", "GE.ge", "GT.gt")}
_HIGHEST_POWER = 12
_OPERATORS = {
    "HAdd.hAdd": operator.add,
    "HSub.hSub": operator.sub,
    "HMul.hMul": operator.mul,
    "HDiv.hDiv": operator.truediv,
}
_BEYOND_ALGEBRA = ("HPow.hPow", "HMod.hMod", "Inv.inv", "abs", "ite", "Finset.sum", "Finset.prod")


@functools.lru_cache(maxsize=256)
def _value(term: Term) -> sympy.Expr:
    match term:
        case Term("Neg.neg", [operand]):
            return -_value(operand)
        case Term("HPow.hPow", [base, Term(value=int(power))]) if power <= _HIGHEST_POWER:
            return _value(base) ** power
        case Term(head, [left, right]) if head in _OPERATORS:
            return _OPERATORS[head](_value(left), _value(right))
    if term.literal:
        return sympy.Rational(term.literal)
    return sympy.nan if term.head in _BEYOND_ALGEBRA else sympy.Symbol(f"{term:operand}")


def excess(relation: Term, sign: str) -> sympy.Expr | None:
    """The term that the relation says is zero (`=`), or is not below zero (`≤`)."""
    if relation.head not in _RELATIONS[sign] or not 1 < len(relation.subterms) <= _LARGEST:
        return None
    left, right = map(_value, relation.arguments)
    value = right - left if relation.head in ("LE.le", "LT.lt") else left - right
    return None if value.has(sympy.zoo, sympy.nan) else value


def write(term: sympy.Expr) -> str:
    return re.sub(r"\*\*|[*/]", lambda sign: f" {sign[0].replace('**', '^')} ", str(term))
