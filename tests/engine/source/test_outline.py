from hypothesis import given
from hypothesis import strategies as st

from proofgrove.engine.model.answers import proof_in
from proofgrove.engine.source.outline import blank_comments, outline

PIECES = [
    "theorem ",
    "a",
    " := ",
    "by",
    "\n",
    "  ",
    "/-",
    "-/",
    "--",
    '"',
    "|",
    "(",
    "@[",
    "end",
    "```",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_can_be_read(text):
    assert len(blank_comments(text)) == len(text)
    for command in outline(text):
        assert text[command.start :].startswith(command.keyword)
        assert "\r" not in command.script
    assert "```" not in proof_in(text, "a")


def test_names_signatures_and_proofs():
    text = """\
namespace N
/- theorem hidden : False := by /- nested -/ sorry -/
@[simp, grind [x]]
private theorem one (h : let x := 1; x = 1 := by simp) :
    True := by
  skip -- why
  trivial
termination_by 0
theorem _root_.two : ∀ n, P n
  | 0 => rfl
end N
"""
    one, two = (command for command in outline(text.replace("\n", "\r\n")) if command.is_theorem)
    assert (one.full_name, one.script) == ("N.one", "skip\ntrivial")
    assert (two.full_name, two.script) == ("two", "intro\n| 0 => rfl")
