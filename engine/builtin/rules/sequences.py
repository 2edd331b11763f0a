"""Restates what a goal says of lists, arrays and strings in terms of indices and counts.

`grind` reasons well about those, and Lean's default lemmas do not lead to them.
"""

from collections.abc import Iterator

from proofgrove.engine.builtin.candidate import Candidate
from proofgrove.engine.builtin.goal import GoalView
from proofgrove.engine.builtin.rules.definitions import SOURCE
from proofgrove.engine.builtin.vocabulary import Vocabulary, listed

_STRINGS = ("← String.length_toList",)
_MEMBERS = {"List": "List.mem_iff_getElem", "Array": "Array.mem_iff_getElem"}
_RESTATEMENTS = {
    "Array.all": ("Array.all_iff_forall",),
    "Array.any": ("Array.any_iff_exists",),
    "Array.find?": ("Array.find?_eq_some_iff_getElem", _MEMBERS["Array"]),
    "Array.findIdx?": ("Array.findIdx?_eq_some_iff_getElem", _MEMBERS["Array"]),
    "Array.foldl": ("← Array.foldl_toList",),
    "List.find?": ("List.find?_eq_some_iff_getElem", _MEMBERS["List"]),
    "List.findIdx?": ("List.findIdx?_eq_some_iff_getElem", _MEMBERS["List"]),
    "List.isPerm": ("List.isPerm_iff", "List.perm_iff_count"),
    "List.Perm": ("List.perm_iff_count",),
    "List.Pairwise": ("List.pairwise_iff_getElem",),
    "String.data": ("show String.data = String.toList from rfl", *_STRINGS),
    "String.mk": ("show String.mk = String.ofList from rfl", *_STRINGS),
    "String.ofList": _STRINGS,
    "String.toList": _STRINGS,
}
_ARRAY_FOLDS = ("Array.foldl", "Array.foldr", "Array.sum", "Array.count", "Array.countP")
"""An induction on the array's list unrolls these."""
_INDEXING = ("GetElem.getElem", "GetElem?.getElem!", "GetElem?.getElem?")


def _restatements(goal: GoalView) -> Iterator[str]:
    for term in goal.whole.subterms:
        yield from _RESTATEMENTS.get(term.head, ())
    if goal.whole.find(*_INDEXING):
        kinds = (whole.type.head for whole, _ in goal.whole.pairs("Membership.mem") if whole.type)
        yield from (_MEMBERS[kind] for kind in kinds if kind in _MEMBERS)


def candidates(goal: GoalView, words: Vocabulary) -> Iterator[Candidate]:
    if lemmas := list(_restatements(goal)):
        restating = f"simp_all{listed(words.for_simp, lemmas)}"
        yield Candidate(f"{restating} <;> grind{listed(words.for_grind)}", SOURCE, 0.4, 0.15, 0)
        yield Candidate(restating, SOURCE, 0.15, 0.03, 0.4)
    chance = 0.4 if goal.whole.find(*_ARRAY_FOLDS) else 0.05
    for array in [v.name for v in goal.used_variables if v.head == "Array" and not v.value][:2]:
        text = f"obtain ⟨{goal.fresh_names('l')[0]}⟩ := {array}; simp_all{listed(words.for_simp)}"
        yield Candidate(text, SOURCE, chance, 0.03, 2 * chance)
    # A function that panics is a thin wrapper, of which few lemmas speak.
    if wrappers := [each.name for each in goal.shape.definitions if each.name.endswith("!")]:
        yield Candidate(f"grind{listed(words.for_grind, wrappers)}", SOURCE, 0.5, 0.15, 0)
