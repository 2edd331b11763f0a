"""The `evaluate` stage: each model on the held-out theorems, and the report."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import msgspec

from proofgrove.engine.model.pool import Choice
from proofgrove.engine.model.profile import find_profile
from proofgrove.engine.runtime.journal import Journal
from proofgrove.training.context import TrainingContext
from proofgrove.training.corpus import Corpus
from proofgrove.training.examples import Example
from proofgrove.training.fitting import trained_profile, write_profile
from proofgrove.training.folder import Figures
from proofgrove.training.report import Commonest, Report, Score, Searches, publish
from proofgrove.training.scoring import sampler, score
from proofgrove.training.screening import fingerprint
from proofgrove.training.tasks import SearchTask, UnitResult

_UNTIMED = 3600.0
"""The searches are compared at equal generations, so time must not end them."""


def pass_at(k: int, verdicts: Sequence[Sequence[bool]]) -> float:
    """The unbiased estimate of Chen et al. (2021), averaged over the theorems."""
    misses = (math.comb(v.count(False), k) / math.comb(len(v), k) for v in verdicts)
    return 1 - math.fsum(misses) / len(verdicts)


def _record_file(run: TrainingContext, stage: str, what: str) -> Path:
    """Beside the model, so that it goes when the model does, and named for its conditions."""
    recipe = run.folder.recipe
    conditions = msgspec.json.encode([recipe.evaluate, recipe.base, recipe.prompting]).decode()
    place = "evaluate" if stage == "base" else stage
    return run.folder.root / place / f"{what}-{fingerprint(conditions)}.jsonl"


def _choice(run: TrainingContext, stage: str, model: str) -> Choice:
    """A base that is a prover gets its own prompts. Any other gets those of the trained models."""
    own = find_profile("", model)
    if stage != "base" or (own.kind != "step" and not own.follows_instructions):
        return Choice("", model)
    profile = write_profile(trained_profile(run.folder), run.folder.root / "evaluate")
    return Choice("", model, profile=str(profile))


async def _score(
    run: TrainingContext, corpus: Corpus, tested: list[Example], stage: str, model: str
) -> Score:
    samples = run.folder.recipe.evaluate.samples
    author = sampler(run, corpus, _choice(run, stage, model), samples)
    file = _record_file(run, stage, "scores")
    verdicts = await score(run, f"Scoring {stage}", corpus, tested, author, file)
    ks = sorted({1, 8, samples})
    return Score(stage, pass_at(8, verdicts), {k: pass_at(k, verdicts) for k in ks})


async def _commonest(run: TrainingContext, corpus: Corpus, tested: list[Example]) -> Commonest:
    counts = Counter(example.proof for example in corpus.train if example.origin != "search")
    proofs = [proof for proof, _ in counts.most_common(8)]

    async def author(_: Example) -> list[str]:
        return proofs

    file = _record_file(run, "base", f"commonest-{fingerprint(repr(proofs))}")
    verdicts = await score(run, "Scoring the commonest proofs", corpus, tested, author, file)
    return Commonest(proofs, sum(map(any, verdicts)) / len(verdicts))


async def _searches(run: TrainingContext, corpus: Corpus, tested: list[Example]) -> Searches:
    recipe = run.folder.recipe.evaluate
    stage, model = [*run.folder.models().items()][-1]
    chosen, proved = corpus.sample(tested, recipe.searched, run.folder.plan.seed), {}
    for search in ("sample", "rmaxts"):
        settings = run.searching_with(
            model,
            search=search,
            builtin=False,
            timeout=_UNTIMED,
            generations=recipe.generations,
            # With every generation in flight at once, none could resume from another.
            parallel=max(min(run.settings.parallel, recipe.generations // 4), 1),
        ).but(profile=_choice(run, stage, model).profile)
        tasks = [SearchTask(unit, settings) for unit, _ in corpus.by_unit(chosen)]
        journal = Journal(_record_file(run, stage, search), UnitResult)
        proved[search] = len(await run.search(f"Searching files by {search}", tasks, journal))
    return Searches(stage, len(chosen), recipe.generations, proved["sample"], proved["rmaxts"])


async def evaluate(run: TrainingContext) -> Figures:
    folder, corpus = run.folder, Corpus(run.folder.root)
    tested = corpus.sample(corpus.held_out, folder.recipe.evaluate.theorems, folder.plan.seed)
    models = folder.models()
    if len(models) > 2:
        models.pop("pretrain", None)
    scores = [await _score(run, corpus, tested, *entry) for entry in models.items()]
    commonest = await _commonest(run, corpus, tested)
    searches = await _searches(run, corpus, tested)
    publish(folder, Report(folder.recipe.base, len(tested), scores, commonest, searches))
    return {
        **{f"{score.stage}_pass_at_8": score.pass_at_8 for score in scores},
        "commonest_pass_at_8": commonest.pass_at_8,
        "proved_by_sampling": searches.sampling,
        "proved_by_rmaxts": searches.rmaxts,
    }
