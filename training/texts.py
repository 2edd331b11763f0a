"""Training text, made by the engine's own prompt code, and the tokens that carry loss."""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec

from proofgrove.engine.model.profile import CHARACTERS_PER_TOKEN, Profile
from proofgrove.engine.model.prompts import STATE_OPENING, Problem, proof_lines, resume
from proofgrove.training.corpus import Corpus
from proofgrove.training.examples import Example

IGNORED = -100


class Row(msgspec.Struct, frozen=True):
    """`given` and `state` together are the prompt that a search would send."""

    given: str
    """Carries no loss."""
    state: str
    answer: str


def prompt_for(problem: Problem, profile: Profile, with_thoughts: bool) -> str:
    return problem.query(profile, with_thoughts, profile.room(profile.context)).text


def rows_of(
    example: Example, corpus: Corpus, profile: Profile, states: int, rng: random.Random
) -> Iterator[Row]:
    """The whole proof, then its rest after up to `states` tactics, or after each if that is 0."""
    context, thinks = corpus.prompt_context(example), example.origin == "model-labelled"
    whole, fence = resume(context, example.goal).problem, profile.stop[0]
    yield Row(prompt_for(whole, profile, thinks), "", proof_lines(example.proof) + fence)
    points = [(tactic.resumes, tactic.after) for tactic in example.tactics if tactic.resumes]
    for resumes, goals in rng.sample(points, min(states or len(points), len(points))):
        problem = resume(context, example.goal, example.code_at(resumes), goals).problem
        given, opening, state = prompt_for(problem, profile, thinks).rpartition(STATE_OPENING)
        yield Row(given + opening, state, proof_lines(example.proof[resumes[0] :]) + fence)


def proof_rows(
    examples: Iterable[Example], corpus: Corpus, profile: Profile, states: int, seed: int
) -> Iterator[Row]:
    rng = random.Random(seed)
    return (row for e in examples for row in rows_of(e, corpus, profile, states, rng))


def source_rows(texts: Iterable[str], length: int, seed: int) -> Sequence[Row]:
    """Raw source, cut between commands into pieces of about `length` tokens, and shuffled."""
    pieces = []
    for text in texts:
        pieces.append("")
        for block in re.split(r"(?<=\n\n)(?=\S)", text.replace("\r\n", "\n")):
            if len(pieces[-1]) + len(block) > 0.8 * CHARACTERS_PER_TOKEN * length:
                pieces.append("")
            pieces[-1] += block
    random.Random(seed).shuffle(pieces)
    return [Row("", piece, "") for piece in pieces if piece]


def tokenised(row: Row, tokenizer: Any) -> dict[str, list[int]]:
    """The answer is cut into tokens by itself, since in a search none spans the prompt's end."""
    prompt = tokenizer(row.given + row.state, return_offsets_mapping=True)
    spans = zip(prompt.input_ids, prompt.offset_mapping, strict=True)
    labels = [token if start >= len(row.given) else IGNORED for token, (start, _) in spans]
    answer = tokenizer.encode(row.answer, add_special_tokens=False)
    answer += [tokenizer.eos_token_id] if answer else []
    return {"input_ids": prompt.input_ids + answer, "labels": labels + answer}
