import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofgrove.engine.source.layout import Spot, hang, layouts, term_layouts, unhang
from proofgrove.engine.source.text import Source

texts = st.text(alphabet="ab 𝔸\u2028\x0c\r\n")
modes = st.sampled_from(["tactic", "term", "grind"])
scripts = st.lists(st.from_regex(r" {0,4}[a-z·][a-z ]{0,60}", fullmatch=True), min_size=1).map(
    "\n".join
)


@given(texts, st.data())
def test_places_and_offsets_are_inverse(text, data):
    offset = data.draw(st.integers(0, len(text)))
    place = Source(text).place(offset)
    assert place.line == text.count("\n", 0, offset) + 1
    assert Source(text).offset(place) == offset


@given(scripts, st.integers(0, 40))
def test_unhang_undoes_hang(script, column):
    assert unhang(hang(script, column), column) == script


def spot_in(text, mode, owner_line=1):
    source, start = Source(text), text.index("sorry")
    return Spot(source, source.place(start), source.place(start + 5), mode, owner_line)


@given(texts, st.sampled_from(["", " := ", " by "]), texts, scripts, modes)
def test_only_the_token_changes_and_blanks_before_a_new_line(before, lead, after, script, mode):
    spot = spot_in(f"{before}{lead}sorry{after}", mode)
    for edit in layouts(spot, script):
        kept = (before + lead).rstrip(" ") if edit.text[0] in "\r\n" else before + lead
        assert spot.source.apply(edit).text == kept + edit.text + after
        assert "".join(script.split()) in "".join(edit.text.split())


def test_a_long_term_fill_goes_below_its_by():
    first, *_ = layouts(spot_in("x\r\n  have h : p := sorry", "term", 2), "intro a\nomega")
    assert first.text == "by\r\n    intro a\r\n    omega"


@pytest.mark.parametrize(
    ("script", "terms"),
    [("exact f a", ["f a", "(f a)"]), ("rfl", ["rfl", "(rfl)"]), ("exact a\nexact b", [])],
)
def test_only_a_lone_exact_is_a_term(script, terms):
    assert [edit.text for edit in term_layouts(spot_in("id sorry", "term"), script)] == terms
    assert not term_layouts(spot_in("by sorry", "tactic"), script)
