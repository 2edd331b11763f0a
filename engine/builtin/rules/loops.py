"""Brings a loop into the open, and proves that its invariants lead to the goal."""

from collections.abc import Callable, Iterator, Sequence

from proofgrove.engine.builtin.candidate import SURE, URGENT, Candidate
from proofgrove.engine.builtin.goal import GoalView
from proofgrove.engine.builtin.vocabulary import Vocabulary, listed
from proofgrove.engine.lean.testing import Conjecture
from proofgrove.engine.source.names import DOTTED_NAME

SOURCE, UNWRAPPING = "invariant", "loop"
_ARRAYS = ("← Array.forIn_toList", "← Array.foldl_toList")
_RANGES = (
    *("Std.Range.forIn_eq_forIn_range'", "Std.Range.size", "List.range_eq_range'"),
    *("Std.Legacy.Range.forIn_eq_forIn_range'", "Std.Legacy.Range.size"),
    *("Nat.sub_zero", "Nat.add_sub_cancel", "Nat.div_one"),
)
_FOLDS = (
    *("Id.run_pure", "Id.run_bind", "bind_pure", "pure_bind", "List.forIn_pure_yield_eq_foldl"),
    *("← apply_ite pure", "← apply_ite ForInStep.yield"),
)
_UNWRAPPING_LEMMAS = {
    lemma: lemma.removeprefix("← ").split()[0] for lemma in (*_ARRAYS, *_RANGES, *_FOLDS)
}
UNWRAPPING_NAMES = tuple(_UNWRAPPING_LEMMAS.values())
"""Lemmas that make a `for` loop a fold over a list, or at least a loop over one."""
_SORTED_LIST = ("List.pairwise_append", "List.pairwise_cons")
_SORTED_ARRAY = ("List.pairwise_iff_getElem", "Array.getElem_toList", "Array.length_toList")
_UNROLLING = {"foldl": ["List.foldl_cons"], "forIn": ["List.forIn_cons"]}


def unwrapping(wrappers: Sequence[str], exists: Callable[[str], bool]) -> Candidate:
    """Some of the lemmas have another name in each release."""
    lemmas = (lemma for lemma, name in _UNWRAPPING_LEMMAS.items() if exists(name))
    return Candidate(f"simp only{listed(wrappers, lemmas)}", UNWRAPPING, URGENT, 0.02, SURE)


def uses(name: str, loop: Conjecture, words: Vocabulary) -> Iterator[Candidate]:
    """It remains to show that the invariants hold at the start."""
    start = " ".join([name, *loop.initial])
    if "?_" not in loop.initial:
        stated = DOTTED_NAME.findall(loop.claim.rpartition("→")[0])
        names = listed(name for name in words.for_simp if name in stated)
        for tactic, chance in ((f"simp{names}", URGENT), (f"grind{names}", 1.0)):
            text = f"exact {start}{f' (by {tactic})' * loop.premises}"
            yield Candidate(text, SOURCE, chance, 0.05)
    yield Candidate(f"refine {start}{' ?_' * loop.premises}", SOURCE, 1.0, 0.01)


def _finish(words: Vocabulary, is_cut: bool = False) -> str:
    return f"grind{listed(words.for_grind, ['List.take_add_one'] * is_cut)}"


def steps(goal: GoalView, words: Vocabulary) -> Iterator[Candidate]:
    """Where the loop goes on, each invariant is shown by itself, which takes fewer case splits."""
    intros = "intros; " * bool(goal.shape.binders)
    if goal.induction_hypotheses and goal.shape.branches:
        return
    for ih in goal.induction_hypotheses:
        text = f"{intros}apply {ih.name} <;> {_finish(words)}"
        yield Candidate(text, SOURCE, URGENT, 0.1, 0, may_take=4)
        yield Candidate(f"{intros}apply {ih.name}", SOURCE, 0.9, 0.005, 1)
    if goal.induction_hypotheses and not goal.shape.binders:
        yield Candidate(_finish(words), SOURCE, 2, 0.1, 0, may_take=4)


def _assumptions(goal: GoalView, words: Vocabulary, loop: Conjecture) -> list[str]:
    """Restates that the input is sorted, in the terms in which the loop goes through its input."""
    folded = {each.full_name: each.name for each in words.of_kind("plain", "abbreviation")}
    lemmas = _SORTED_LIST if loop.kind == "list" else _SORTED_ARRAY
    if not (fact := next((each for each in goal.facts if each.core == "List.Pairwise"), None)):
        return []
    [name], wrapper = goal.fresh_names("sorted"), filter(None, [folded.get(fact.head)])
    return [f"have {name} := {fact.name}; simp only{listed(wrapper, lemmas)} at {name}"]


def proofs(goal: GoalView, words: Vocabulary, loop: Conjecture) -> Iterator[Candidate]:
    """A draft that breaks off leaves its case to the search."""
    x, ih = goal.fresh_names("x", "ih")
    finish, known = _finish(words, "take" in loop.claim), _assumptions(goal, words, loop)
    if loop.kind == "calls":
        for lines in ([], known) if known else ([],):
            text = "\n".join([*lines, f"fun_induction {loop.call} <;> {finish}"])
            yield Candidate(text, SOURCE, URGENT, 0.1, 0, may_take=4 * bool(lines))
        return
    left, passed, *state = loop.variables
    empty, more, advanced, unrolling = (
        ("nil", f"cons {x} {left}", f"{passed} ++ [{x}]", [])
        if loop.kind == "list"
        else ("zero", f"succ {left}", f"{passed} + 1", ["List.range'_succ"])
    )
    own = (each.name for each in words.definitions if each.name.endswith(loop.words[0]))
    unrolling += _UNROLLING.get(loop.words[0], own)
    opening = [f"induction {left} generalizing {' '.join([passed, *state])} with"]
    opening += [f"| {empty} => {finish}", f"| {more} {ih} =>"]
    step = [f"specialize {ih} ({advanced})", f"simp only{listed(unrolling)}"]
    by_cases = ["rintro rfl" if loop.kind == "list" else "intro", "intros", *known, "repeat' split"]
    by_cases.append(f"all_goals first | (apply {ih} <;> {finish}) | {finish}")
    for ending, seconds in (([finish], 1), (by_cases, 4)):
        text = "\n".join([*opening, *(f"  {line}" for line in (*step, *ending))])
        yield Candidate(text, SOURCE, URGENT, 0.12, 1.0, is_draft=True, may_take=seconds)
