"""Brings a loop into the open, and proves that its invariants lead to the goal."""

from collections.abc import Callable, Iterator, Sequence

from proofgrove.engine.builtin.candidate import SURE, URGENT, Candidate
from proofgrove.engine.builtin.goal import GoalView
from proofgrove.engine.builtin.vocabulary import Vocabulary, listed
from proofgrove.engine.lean.testing import Conjecture
from proofgrove.engine.source.names import DOTTED_NAME

SOURCE = "invariant"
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
_UNWRAPPING = {
    lemma: lemma.removeprefix("← ").split()[0] for lemma in (*_ARRAYS, *_RANGES, *_FOLDS)
}
UNWRAPPING_NAMES = tuple(_UNWRAPPING.values())
"""Lemmas that make a `for` loop a fold over a list, or at least a loop over one."""
_UNROLLING = {"foldl": ["List.foldl_cons"], "forIn": ["List.forIn_cons"]}


def unwrapping(wrappers: Sequence[str], exists: Callable[[str], bool]) -> Candidate:
    """Some of the lemmas have another name in each release."""
    lemmas = (lemma for lemma, name in _UNWRAPPING.items() if exists(name))
    return Candidate(f"simp only{listed(wrappers, lemmas)}", SOURCE, URGENT, 0.02, SURE)


def is_unwrapped(step: str) -> bool:
    return all(lemma in step for lemma in _ARRAYS)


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


def steps(goal: GoalView, words: Vocabulary) -> Iterator[Candidate]:
    """Where the loop goes on, each invariant is shown by itself, which takes fewer case splits."""
    intros = "intros; " * bool(goal.shape.binders)
    for ih in goal.induction_hypotheses:
        text = f"{intros}apply {ih.name} <;> grind{listed(words.for_grind)}"
        yield Candidate(text, SOURCE, URGENT, 0.1, 0, may_take=4)


def proofs(loop: Conjecture, words: Vocabulary, x: str, ih: str) -> Iterator[Candidate]:
    """`x` and `ih` are unused names. A draft that breaks off leaves its case to the search."""
    finish = f"grind{listed(words.for_grind, ['List.take_add_one'] * ('take' in loop.claim))}"
    if loop.kind == "calls":
        yield Candidate(f"fun_induction {loop.call} <;> {finish}", SOURCE, URGENT, 0.1, 0)
        return
    left, passed, *state = loop.variables
    empty, more, advanced, unrolling = (
        ("nil", f"cons {x} {left}", f"{passed} ++ [{x}]", [])
        if loop.kind == "list"
        else ("zero", f"succ {left}", f"{passed} + 1", ["List.range'_succ"])
    )
    unrolling += _UNROLLING.get(loop.words[0], ())
    step = [f"specialize {ih} ({advanced})", *[f"simp only{listed(unrolling)}"] * bool(unrolling)]
    lines = [f"induction {left} generalizing {' '.join([passed, *state])} with"]
    lines += [f"| {empty} => first | {finish} | simp_all", f"| {more} {ih} =>"]
    lines += [f"  {line}" for line in (*step, finish)]
    yield Candidate("\n".join(lines), SOURCE, URGENT, 0.15, 1.0, is_draft=True, may_take=4)
