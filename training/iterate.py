"""The `iterate` stage: expert iteration."""

import random
import shutil
from pathlib import Path

import msgspec

from proofgrove.engine.problems.published import published_units, read_statements
from proofgrove.engine.problems.sets import Unit, draw
from proofgrove.engine.runtime.journal import Journal
from proofgrove.training.context import NothingToLearn, TrainingContext
from proofgrove.training.corpus import Corpus
from proofgrove.training.examples import Example, key_of
from proofgrove.training.fitting import fit_text, trained_profile
from proofgrove.training.folder import Figures, Plan, store_lines
from proofgrove.training.screening import Screen, nameless_fingerprint
from proofgrove.training.tasks import SearchTask, UnitResult
from proofgrove.training.texts import proof_rows

_RATE_SHARE = 1 / 3
"""Of the rate of `sft`, as a round goes on from a model that is already trained."""


def _published(plan: Plan) -> list[Unit]:
    screen, project = Screen(map(Path, plan.exclude)), Path(plan.project) if plan.project else None
    stated = (s for path in plan.statements for s in read_statements(Path(path), "train"))
    return published_units([s for s in stated if not screen.stops(s.text)], project, plan.imports)


def _round_units(
    corpus: Corpus, unproved: list[Unit], found: list[Example], count: int, seed: int
) -> list[Unit]:
    """Statements that have no proof come first. Training theorems make up the number."""
    solved = {(example.unit, example.problem) for example in found}
    left = [u.only(p for p in u.problems if (key_of(u), p) not in solved) for u in unproved]
    units = draw(left, count, count, seed)
    busy = {key_of(unit) for unit in units}
    others = [e for e in corpus.train if e.unit not in busy and (e.unit, e.problem) not in solved]
    rest = corpus.sample(others, count - sum(len(unit.problems) for unit in units), seed)
    return [*units, *(unit for unit, _ in corpus.by_unit(rest))]


async def iterate(run: TrainingContext) -> Figures:
    folder, recipe, seed = run.folder, run.folder.recipe.iterate, run.folder.plan.seed
    place, model, published = folder.root / "iterate", folder.latest_model, _published(folder.plan)
    store_lines(place / "units.jsonl", (unit.only(()) for unit in published))
    (place / "train.jsonl").unlink(missing_ok=True)
    corpus = Corpus(folder.root)
    unproved = [*(unit for unit, _ in corpus.by_unit(corpus.unproved)), *published]
    held_out = {nameless_fingerprint(example.goal) for example in corpus.held_out}
    found: list[Example] = []
    figures: Figures = {"searched": 0}
    for number in range(1, recipe.rounds + 1):
        here = place / f"round-{number}"
        settings = run.searching_with(
            model,
            search="auto",
            builtin=True,
            timeout=recipe.seconds,
            generations=recipe.generations,
        )
        units = _round_units(corpus, unproved, found, recipe.statements, seed + number)
        tasks = [SearchTask(unit, settings) for unit in units]
        new = await run.search(
            f"Round {number}, searching files", tasks, Journal(here / "journal.jsonl", UnitResult)
        )
        found += [e for e in new if nameless_fingerprint(e.goal) not in held_out]
        if not found:
            shutil.rmtree(place)
            raise NothingToLearn("The searches proved nothing.", "Give them more `seconds`.")
        # The authors' proofs fill the rest of the budget, so that the model does not forget them.
        examples = [*found, *random.Random(seed + number).sample(corpus.train, len(corpus.train))]
        sft = folder.recipe.sft
        rows = proof_rows(examples, corpus, trained_profile(folder), sft.states, seed)
        fitting = msgspec.structs.replace(sft, tokens=recipe.tokens, rate=sft.rate * _RATE_SHARE)
        figures |= await fit_text(run, here, model, rows, fitting)
        figures["searched"] += sum(len(unit.problems) for unit in units)
        model = str(here / "model")
    store_lines(place / "train.jsonl", found)
    (place / "model").unlink(missing_ok=True)
    (place / "model").symlink_to(Path(model).relative_to(place))
    return {**figures, "proved": len(found)}
