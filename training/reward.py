"""The gate's verdict as GRPO's reward."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from proofgrove.engine.cluster.dispatcher import Dispatcher, open_dispatcher
from proofgrove.engine.host import Unattended
from proofgrove.engine.model.backend import cut_at_stop
from proofgrove.engine.model.prompts import resume
from proofgrove.engine.problems.sets import Problem
from proofgrove.engine.session.workspace import Workspace
from proofgrove.training.corpus import Corpus
from proofgrove.training.examples import Example
from proofgrove.training.fitting import TrainerInput, trained_profile
from proofgrove.training.folder import Folder, Plan
from proofgrove.training.scoring import grade_tasks


async def rewards(
    dispatcher: Dispatcher,
    folder: Folder,
    corpus: Corpus,
    examples: list[Example],
    completions: list[str],
) -> list[float]:
    """1 for each completion that proves its example, and 0 for the others."""
    stops = trained_profile(folder).stop
    resumed = {e: resume(corpus.prompt_context(e), e.goal) for e in set(examples)}
    scripts: dict[Example, list[str]] = {}
    for example, completion in zip(examples, completions, strict=True):
        script = resumed[example].whole(cut_at_stop(completion, stops))
        scripts.setdefault(example, []).append(script)
    verdicts: dict[tuple[str, Problem | None], Iterator[bool]] = {}
    async for grades in dispatcher.run(grade_tasks(folder, corpus, scripts), searching=False):
        verdicts |= {(grade.unit, grade.problem): iter(grade.accepted) for grade in grades}
    return [float(next(verdicts[example.unit, example.problem])) for example in examples]


@contextlib.contextmanager
def gate_reward(given: TrainerInput, plan: Plan) -> Iterator[Callable[..., list[float]]]:
    folder, corpus = Folder(Path(given.root), plan), Corpus(Path(given.root))
    stack = contextlib.AsyncExitStack()
    with asyncio.Runner() as runner:
        opened = open_dispatcher(Workspace(given.settings, Unattended()), given.ray)
        dispatcher = runner.run(stack.enter_async_context(opened))

        def gate(completions: list[str], example: list[str], **_: object) -> list[float]:
            examples = [msgspec.json.decode(text, type=Example) for text in example]
            return runner.run(rewards(dispatcher, folder, corpus, examples, completions))

        try:
            yield gate
        finally:
            runner.run(stack.aclose())
