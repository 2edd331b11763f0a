"""Arithmetic as Lean prints it, to and from SymPy. Any other term stands as a variable."""

import ast
import contextlib
import operator
import re

import sympy

_LONGEST = 400
_HIGHEST_POWER = 12
_GROUP = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
_NAME = r"[^\W\d][\w.']*"
_ATOM = re.compile(rf"[↑√]+(?:[\w.']+|{_GROUP})|{_NAME}(?: (?:↑?[\w.']+|{_GROUP}))*")
_RELATION = re.compile(r" ([=≤<≥>]) ")
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


def _value(node: ast.expr, atoms: list[str]) -> sympy.Expr:
    match node:
        case ast.Constant(int() | float() as number):
            return sympy.Rational(str(number))
        case ast.Name(name):
            return sympy.Symbol(atoms[int(name[1:])])
        case ast.UnaryOp(ast.USub(), operand):
            return -_value(operand, atoms)
        case ast.BinOp(base, ast.Pow(), ast.Constant(int(power))) if power <= _HIGHEST_POWER:
            return _value(base, atoms) ** power
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_value(left, atoms), _value(right, atoms))
    raise SyntaxError


def read(text: str) -> sympy.Expr | None:
    """None for text that is not built from `+ - * /` and small powers."""
    atoms: list[str] = []

    def stand_in(atom: re.Match[str]) -> str:
        atoms.append(atom[0])
        return f"x{len(atoms) - 1}"

    if len(text) <= _LONGEST:
        with contextlib.suppress(SyntaxError, ValueError):
            tree = ast.parse(_ATOM.sub(stand_in, text).replace("^", "**"), mode="eval")
            value = _value(tree.body, atoms)
            return None if value.has(sympy.zoo, sympy.nan) else value
    return None


def excess(relation: str) -> tuple[str, sympy.Expr] | None:
    """A relation as `=` or `≤`, and the term that it says is zero, or is not below zero."""
    match _RELATION.split(relation):
        case [left, sign, right]:
            low, high = map(read, (right, left) if sign in "=≥>" else (left, right))
            if low is not None and high is not None:
                return "=" if sign == "=" else "≤", high - low
    return None


def write(term: sympy.Expr) -> str:
    return re.sub(r"\*\*|[*/]", lambda sign: f" {sign[0].replace('**', '^')} ", str(term))
