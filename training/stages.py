"""Runs one stage or all of them, passing over those that are finished."""

import contextlib
import time
from collections.abc import Awaitable, Callable, Sequence

from tensorboard.summary import Writer

from proofgrove.engine.errors import ProofgroveError
from proofgrove.training.annotate import annotate
from proofgrove.training.context import NothingToLearn, TrainingContext
from proofgrove.training.evaluate import evaluate
from proofgrove.training.extract import extract
from proofgrove.training.folder import Figures, Folder
from proofgrove.training.grpo import grpo
from proofgrove.training.iterate import iterate
from proofgrove.training.supervised import pretrain, sft

_WORK: dict[str, Callable[[TrainingContext], Awaitable[Figures]]] = {
    work.__name__: work for work in (extract, pretrain, annotate, sft, iterate, grpo, evaluate)
}
_TRAINING = ("pretrain", "sft", "iterate", "grpo")


def _left_to_do(run: TrainingContext, wanted: Sequence[str]) -> list[str]:
    """`evaluate` is never finished, as there may be a new model to score."""
    folder, stages = run.folder, []
    for stage in wanted:
        if folder.is_finished(stage) and stage != "evaluate":
            run.host.notice(f"{stage}: finished earlier.")
        elif not (later := folder.overtaken_by(stage)):
            stages.append(stage)
        elif len(wanted) > 1:
            run.host.notice(f"{stage}: skipped, as {later} has begun without it.")
        else:
            raise ProofgroveError(
                f"{later} has begun in {folder.root} without {stage}.",
                f"Move away the folders of {later} and later stages, or choose another --out.",
            )
    if stages and stages[0] != "extract" and not folder.is_finished("extract"):
        raise ProofgroveError(
            f"{folder.root} holds no data.", f"Run `proofgrove train extract --out {folder.root}`."
        )
    return stages


def _log(folder: Folder, stage: str, figures: Figures) -> None:
    with contextlib.closing(Writer(str(folder.root / "tensorboard" / stage))) as writer:
        for name, value in figures.items():
            writer.add_scalar(f"{stage}/{name}", value, step=0)


async def run_stages(
    run: TrainingContext, wanted: Sequence[str], ended: Callable[[str, Figures], None]
) -> None:
    stages = _left_to_do(run, wanted)
    if training := [stage for stage in stages if stage in _TRAINING]:
        # PyTorch takes seconds to import, and the other stages may do without it.
        from proofgrove.training.machine import require_room

        require_room(run.folder, training)
    for stage in stages:
        start = time.monotonic()
        try:
            figures = await _WORK[stage](run)
        except NothingToLearn as lack:
            if len(wanted) == 1 and stage != "annotate":
                raise
            run.host.notice(f"{stage}: skipped. {lack.cause} {lack.cure}")
            continue
        figures["seconds"] = round(time.monotonic() - start, 1)
        _log(run.folder, stage, figures)
        run.folder.finish(stage, figures)
        ended(stage, figures)
