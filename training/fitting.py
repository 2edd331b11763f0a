"""Starts a trainer in a process of its own, or in one for each GPU, and collects its model."""

import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
import psutil

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.host import Unattended
from proofgrove.engine.model.profile import FILE_NAME, Profile, find_profile
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.settings import Settings
from proofgrove.training.context import TrainingContext
from proofgrove.training.folder import Figures, Folder, has_weights, store, store_lines
from proofgrove.training.processes import run_together
from proofgrove.training.recipe import Fitting
from proofgrove.training.texts import Row

_MOST_CHARACTERS_PER_TOKEN = 5
_ENVIRONMENT = {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    # Otherwise glibc maps each large tensor afresh, and a step on a CPU takes half as long again.
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": str(2**32),
}


class TrainerInput(msgspec.Struct):
    """What a trainer's process is told."""

    root: str
    place: str
    """Holds its rows. It leaves its checkpoints there, and at last `draft` and `loss.json`."""
    model: str
    fitting: Fitting | None
    """None for GRPO."""
    settings: Settings
    ray: str | None


def trained_profile(folder: Folder) -> Profile:
    """DeepSeek-Prover-V1.5's prompts. A model that saw no comments is never asked for them."""
    profile = find_profile("deepseek-v1.5", "")
    thinks = folder.is_finished("annotate")
    changes = msgspec.structs.asdict(folder.recipe.prompting)
    return msgspec.structs.replace(
        profile, names="", cot_prompt=profile.cot_prompt if thinks else "", **changes
    )


def write_profile(profile: Profile, place: Path) -> Path:
    fields = msgspec.to_builtins(profile).items()
    lines = (f"{name} = {json.dumps(value)}\n" for name, value in fields if value)
    store(place / FILE_NAME, "".join(lines).encode())
    return place / FILE_NAME


def count_gpus() -> int:
    import torch

    return torch.cuda.device_count()


async def launch(given: TrainerInput, processes: int) -> None:
    file = Path(given.place, "order.json")
    store(file, msgspec.json.encode(given))
    logs = Path(given.root, "tensorboard", Path(given.place).relative_to(given.root))
    status = await run_together(
        [sys.executable, "-m", "proofgrove.training.trainers", file],
        processes,
        os.environ | _ENVIRONMENT | {"TENSORBOARD_LOGGING_DIR": str(logs)},
    )
    if status != 0:
        raise ProofgroveError(
            f"The trainer ended with status {status}. Its last words stand above.",
            "If memory ran out, lower `micro-batch` or `length` in a preset of your own. "
            "The same command goes on from the last checkpoint.",
        )


def lean_share(settings: Settings, processes: int) -> Settings:
    """Each process runs a Lean of its own, and together they keep to the user's limits."""
    memory = settings.memory or psutil.virtual_memory().total / 2 / 2**30
    threads = max(Workspace(settings, Unattended()).threads // processes, 1)
    return settings.but(memory=memory / processes, threads=threads)


async def fit(run: TrainingContext, place: Path, model: str, fitting: Fitting | None) -> Figures:
    """Trains on the rows in `place`, and leaves `place/model`."""
    if not (place / "model").exists():
        await run.dispatcher.local.aclose()
        run.host.notice(f"Training {place.relative_to(run.folder.root)} from {model}.")
        settings = run.settings.but(api_key="", chat_key="", model_url="", chat_url="")
        processes = max(count_gpus(), 1)
        if processes > 1 and not run.ray:
            settings = lean_share(settings, processes)
        given = TrainerInput(str(run.folder.root), str(place), model, fitting, settings, run.ray)
        await launch(given, processes)
        write_profile(trained_profile(run.folder), place / "draft")
        (place / "draft").rename(place / "model")
    shutil.rmtree(place / "scratch", ignore_errors=True)
    return msgspec.json.decode((place / "loss.json").read_bytes(), type=Figures)


def _enough(rows: Iterable[Row], tokens: int) -> Iterator[Row]:
    characters = tokens * _MOST_CHARACTERS_PER_TOKEN
    for row in rows:
        yield row
        characters -= len(row.given) + len(row.state) + len(row.answer)
        if characters < 0:
            return


async def fit_text(
    run: TrainingContext, place: Path, model: str, rows: Iterable[Row], fitting: Fitting
) -> Figures:
    """The trainer takes rows from the front until it has `fitting.tokens`."""
    # Until a trainer has saved, the plan may change, and the rows with it.
    if not has_weights(place):
        run.host.status("Building prompts")
        store_lines(place / "rows.jsonl", _enough(rows, fitting.tokens))
    return await fit(run, place, model, fitting)
