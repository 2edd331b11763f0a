"""What a run ends in: `report.json`, and the last model with its card."""

import json
from collections import Counter
from pathlib import Path

import msgspec

from proofgrove.training.corpus import Corpus
from proofgrove.training.folder import FORMAT, STAGES, Figures, Folder, store, store_json

_ORIGINS = {
    "source": "from Lean sources",
    "trace": "from search traces",
    "leandojo": "from LeanDojo (Yang et al., 2023)",
    "search": "found by expert iteration",
    "model-labelled": "with model-labelled comments",
}


class Score(msgspec.Struct):
    stage: str
    pass_at_8: float
    pass_at: dict[int, float]


class Commonest(msgspec.Struct):
    proofs: list[str]
    pass_at_8: float


class Searches(msgspec.Struct):
    """How many of `theorems` each search proves with the model of `stage`."""

    stage: str
    theorems: int
    generations: int
    sampling: int
    rmaxts: int


class Report(msgspec.Struct):
    base: str
    held_out: int
    stages: list[Score]
    commonest_proofs: Commonest
    searches: Searches
    figures: dict[str, Figures] = {}
    format: int = FORMAT


def _card(folder: Folder, report: Report) -> str:
    origins = Counter(example.origin for example in Corpus(folder.root).train)
    data = ", ".join(f"{count:,} {_ORIGINS[origin]}" for origin, count in origins.items())
    rows = "".join(
        f"| `{s.stage}` | {s.pass_at[1]:.1%} | {s.pass_at_8:.1%} |\n" for s in report.stages
    )
    base = Path(report.base).name if Path(report.base).is_dir() else report.base
    searches = report.searches
    return f"""---
base_model: {json.dumps(base)}
library_name: transformers
tags: [lean4, theorem-proving, proofgrove]
---

# A Lean 4 prover

Trained from {base} by `proofgrove train`, after DeepSeek-Prover-V1.5 (arXiv 2408.08152). \
Stages: {", ".join(report.figures)}. Proofs to train on: {data}. \
The licences of the base model and of those proofs apply.

Pass this folder to `proofgrove serve` or to `--model`. `proofgrove-profile.toml` holds its prompts.

On {report.held_out} theorems from files that were held out of training:

| Stage | pass@1 | pass@8 |
|---|---|---|
{rows}| The eight commonest training proofs | | {report.commonest_proofs.pass_at_8:.1%} |

With {searches.generations} generations for each of {searches.theorems} of them, \
plain sampling proves {searches.sampling} and RMaxTS {searches.rmaxts}.
"""


def publish(folder: Folder, report: Report) -> None:
    report.figures = {s: folder.figures(s) for s in STAGES[:-1] if folder.is_finished(s)}
    store_json(folder.root / "report.json", report)
    if len(folder.models()) > 1:
        model, link = Path(folder.latest_model), folder.root / "model"
        store(model / "README.md", _card(folder, report).encode())
        link.unlink(missing_ok=True)
        link.symlink_to(model.relative_to(folder.root))
