"""Steps that computer algebra finds: factors of equations, and squares behind inequalities.

Lean proves each claim afresh, so a wrong reading of the goal costs only time.
"""

import functools
import itertools
import math
import operator
from collections.abc import Iterator

import sympy

from proofgrove.engine.builtin.candidate import Candidate
from proofgrove.engine.builtin.clauses import conjuncts, opened
from proofgrove.engine.builtin.goal import GoalView
from proofgrove.engine.builtin.rules.polynomials import excess, write
from proofgrove.engine.builtin.rules.witnesses import SOURCE as POOLED
from proofgrove.engine.lean.terms import Term

_MOST_VARIABLES = 5
_HIGHEST_DEGREE = 8
_MOST_SOLUTIONS = 16
"""Bounds the product of the equations' degrees, on which the time of an elimination depends."""
_MOST_SQUARES = 9


def _degree(term: sympy.Expr) -> int:
    """An upper bound that needs no expansion."""
    if term.is_Pow:
        return _degree(term.base) * abs(int(term.exp))
    degrees = [*map(_degree, term.args), int(term.is_Symbol)]
    return sum(degrees) if term.is_Mul else max(degrees)


def _polynomial(relation: Term, sign: str) -> sympy.Poly | None:
    """The relation's numerator, if it is small enough to work with."""
    term = excess(relation, sign)
    if term is None or not 0 < len(term.free_symbols) <= _MOST_VARIABLES:
        return None
    if _degree(term) > _HIGHEST_DEGREE:
        return None
    numerator = sympy.expand(sympy.numer(sympy.together(term)))
    return sympy.Poly(numerator, domain="QQ") if numerator.free_symbols else None


@functools.lru_cache(maxsize=256)
def _consequences(equations: tuple[sympy.Poly, ...]) -> list[sympy.Expr]:
    """The equations themselves, and for each variable what is left when the others are gone."""
    found = [equation.as_expr() for equation in equations]
    variables = sorted({v for equation in equations for v in equation.gens}, key=str)
    solutions = math.prod(equation.total_degree() for equation in equations)
    if len(found) > 1 and len(variables) <= _MOST_VARIABLES and solutions <= _MOST_SOLUTIONS:
        basis = sympy.groebner(found, *variables, order="grevlex", domain="QQ")
        found += basis.exprs
        for last in variables if basis.is_zero_dimensional else ():
            order = sorted(variables, key=lambda variable: variable == last)
            basis = sympy.groebner(basis.exprs, *order, order="grevlex", domain="QQ")
            found.append(basis.fglm("lex").exprs[-1])
    return [term for term in dict.fromkeys(found) if term.free_symbols]


def _vanishing(factor: sympy.Expr) -> str:
    constant, rest = factor.as_coeff_Add()
    return f"{write(rest)} = {write(-constant)}"


def _factors(goal: GoalView) -> Iterator[Candidate]:
    equations = tuple(filter(None, (_polynomial(fact.type, "=") for fact in goal.facts)))
    [name] = goal.fresh_names("hf")
    known = {equation.monic() for equation in equations}
    for consequence in _consequences(equations):
        factors = [factor for factor, _ in sympy.factor_list(consequence)[1]]
        if len(factors) == 1 and sympy.total_degree(factors[0]) == sympy.total_degree(consequence):
            continue
        if len(factors) > 1 and any(sympy.Poly(f, domain="QQ").monic() in known for f in factors):
            continue
        cases = " ∨ ".join(map(_vanishing, factors))
        claim = f"obtain {' | '.join([name] * len(factors))} : {cases} := by"
        chance = 0.6 if len(consequence.free_symbols) == 1 else 0.3
        yield Candidate(f"{claim} grind", "algebra", chance, 0.1, 0.8)
        product = " * ".join(f"({write(factor)})" for factor in factors)
        proof = f"have : {product} = 0 := by grind\n  simp only [mul_eq_zero] at this\n  grind"
        yield Candidate(f"{claim}\n  {proof}", "algebra", chance / 2, 0.1, 0.8)
        for factor in factors:
            if squares := _squares(sympy.Poly(factor, domain="QQ")):
                yield Candidate(f"nlinarith [{squares}]", "algebra", 0.05, 0.2)


def _completed(quadratic: sympy.Poly) -> Iterator[sympy.Expr]:
    """Completes the square in each variable in turn."""
    rest = quadratic.as_expr()
    for variable in quadratic.gens:
        if lead := rest.coeff(variable, 2):
            root = sympy.expand(variable + rest.coeff(variable, 1) / (2 * lead))
            rest = sympy.expand(rest - lead * root**2)
            yield root


def _binomials(polynomial: sympy.Poly) -> Iterator[sympy.Expr]:
    """`u ± v` wherever `u²` and `v²` occur with `u v`, all times one monomial."""
    coefficients = dict(polynomial.terms())
    positive = [powers for powers, coefficient in coefficients.items() if coefficient > 0]
    for first, second in itertools.combinations(positive, 2):
        middle = tuple((a + b) / 2 for a, b in zip(first, second, strict=True))
        if middle in coefficients:
            gaps = list(zip(polynomial.gens, map(operator.sub, first, second), strict=True))
            u, v = (sympy.prod(x ** max(s * n // 2, 0) for x, n in gaps) for s in (1, -1))
            ratio = sympy.sqrt(coefficients[second] / coefficients[first])
            yield u + sympy.sign(coefficients[middle]) * (ratio if ratio.is_Rational else 1) * v


def _squares(polynomial: sympy.Poly) -> str:
    if polynomial.total_degree() == 2:
        roots = [*_completed(polynomial)]
    else:
        repeated = (factor for factor, power in polynomial.factor_list()[1] if power > 1)
        roots = [*(factor.as_expr() for factor in repeated), *_binomials(polynomial)]
    sums = [root for root in dict.fromkeys(roots) if root.is_Add][:_MOST_SQUARES]
    return ", ".join(f"sq_nonneg ({write(root)})" for root in sums)


def _inequalities(goal: GoalView) -> Iterator[Candidate]:
    claim = _polynomial(goal.target, "≤")
    known = (_polynomial(fact.type, sign) for fact in goal.facts for sign in "=≤")
    hints = [_squares(polynomial) for polynomial in filter(None, (claim, *known))]
    for squares in filter(None, dict.fromkeys([*hints, ", ".join(filter(None, hints))])):
        yield Candidate(f"nlinarith [{squares}]", "algebra", 0.5 if claim else 0.2, 0.15)
    if claim and len(claim.factor_list()[1]) > 1:
        term = write(sympy.factor(claim.as_expr()))
        yield Candidate(f"suffices 0 ≤ {term} by linarith", "algebra", 0.2, 0.05, 0.5)


def solved_witnesses(target: Term) -> Iterator[Candidate]:
    """For an `∃` with an equation that is linear in its variable, and has a polynomial solution."""
    if not (found := opened(target)):
        return
    unknown = sympy.Symbol(found[0].name)
    for polynomial in filter(None, (_polynomial(part, "=") for part in conjuncts(found[1]))):
        if unknown in polynomial.gens and polynomial.degree(unknown) == 1:
            rest, slope = (polynomial.as_expr().coeff(unknown, n) for n in (0, 1))
            value = sympy.cancel(-rest / slope)
            if sympy.denom(sympy.together(value)) == 1:
                yield Candidate(f"exact ⟨{write(value)}, by grind⟩", POOLED, 0.9, 0.03, 0)
                yield Candidate(f"refine ⟨{write(value)}, ?_⟩", POOLED, 0.3, 0.005, 0.9)


def algebra_candidates(goal: GoalView) -> list[Candidate]:
    return [*_factors(goal), *_inequalities(goal)]
