from proofgrove.engine.proof.user_tactic import try_tactic
from proofgrove.engine.session.writer import write_fills
from tests.support import CASES

UPPER, LOWER = (CASES / "file_moved_during_search.lean").read_text().strip().split("\n\n")


async def fills_of(document, *scripts):
    fills = []
    async for hole in document.walk():
        fills.append((await try_tactic(document.worker, hole, scripts[len(fills)], 30)).fill)
        document.source = fills[-1].filled
    return fills


async def test_fills_follow_theorems_that_were_swapped_meanwhile(open_text):
    document = await open_text(f"{UPPER}\n\n{LOWER}\n")
    fills = await fills_of(document, "omega", "simp")
    document.path.write_text(f"-- new\n{LOWER}\n\n{UPPER}\n")
    assert not (await write_fills(document, fills)).refused
    lower, upper = LOWER.replace("sorry", "simp"), UPPER.replace("sorry", "omega")
    assert document.path.read_text() == f"-- new\n{lower}\n\n{upper}\n"


async def test_a_fill_for_a_changed_goal_is_refused(open_text):
    document = await open_text(UPPER)
    [fill] = await fills_of(document, "omega")
    document.path.write_text(edited := UPPER.replace("n + 4", "n + 5"))
    assert "gone" in (await write_fills(document, [fill])).refused[fill]
    assert document.path.read_text() == edited


async def test_a_fill_is_refused_if_its_lemma_lost_its_proof(open_text):
    document = await open_text("theorem a : 1 ≤ 2 := by omega\ntheorem b : 1 ≤ 2 := sorry\n")
    [fill] = await fills_of(document, "exact a")
    document.path.write_text(document.path.read_text().replace("omega", "sorry"))
    assert "unproved a" in (await write_fills(document, [fill])).refused[fill]


async def test_only_the_fill_that_breaks_the_file_is_held_back(open_text):
    document = await open_text("""
        theorem t : True := sorry
        /-- info: 't' depends on axioms: [sorryAx] -/
        #guard_msgs in #print axioms t
        theorem u : True := sorry
    """)
    first, second = await fills_of(document, "trivial", "trivial")
    written = await write_fills(document, [first, second])
    assert (list(written.refused), list(written.fills)) == ([first], [second])
    assert document.path.read_text().endswith("theorem u : True := by trivial\n")
