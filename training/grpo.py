"""The `grpo` stage: reinforcement on theorems that the model sometimes proves."""

import shutil

import msgspec

from proofgrove.engine.model.pool import Choice
from proofgrove.engine.model.prompts import resume
from proofgrove.training.context import NothingToLearn, TrainingContext
from proofgrove.training.corpus import Corpus
from proofgrove.training.fitting import fit, trained_profile, write_profile
from proofgrove.training.folder import Figures, store_lines
from proofgrove.training.scoring import sampler, score
from proofgrove.training.texts import prompt_for


async def grpo(run: TrainingContext) -> Figures:
    folder, recipe, corpus = run.folder, run.folder.recipe.grpo, Corpus(run.folder.root)
    place, model, profile = folder.root / "grpo", folder.latest_model, trained_profile(folder)
    candidates = corpus.sample(corpus.train, recipe.candidates, folder.plan.seed)
    # TRL samples at temperature 1, so that is where a rate of success must be moderate.
    untempered = msgspec.structs.replace(profile, temperature=1.0, top_p=1.0)
    choice = Choice("", model, profile=str(write_profile(untempered, place)))
    author = sampler(run, corpus, choice, recipe.group)
    verdicts = await score(
        run, "Rating theorems", corpus, candidates, author, place / "rates.jsonl"
    )
    moderate = [e for e, v in zip(candidates, verdicts, strict=True) if any(v) and not all(v)]
    if not (moderate := moderate[: recipe.theorems]):
        shutil.rmtree(place)
        raise NothingToLearn(
            f"The model proves each of {len(candidates)} theorems always or never.",
            "GRPO learns only from mixed results: train longer, or raise `candidates`.",
        )
    rows = (
        {
            "prompt": prompt_for(resume(corpus.prompt_context(e), e.goal).problem, profile, thinks),
            "example": msgspec.json.encode(msgspec.structs.replace(e, tactics=())).decode(),
        }
        for e in moderate
        for thinks in {False, bool(profile.cot_prompt)}
    )
    store_lines(place / "rows.jsonl", rows)
    figures = await fit(run, place, model, None)
    return {"rated": len(candidates), "moderate": len(moderate), **figures}
