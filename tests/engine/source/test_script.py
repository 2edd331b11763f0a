import pytest

from proofgrove.engine.proof.shortening import shorter_versions
from proofgrove.engine.proof.tidy import wrap
from proofgrove.engine.source.script import Tactic, followed_by, render
from tests.support import EASY

SPLIT = "cases n with\n| zero => ?_\n| succ n => ?_"


def steps(*texts):
    return tuple(map(Tactic, texts))


@pytest.fixture
async def parse(open_text):
    document = await open_text(EASY)
    [hole] = await document.holes()
    return lambda text: document.worker.script_of(hole.state, text)


def test_arms_are_filled_and_lines_wrapped():
    simp = f"simp [{', '.join(['a_long_name'] * 9)}]"
    lines = wrap(render(followed_by(SPLIT, [steps("rfl"), steps("skip", simp)])), 2).split("\n")
    assert lines[:4] == ["cases n with", "| zero => rfl", "| succ n =>", "  skip"]
    assert max(map(len, lines)) <= 98
    assert lines[-1] == "    a_long_name, a_long_name, a_long_name]"


async def test_a_script_is_rendered_as_it_was_parsed(parse):
    for text in (
        "intro h\nconstructor\n· rfl\n· constructor\n  · simp\n  · omega",
        "-- the plan\nhave h : 1 = 1 := by\n  skip\n  rfl\nexact ⟨by omega, h⟩",
        "induction n with\n| zero => rfl\n| succ n ih =>\n  skip\n  cases n with\n  | _ => simp",
        "solve\n| omega\n| skip\n  simp",
        "· rfl\n· first | rfl | simp",
        "simp [a,\n  b]\ncalc a = b := by rfl\n  _ = c := by simp",
    ):
        assert render(await parse(text)) == text


async def test_steps_are_found_by_leans_parser_and_not_by_layout(parse):
    assert await parse("intro a; intro b") == steps("intro a", "intro b")
    assert await parse("exact let x := 1; x") == steps("exact let x := 1; x")
    closed = followed_by(SPLIT, [steps("rfl"), steps("omega")])
    assert await parse(f"{SPLIT}\n· rfl\n· omega") == closed


async def test_each_shorter_version_differs_in_one_place(parse):
    script = await parse("intro h\ncases n with\n| zero => rfl\n| succ n => skip; simp [a]")
    split = "cases n with\n| zero => rfl\n| succ n =>"
    assert set(map(render, shorter_versions(script))) == {
        "intro h\nrfl",
        "intro h\nskip\nsimp [a]",
        f"{split}\n  skip\n  simp [a]",
        f"intro h\n{split} simp [a]",
        f"intro h\n{split}\n  skip\n  simp",
    }
