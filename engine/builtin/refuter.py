"""Looks for a proof of a goal's negation, by a counterexample where it can find one."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from proofgrove.engine.lean.results import Limits, State
from proofgrove.engine.lean.shape import Binder, Shape
from proofgrove.engine.lean.supervisor import RequestFailed
from proofgrove.engine.lean.worker import Worker
from proofgrove.engine.proof import gate

_SAMPLES = {
    "Nat": ("0", "1", "2", "3", "4", "5", "7", "10"),
    "Int": ("0", "1", "-1", "2", "-2", "3"),
    "Rat": ("0", "1", "-1", "2", "1 / 2"),
    "Real": ("0", "1", "-1", "2", "1 / 2"),
    "Bool": ("false", "true"),
    "Prop": ("False", "True"),
    "Sort": ("Nat",),
    "Fin": ("0", "1", "2"),
    "List": ("[]", "[0]", "[1]", "[0, 1]", "[1, 0]", "[0, 0]"),
    "Array": ("#[]", "#[0]", "#[1]", "#[0, 1]"),
    "Option": ("none", "some 0", "some 1"),
    "∀": ("fun _ => 0", "fun x => x", "fun x => x + 1", "fun x => 9 - x", "fun _ => False"),
    "": ("0", "1", "2"),
}
"""By the head of a variable's type. A type variable becomes `Nat`, so its elements are numbers."""
_ASSIGNMENTS = 48
_LIMITS = Limits(seconds=2)


@dataclass(frozen=True)
class Refutation:
    script: str
    """Proves the negation of the goal, with its hypotheses reverted."""
    counterexample: tuple[tuple[str, str], ...]

    def __str__(self) -> str:
        values = ", ".join(f"{name} = {value}" for name, value in self.counterexample)
        return f"the goal is false for {values}" if values else "the goal is false"


def _assignments(choices: Sequence[Sequence[str]], total: int) -> Iterator[tuple[str, ...]]:
    """Those in which the positions of the chosen samples add up to `total`."""
    if not choices:
        yield from [()] if total == 0 else []
        return
    for position, sample in enumerate(choices[0][: total + 1]):
        yield from ((sample, *more) for more in _assignments(choices[1:], total - position))


def _attempts(shape: Shape, can_compute: bool) -> Iterator[Refutation]:
    unfolded = ", ".join(d.name for d in shape.definitions if d.is_local)
    simp = f"{'norm_num' if can_compute else 'simp'} [{unfolded}]"
    settle = f"decide | ({simp}; done)"
    proof = f"by first | infer_instance | {settle}"
    locals_ = [h for h in shape.hypotheses if not h.value]
    binders: list[Binder] = [*locals_, *(shape.binders if shape.target.head == "∀" else ())]
    while binders and binders[-1].is_proof:
        binders.pop()
    data = [b for b in binders if not b.is_proof and b.kind != "instance"]
    if all(binder.head in _SAMPLES for binder in data):
        choices = [_SAMPLES[binder.head] for binder in data]
        simplest_first = (each for total in range(13) for each in _assignments(choices, total))
        for values in itertools.islice(simplest_first, _ASSIGNMENTS):
            chosen = dict(zip(map(id, data), values, strict=True))
            arguments = " ".join(f"({chosen.get(id(b), proof)})" for b in binders)
            named = tuple((b.name, chosen[id(b)]) for b in data if b.name and b.head != "Sort")
            yield Refutation(f"exact fun h => absurd (@h {arguments}) (by first | {settle})", named)
    yield from (Refutation(script, ()) for script in (simp, "omega", f"grind [{unfolded}]"))


async def refute(worker: Worker, state: State) -> Refutation | None:
    """Concerns the state's first goal."""
    try:
        negation = await worker.negate(state)
        [can_compute] = await worker.parses(state, ["norm_num"])
        attempts = list(_attempts(await worker.shape(state), can_compute))
    except RequestFailed:
        return None
    # A few at a time, so that the simplest counterexample wins and the search keeps its cores.
    for start in range(0, len(attempts), 4):
        batch = attempts[start : start + 4]
        results = worker.run(negation, [attempt.script for attempt in batch], _LIMITS)
        async with contextlib.aclosing(results):
            by_script = {result.candidate: result async for result in results}
        for attempt in batch:
            if await gate.is_outright_proof(worker, by_script[attempt.script]):
                return attempt
    return None
