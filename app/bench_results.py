"""A benchmark's folder: the conditions of its run, and its records."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from proofgrove.engine.bench.runner import Record
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.runtime.journal import Journal

FORMAT = 1


def open_results(folder: Path, conditions: Mapping[str, object]) -> Journal[Record]:
    """Records made under other `conditions` are never mixed with new ones."""
    journal = Journal(folder / "results.jsonl", Record)
    described = msgspec.json.encode({"format": FORMAT, **conditions}, order="sorted")
    description = folder / "run.json"
    if description.exists() and description.read_bytes() != described:
        raise ProofgroveError(
            f"{folder} holds a run with other settings: {description.read_text()}",
            "Repeat those settings to go on with it, or choose another --out.",
        )
    description.write_bytes(described)
    return journal
