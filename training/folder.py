"""A training run's folder: its plan, and how far each stage has come."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from proofgrove.engine.errors import ProofgroveError
from proofgrove.training.recipe import Recipe, Section

FORMAT = 1
STAGES = ("extract", "pretrain", "annotate", "sft", "iterate", "grpo", "evaluate")
Figures = dict[str, int | float]
_FIRST_USE = {
    **dict.fromkeys(("sources", "traces", "leandojo", "exclude", "seed"), "extract"),
    **dict.fromkeys(("base", "lora_rank", "prompting"), "pretrain"),
    **dict.fromkeys(("statements", "project", "imports"), "iterate"),
    **{stage: stage for stage in STAGES},
}


class Plan(msgspec.Struct, frozen=True):
    recipe: Recipe
    format: int = FORMAT
    seed: int = 0
    sources: tuple[str, ...] = ()
    """None stands for the toolchain's own."""
    traces: bool = False
    leandojo: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    statements: tuple[str, ...] = ()
    project: str | None = None
    imports: tuple[str, ...] = ()

    def flat(self) -> dict[str, object]:
        """By name, as in `base` and `sft.length`."""
        flat = msgspec.structs.asdict(self)
        for name, value in msgspec.structs.asdict(flat.pop("recipe")).items():
            if isinstance(value, Section):
                flat |= {f"{name}.{n}": v for n, v in msgspec.structs.asdict(value).items()}
            else:
                flat[name] = value
        return flat


def store(path: Path, content: bytes) -> None:
    """A kill leaves the whole file, or none of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    draft.write_bytes(content)
    os.replace(draft, path)


def store_json(path: Path, value: object) -> None:
    store(path, msgspec.json.format(msgspec.json.encode(value)) + b"\n")


def store_lines(path: Path, records: Iterable[object]) -> None:
    store(path, msgspec.json.Encoder().encode_lines(records))


def read_plan(root: Path) -> Plan | None:
    file = root / "run.json"
    if not file.exists():
        return None
    try:
        stored = msgspec.json.decode(file.read_bytes(), type=dict[str, Any])
        if stored.get("format", 0) > FORMAT:
            raise ProofgroveError(f"{root} is from a newer Proofgrove.", "Upgrade to open it.")
        return msgspec.convert(stored, Plan)
    except msgspec.MsgspecError as error:
        raise ProofgroveError(f"Cannot read {file}: {error}.", "Choose another --out.") from error


def has_weights(place: Path) -> bool:
    """Whether a trainer has saved anything in `place`."""
    return (place / "model").exists() or any(place.glob("scratch/checkpoint-*"))


class Folder:
    def __init__(self, root: Path, plan: Plan) -> None:
        self.root = root
        self.plan = plan
        self.recipe = plan.recipe

    def is_finished(self, stage: str) -> bool:
        return (self.root / stage / "figures.json").exists()

    def figures(self, stage: str) -> Figures:
        return msgspec.json.decode((self.root / stage / "figures.json").read_bytes(), type=Figures)

    def finish(self, stage: str, figures: Figures) -> None:
        store_json(self.root / stage / "figures.json", figures)

    def overtaken_by(self, stage: str) -> str | None:
        """A later stage that has begun without this one."""
        later = STAGES[STAGES.index(stage) + 1 : -1]
        return next((other for other in later if (self.root / other).exists()), None)

    def models(self) -> dict[str, str]:
        """The base, then the model of each finished stage that makes one."""
        made = {stage: self.root / stage / "model" for stage in STAGES if self.is_finished(stage)}
        return {"base": self.recipe.base} | {s: str(m) for s, m in made.items() if m.exists()}

    @property
    def latest_model(self) -> str:
        return [*self.models().values()][-1]

    def _has_saved(self, stage: str) -> bool:
        """Whether it would go on from earlier work. What `extract` has read suits any plan."""
        place = self.root / stage
        places = [place, *place.glob("round-*")]
        journals = (p / name for p in places for name in ("journal.jsonl", "rates.jsonl"))
        has_records = any(file.exists() and file.stat().st_size for file in journals)
        return stage != "extract" and (has_records or any(map(has_weights, places)))

    def require_fit_with(self, earlier: Plan) -> None:
        """What a stage's saved work rests on cannot change. No result rests on a micro-batch."""
        was = earlier.flat()
        for name, value in self.plan.flat().items():
            if value == was[name] or name.endswith(".micro_batch"):
                continue
            first = _FIRST_USE.get(name.partition(".")[0], "evaluate")
            change = f"another `{name.replace('_', '-')}`: {was[name]}"
            for stage in STAGES[STAGES.index(first) : -1]:
                if self.is_finished(stage):
                    raise ProofgroveError(
                        f"{self.root} has finished {stage} with {change}.",
                        "Leave that option out to go on with the run, or choose another --out.",
                    )
                if self._has_saved(stage):
                    raise ProofgroveError(
                        f"{self.root} has begun {stage} with {change}.",
                        "Leave that option out to go on with the run, "
                        f"or remove {self.root / stage} to begin that stage again.",
                    )
