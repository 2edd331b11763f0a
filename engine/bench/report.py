"""A benchmark's records, summed up."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from proofgrove.engine.bench.runner import CONDITIONAL, REFUTED, UNSTATED, Record

EARLY_SECONDS = 5


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """At 95%."""
    if not trials:
        return 0.0, 1.0
    z = statistics.NormalDist().inv_cdf(0.975)
    centre = successes + z * z / 2
    spread = z * math.sqrt(successes * (trials - successes) / trials + z * z / 4)
    return (centre - spread) / (trials + z * z), (centre + spread) / (trials + z * z)


@dataclass(frozen=True)
class Summary:
    method: str
    stated: int
    unstated: int
    proved: int
    conditional: int
    """Filled by a proof that rests on another sorry. These do not count as proved."""
    refuted: int
    interval: tuple[float, float]
    proved_early: int
    unique: int
    times: list[float]
    """Seconds to each proof, in order."""
    checks: int
    failures: dict[str, int]
    errors: dict[str, int]


def summarise(records: Sequence[Record]) -> list[Summary]:
    solvers = Counter(record.problem for record in records if not record.failure)
    summaries = []
    for method in dict.fromkeys(record.method for record in records):
        own = [record for record in records if record.method == method]
        stated = [record for record in own if record.failure != UNSTATED]
        proved = [record for record in own if not record.failure]
        errors = sum((Counter(record.errors) for record in own), Counter[str]())
        summaries.append(
            Summary(
                method=method,
                stated=len(stated),
                unstated=len(own) - len(stated),
                proved=len(proved),
                conditional=sum(record.failure == CONDITIONAL for record in own),
                refuted=sum(record.failure == REFUTED for record in own),
                interval=wilson_interval(len(proved), len(stated)),
                proved_early=sum(record.seconds <= EARLY_SECONDS for record in proved),
                unique=sum(solvers[record.problem] == 1 for record in proved),
                times=sorted(record.seconds for record in proved),
                checks=sum(record.checks for record in own),
                failures=dict(Counter(r.failure for r in stated if r.failure).most_common()),
                errors=dict(errors.most_common()),
            )
        )
    return summaries
