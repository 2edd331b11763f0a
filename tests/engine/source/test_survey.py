import pytest

from proofgrove.engine.source.survey import sorry_words
from proofgrove.engine.source.text import Source


def is_opened(text, *others):
    return bool(sorry_words(map(Source, [text, *others])).search(text))


@pytest.mark.parametrize(
    "proof", ["sorry", "by admit", "by\n  stop\n  rfl", "sorryAx _ false", "by apply?"]
)
def test_leans_own_words_open_a_file(proof):
    assert is_opened(f"theorem t : True := {proof}")


@pytest.mark.parametrize(
    "definitions",
    [
        ['macro "todo" : tactic => `(tactic| sorry)'],
        ['namespace N\n  scoped macro (name := t) "todo " : tactic =>\r\n\r\n    `(tactic| admit)'],
        ['macro ("fixme" <|> "todo") : tactic => `(tactic| sorry)'],
        ['notation:max "todo" => sorry'],
        ['elab "todo" : tactic => do\n  admitGoal (← getMainGoal)'],
        ['syntax "todo" : tactic', "macro_rules\n| `(tactic| todo) => `(tactic| sorry)"],
        ['syntax (name := t) "todo" : term\n@[term_elab t] def e : TermElab := fun _ => mkSorry'],
        ['macro "todo" : tactic => `(tactic| (exact ⁇))', 'notation "⁇" => sorry'],
    ],
)
def test_so_does_a_keyword_that_stands_for_one(definitions):
    assert is_opened("theorem t : True := by todo", *definitions)
    assert not is_opened("theorem t : True := by trivial", *definitions)


def test_other_keywords_and_names_do_not():
    library = (
        'macro "easy" : tactic => `(tactic| rfl) -- sorry\n\nexample : False := sorry\n'
        'syntax "hard" : tactic\n-- macro "trivial" : tactic => `(tactic| sorry)'
    )
    assert not is_opened("example : r.stop = nonstop := by easy; hard; trivial", library)
