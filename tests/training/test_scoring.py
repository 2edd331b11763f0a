"""A sample that the model never gave must not count as a failed proof."""

import asyncio
from types import SimpleNamespace

import pytest

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.model import client
from proofgrove.engine.model.backend import ModelError, PromptTooLong, Query, Reply
from proofgrove.engine.model.profile import find_profile
from proofgrove.training.scoring import reply_to


@pytest.fixture
def ask(monkeypatch):
    monkeypatch.setattr(client, "_RETRY_SECONDS", (0,))

    async def run(answer, *prompts):
        async def generate(query):
            await asyncio.sleep(0)
            return Reply(answer(query.prompt), 1, False)

        model = SimpleNamespace(
            backend=SimpleNamespace(generate=generate),
            profile=find_profile("deepseek-v1.5", ""),
            context=4096,
            characters_per_token=3,
        )
        asking = client.ModelClient(model, lambda _: None, None)
        return await asyncio.gather(
            *(reply_to(asking, lambda _, p=p: Query(p, 1, 0)) for p in prompts)
        )

    return run


def failing(error):
    def answer(_):
        raise error

    return answer


async def test_a_sample_that_a_busy_model_drops_is_asked_for_again(ask):
    refusals = {"dropped": 2, "late": 1}

    def answer(prompt):
        if refusals[prompt]:
            refusals[prompt] -= 1
            raise ModelError("Busy.")
        return prompt

    assert await ask(answer, "late", "dropped") == ["late", "dropped"]


async def test_a_silent_model_stops_the_stage(ask):
    with pytest.raises(ProofgroveError, match="Gone"):
        await ask(failing(ModelError("Gone.")), "a")


async def test_a_prompt_that_cannot_fit_is_a_failure(ask):
    assert await ask(failing(PromptTooLong()), "a") == [""]
