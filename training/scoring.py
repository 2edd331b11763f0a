"""Draws whole proofs from a model, and counts those that the gate accepts."""

import asyncio
import random
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.model.backend import Query
from proofgrove.engine.model.client import ModelClient
from proofgrove.engine.model.pool import Choice
from proofgrove.engine.model.prompts import resume
from proofgrove.engine.runtime.journal import Journal
from proofgrove.training.context import Progress, TrainingContext
from proofgrove.training.corpus import Corpus
from proofgrove.training.examples import Example
from proofgrove.training.folder import Folder
from proofgrove.training.tasks import Grade, GradeTask

Author = Callable[[Example], Awaitable[list[str]]]
"""Gives the scripts to try for an example."""

_AT_ONCE = 32
_RESUMES = "The same command goes on from here."


def grade_tasks(
    folder: Folder, corpus: Corpus, scripts: Mapping[Example, Sequence[str]]
) -> list[GradeTask]:
    seconds = folder.recipe.extract.check_seconds
    groups = corpus.by_unit(scripts)
    return [GradeTask(unit, [scripts[e] for e in group], seconds) for unit, group in groups]


async def connect(run: TrainingContext, choice: Choice, rng: random.Random) -> ModelClient:
    pool = run.dispatcher.local.workspace.models
    await pool.keep_only(choice)
    return ModelClient(await pool.require(choice, _RESUMES), lambda _: None, rng)


async def reply_to(client: ModelClient, compose: Callable[[int], Query]) -> str:
    """Silence must not be recorded as failure. The reply is empty only if the prompt cannot fit."""
    while True:
        answered = client.answered
        if answer := await client.ask(compose):
            return answer[1].text
        if client.failure:
            raise ProofgroveError(client.failure, _RESUMES)
        # A busy model drops a request only while it answers others, so this ends.
        if client.answered == answered:
            return ""


def sampler(run: TrainingContext, corpus: Corpus, choice: Choice, samples: int) -> Author:
    """As in a search, the two instructions take turns."""
    rng = random.Random(run.folder.plan.seed)

    async def draw(example: Example) -> list[str]:
        client = await connect(run, choice, rng)
        resumed = resume(corpus.prompt_context(example), example.goal)
        profile = client.model.profile
        asking = (partial(resumed.problem.query, profile, n % 2 == 1) for n in range(samples))
        replies = await asyncio.gather(*(reply_to(client, compose) for compose in asking))
        return list(
            map(resumed.problem.proof_in if profile.kind == "chat" else resumed.whole, replies)
        )

    return draw


async def score(
    run: TrainingContext,
    title: str,
    corpus: Corpus,
    examples: Sequence[Example],
    author: Author,
    file: Path,
) -> list[list[bool]]:
    """For each example, which of its scripts were accepted. `file` keeps what has been graded."""
    journal = Journal(file, Grade)
    done = {(grade.unit, grade.problem) for grade in journal.records}
    left = [example for example in examples if (example.unit, example.problem) not in done]
    progress = Progress(run.host, title, len(left))
    for start in range(0, len(left), _AT_ONCE):
        chunk = left[start : start + _AT_ONCE]
        scripts = dict(zip(chunk, await asyncio.gather(*map(author, chunk)), strict=True))
        async for grades in run.dispatcher.run(
            grade_tasks(run.folder, corpus, scripts), searching=False
        ):
            journal.add(grades)
            progress.advance(len(grades))
    verdicts: dict[object, list[bool]] = {(g.unit, g.problem): g.accepted for g in journal.records}
    return [verdicts[example.unit, example.problem] for example in examples]
