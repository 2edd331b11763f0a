"""What to train, and how much of each stage: a preset, or the user's file."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

import msgspec

from proofgrove.engine.errors import ProofgroveError

Positive = Annotated[int, msgspec.Meta(gt=0)]
Count = Annotated[int, msgspec.Meta(ge=0)]
Amount = Annotated[float, msgspec.Meta(gt=0)]


class Section(msgspec.Struct, frozen=True, rename="kebab", forbid_unknown_fields=True):
    pass


class Prompting(Section, frozen=True):
    context: Positive
    max_tokens: Positive
    temperature: Amount
    top_p: Amount


class Extraction(Section, frozen=True):
    theorems: Count
    per_file: Count
    held_out: Annotated[float, msgspec.Meta(gt=0, lt=1)]
    check_seconds: Amount


class Fitting(Section, frozen=True):
    tokens: Positive
    length: Positive
    batch: Positive
    micro_batch: Positive
    rate: Amount
    warm_up: Count
    epochs: Positive = 1
    decay: bool = False
    states: Count = 0


class Annotation(Section, frozen=True):
    proofs: Count


class Iteration(Section, frozen=True):
    rounds: Positive
    statements: Positive
    seconds: Amount
    generations: Positive
    tokens: Positive


class Reinforcement(Section, frozen=True):
    candidates: Positive
    theorems: Positive
    group: Annotated[int, msgspec.Meta(ge=2)]
    batch: Positive
    micro_batch: Positive
    steps: Positive
    rate: Amount
    kl: Amount

    def __post_init__(self) -> None:
        if self.batch % self.group or self.batch % self.micro_batch:
            raise ValueError("`batch` must be a multiple of `group` and of `micro-batch`")


class Evaluation(Section, frozen=True):
    theorems: Positive
    samples: Annotated[int, msgspec.Meta(ge=8)]
    searched: Count
    generations: Positive


class Recipe(Section, frozen=True):
    base: str
    lora_rank: Count
    prompting: Prompting
    extract: Extraction
    pretrain: Fitting
    annotate: Annotation
    sft: Fitting
    iterate: Iteration
    grpo: Reinforcement
    evaluate: Evaluation


def _resolved(table: dict[str, Any], presets: dict[str, dict[str, Any]]) -> dict[str, Any]:
    own = dict(table)
    base = _resolved(presets[own.pop("like")], presets) if "like" in own else {}
    sections = {n: {**base.get(n, {}), **v} for n, v in own.items() if isinstance(v, dict)}
    return {**base, **own, **sections}


def load_recipe(choice: str) -> Recipe:
    """`choice` is a preset's name or file."""
    presets = tomllib.loads(Path(__file__).with_name("presets.toml").read_text("utf-8"))
    try:
        table = presets.get(choice) or tomllib.loads(Path(choice).read_text("utf-8-sig"))
        return msgspec.convert(_resolved(table, presets), Recipe)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ProofgroveError(
            f"Cannot use the preset {choice}: {error}.",
            f"Name one of {', '.join(presets)}, or a TOML file like them.",
        ) from error
