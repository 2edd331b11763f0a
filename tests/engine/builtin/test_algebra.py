import random

import pytest
import sympy

from proofgrove.engine.builtin.goal import Goal
from proofgrove.engine.builtin.rules import terms
from proofgrove.engine.builtin.rules.algebra import algebraic_ideas
from proofgrove.engine.lean.results import Limits


def test_terms_survive_being_written_and_read():
    chance = random.Random(0)
    atoms = [*map(sympy.Symbol, ["x", "y₁", "↑n", "√(x + 1)", "f (x + 2) y"])]
    for _ in range(100):
        factors = (
            chance.choice(atoms) ** chance.randint(1, 3) - sympy.Rational(chance.randint(-9, 9), 4)
            for _ in range(2)
        )
        term = sympy.expand(sympy.prod(factors))
        assert terms.read(terms.write(term)) == term


@pytest.mark.parametrize(
    "text", ["__import__('os')", "x ^ 1000", "1 / 0", "∑ i ∈ s, i", "x % 2", ""]
)
def test_other_text_is_not_read(text):
    assert terms.read(text) is None


async def ideas_for(open_text, statement):
    document = await open_text(f"example {statement} := sorry")
    [hole] = await document.holes()
    goal = Goal(hole.goals[0], await document.worker.shape(hole.state))
    return document.worker, hole.state, [idea.text for idea in algebraic_ideas(goal)]


async def test_a_system_is_split_into_its_solutions(open_text):
    system = "(x y : Rat) (h : x + y = 5) (k : x * y = 6) : x < 4"
    worker, state, ideas = await ideas_for(open_text, system)
    split = "obtain hf | hf : x = 3 ∨ x = 2 := by grind"
    assert split in ideas
    assert (await worker.run_one(state, f"{split}\nall_goals grind", Limits(60))).closes


async def test_a_quadratic_gets_its_exact_square(open_text):
    *_, ideas = await ideas_for(open_text, "(a b : Int) : 6 * a * b ≤ a ^ 2 + 9 * b ^ 2")
    assert "nlinarith [sq_nonneg (a - 3 * b)]" in ideas
