"""Replaces search tactics such as `exact?` by the scripts that they found."""

import contextlib
import re
from collections.abc import AsyncGenerator, Sequence
from dataclasses import replace

from proofgrove.engine.lean.pruning import without_unused_facts
from proofgrove.engine.lean.results import Fault, Limits, Result, State
from proofgrove.engine.lean.worker import Worker
from proofgrove.engine.source.layout import clean, hang, unhang
from proofgrove.engine.source.text import Edit, Place, Source

# A script with a sorry proves nothing, and `grind`'s anchors break with any change to the goal.
_UNFIT = re.compile(r"\bsorry\b|#[0-9a-f]{4}|✝")
_TRIED = 4


def offered_scripts(message: str) -> list[str]:
    """The scripts in a "Try this" message, where later lines are indented as the label is."""
    offers = re.split(r"\n  \[apply\] ?", message)[1:]
    scripts = [unhang(re.split(r"\n *--|\n(?!  )", offer)[0], 2) for offer in offers]
    return [clean(script) for script in scripts if script.strip() and not _UNFIT.search(script)]


def spelled_out(result: Result) -> list[str]:
    """The candidate with each search tactic replaced, once for each script that was offered."""
    offers: dict[tuple[Place, Place], list[str]] = {}
    for suggestion in result.suggestions:
        span = suggestion.start, suggestion.stop
        offers.setdefault(span, []).extend(offered_scripts(suggestion.message))
    if not all(offers.values()):
        return []
    versions = []
    for choice in range(min(max(map(len, offers.values())), _TRIED)):
        text = original = Source(result.candidate)
        for (start, stop), scripts in sorted(offers.items(), reverse=True):
            script = hang(scripts[min(choice, len(scripts) - 1)], start.column)
            text = text.apply(Edit(original.offset(start), original.offset(stop), script))
        versions.append(text.text)
    return versions


async def run_spelled_out(
    worker: Worker, state: State, candidates: Sequence[str], limits: Limits
) -> AsyncGenerator[tuple[str, Result]]:
    """Each candidate as it finishes, with the result of the plain script that it stands for."""
    async with contextlib.aclosing(worker.run(state, candidates, limits)) as results:
        async for result in results:
            spelled = await spell_out(worker, state, result, limits)
            yield result.candidate, await without_unused_facts(worker, state, spelled, limits)


async def spell_out(worker: Worker, state: State, result: Result, limits: Limits) -> Result:
    """The result of the first offered script that gets as far as the search tactic did."""
    if not result.suggestions or not result.steps:
        return result
    for version in spelled_out(result):
        again = await worker.run_one(state, version, limits)
        if again.steps and again.steps[-1].state.goals == result.steps[-1].state.goals:
            return replace(again, seconds=result.seconds + again.seconds)
    fault = Fault("lean", "the search tactic offered no script that works on its own")
    return Result(result.candidate, fault=fault, seconds=result.seconds)
