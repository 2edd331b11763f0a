import random

from proofgrove.engine.builtin.rules.polynomials import excess, write
from tests.goals import goals_of


async def test_a_polynomial_is_written_as_one_that_lean_finds_equal(open_text):
    source = random.Random(0)
    atoms = ["x", "y₁", "(n : Rat)", "f (x + 2) y₁", "max x 1", "0.5"]

    def factor():
        return f"({source.choice(atoms)} ^ {source.randint(1, 2)} - {source.randint(-9, 9)} / 4)"

    binders = "(x y₁ : Rat) (n : Nat) (f : Rat → Rat → Rat)"
    terms = [f"x * {factor()} * {factor()}" for _ in range(4)]
    text = "\n".join(f"example {binders} : {term} = 0 := sorry" for term in terms)
    for posed in await goals_of(await open_text(text)):
        read = write(excess(posed.goal.target, "=").expand())
        [claim] = await posed.spell(f"have : {posed.goal.target.arguments[0]} = {read} := by grind")
        assert (await posed.run(claim)).fault is None, claim


async def test_what_is_no_polynomial_is_not_read(open_text):
    terms = ["x ^ 1000", "1 / 0", "x % 2"]
    document = await open_text("\n".join(f"example (x : Int) : {t} = x := sorry" for t in terms))
    assert [excess(posed.goal.target, "=") for posed in await goals_of(document)] == [None] * 3


async def test_a_system_is_split_into_its_solutions(open_text):
    text = "example (x y : Rat) (h : x + y = 5) (k : x * y = 6) : x < 4 := sorry"
    [posed] = await goals_of(await open_text(text))
    split = "obtain hf | hf : x = 3 ∨ x = 2 := by grind"
    assert split in await posed.offered()
    assert (await posed.run(f"{split}\nall_goals grind")).closes


async def test_a_quadratic_gets_its_exact_square(open_text):
    text = "example (a b : Int) : 6 * a * b ≤ a ^ 2 + 9 * b ^ 2 := sorry"
    [posed] = await goals_of(await open_text(text))
    assert "nlinarith [sq_nonneg (a - 3 * b)]" in await posed.offered()
