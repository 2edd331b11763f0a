"""The rules that need Mathlib read their goals rightly, whether or not Mathlib is at hand."""

from pathlib import Path

from tests.goals import goals_of
from tests.mathlib.examples import EXAMPLES

STAND_INS = Path(__file__).with_name("StandIns.lean")


async def test_each_rule_finds_its_goal(open_text):
    examples = "".join(f"example {statement} := sorry\n" for *_, statement in EXAMPLES)
    goals = await goals_of(await open_text(STAND_INS.read_text("utf-8") + examples))
    missed = []
    for (part, *_), posed in zip(EXAMPLES, goals, strict=True):
        missed += [part] * all(part not in text for text in await posed.offered())
    assert missed == []
