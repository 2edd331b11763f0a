"""The `pretrain` and `sft` stages."""

import random

from proofgrove.training.context import NothingToLearn, TrainingContext
from proofgrove.training.corpus import Corpus
from proofgrove.training.fitting import fit_text, trained_profile
from proofgrove.training.folder import Figures
from proofgrove.training.texts import proof_rows, source_rows


async def pretrain(run: TrainingContext) -> Figures:
    folder, corpus = run.folder, Corpus(run.folder.root)
    keys = sorted({example.unit for example in corpus.train if example.unit})
    if not keys:
        raise NothingToLearn("No training proof has its source.", "Extract from Lean files.")
    fitting = folder.recipe.pretrain
    rows = source_rows((corpus.units[key].text for key in keys), fitting.length, folder.plan.seed)
    return await fit_text(run, folder.root / "pretrain", folder.latest_model, rows, fitting)


async def sft(run: TrainingContext) -> Figures:
    folder, corpus = run.folder, Corpus(run.folder.root)
    fitting, seed = folder.recipe.sft, folder.plan.seed
    examples = random.Random(seed).sample(corpus.train, len(corpus.train))
    rows = proof_rows(examples, corpus, trained_profile(folder), fitting.states, seed)
    return await fit_text(run, folder.root / "sft", folder.latest_model, rows, fitting)
