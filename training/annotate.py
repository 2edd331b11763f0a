"""The `annotate` stage: a chat model explains proofs, and Lean checks each with its comments."""

import asyncio
import random
import re
import textwrap

import msgspec

from proofgrove.engine.model.answers import object_in
from proofgrove.engine.model.backend import Query
from proofgrove.engine.model.client import ModelClient
from proofgrove.engine.model.pool import Choice, main_choice, role_choice
from proofgrove.engine.runtime.journal import Journal
from proofgrove.engine.settings import Settings
from proofgrove.engine.source.layout import WIDTH, indent_of
from proofgrove.training.context import NothingToLearn, Progress, TrainingContext
from proofgrove.training.corpus import Corpus
from proofgrove.training.examples import Example, key_of
from proofgrove.training.folder import Figures, store_lines
from proofgrove.training.scoring import connect, reply_to
from proofgrove.training.tasks import RecheckTask, UnitResult

_FILES_AT_ONCE = 16
_REQUEST = """Here is a Lean 4 theorem with a correct proof.

```lean4
{statement} := by
{proof}
```

Answer with one JSON object and nothing else. Its "solution" is the whole argument in a few \
sentences of ordinary mathematics. Its "plans" is a list of {count} short sentences, one for each \
numbered line, saying what that line sets out to do."""


class _Notes(msgspec.Struct):
    solution: str
    plans: list[str]


def _tactic_lines(example: Example) -> list[int]:
    return sorted({example.proof.count("\n", 0, tactic.start) for tactic in example.tactics})


def _harmless(words: str) -> str:
    """On one line, and unable to end a comment or the answer's code block."""
    return re.sub(r"-(?=/)|/(?=-)", r"\g<0> ", " ".join(words.split())).replace("`", "'")


def commented(example: Example, reply: str) -> str:
    """The proof itself never passes through the model. Nothing if the reply is of no use."""
    notes, numbers = object_in(reply, _Notes), _tactic_lines(example)
    if notes is None or len(notes.plans) != len(numbers):
        return ""
    plans = dict(zip(numbers, notes.plans, strict=True))
    lines = ["/-", *textwrap.wrap(_harmless(notes.solution), WIDTH - 2), "-/"]
    for number, line in enumerate(example.proof.split("\n")):
        if number in plans:
            lines.append(f"{' ' * indent_of(line)}-- {_harmless(plans[number])}")
        lines.append(line)
    return "\n".join(lines)


def _annotator(settings: Settings) -> Choice | None:
    if settings.chat_url:
        return role_choice(settings, "" if settings.model == "none" else settings.model)
    choice = main_choice(settings)
    return choice if choice and choice.url else None


async def _ask(client: ModelClient, corpus: Corpus, example: Example) -> str:
    numbers = {line: count for count, line in enumerate(_tactic_lines(example), 1)}
    lines = enumerate(example.proof.split("\n"))
    proof = "\n".join(
        f"  {text}" + (f"  -- {numbers[n]}" if n in numbers else "") for n, text in lines
    )
    statement = corpus.prompt_context(example).statement(example.goal, is_root=True).text
    request = _REQUEST.format(statement=statement, proof=proof, count=len(numbers))
    query = Query((("user", request),), client.model.profile.max_tokens, temperature=0.3)
    return commented(example, await reply_to(client, lambda _: query))


async def annotate(run: TrainingContext) -> Figures:
    choice, folder = _annotator(run.settings), run.folder
    client = await connect(run, choice, random.Random(folder.plan.seed)) if choice else None
    if client is None or not client.model.profile.follows_instructions:
        raise NothingToLearn(
            "No chat model is served.", "For proofs with comments, name its server with --chat-url."
        )
    corpus, place = Corpus(folder.root), folder.root / "annotate"
    chosen = corpus.sample(
        corpus.train, folder.recipe.annotate.proofs or len(corpus.train), folder.plan.seed
    )
    journal = Journal(place / "journal.jsonl", UnitResult)
    slots = asyncio.Semaphore(run.settings.parallel)
    done = {record.unit for record in journal.records}
    groups = [(unit, group) for unit, group in corpus.by_unit(chosen) if key_of(unit) not in done]
    progress = Progress(run.host, "Annotating files", len(groups))

    async def ask(example: Example) -> str:
        async with slots:
            return await _ask(client, corpus, example)

    for start in range(0, len(groups), _FILES_AT_ONCE):
        chunk, seconds = groups[start : start + _FILES_AT_ONCE], folder.recipe.extract.check_seconds
        scripts = await asyncio.gather(*(asyncio.gather(*map(ask, group)) for _, group in chunk))
        tasks = [RecheckTask(u, s, seconds) for (u, _), s in zip(chunk, scripts, strict=True)]
        async for found in run.dispatcher.run(tasks, searching=False):
            journal.add([found])
            progress.advance()
    examples = [example for record in journal.records for example in record.examples]
    if not examples:
        (place / "journal.jsonl").unlink()
        place.rmdir()
        raise NothingToLearn(
            f"{client.model.backend.name} gave no usable comments.", "Serve a stronger chat model."
        )
    store_lines(place / "train.jsonl", examples)
    return {"asked": len(chosen), "accepted": len(examples)}
