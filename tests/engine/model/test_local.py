"""In-process generation beside transformers' own, on the best device, with a small random model."""

import asyncio

import pytest

from proofgrove.engine.model.backend import ModelError, Query
from tests.real_model import MODEL

PROMPTS = ["a", "theorem t : 1 = 1 := by", "∀ n, n ≤ n", "a"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    import transformers

    place, tokenizer = (
        tmp_path_factory.mktemp("m"),
        transformers.AutoTokenizer.from_pretrained(MODEL),
    )
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2}
    config = transformers.LlamaConfig(
        vocab_size=len(tokenizer), num_attention_heads=2, initializer_range=0.3, **sizes
    )
    transformers.set_seed(0)
    transformers.LlamaForCausalLM(config).save_pretrained(place)
    tokenizer.save_pretrained(place)
    return str(place)


@pytest.fixture
async def model(folder):
    from proofgrove.engine.model.local import LocalModel

    opened = LocalModel(folder)
    # In 16 bits, a batch's shape can decide between two tokens that are nearly tied.
    opened._model.float()
    yield opened
    await opened.close()


def greedy(model, prompt, length):
    given = model._tokenizer(prompt, return_tensors="pt").to(model._model.device)
    made = model._model.generate(**given, do_sample=False, max_new_tokens=length)
    return model._decode(made[0, given.input_ids.shape[1] :].tolist())


@pytest.mark.parametrize("room", [1000, 20])
async def test_a_batch_gives_what_generate_gives_even_if_memory_runs_out(model, room):
    import torch

    asked = list(zip(PROMPTS, (12, 3, 8, 5), strict=True))
    expected, refused = [greedy(model, *pair) for pair in asked], []

    def limit(_, __, inputs):
        if inputs["attention_mask"].numel() > room:
            refused.append(inputs)
            raise torch.OutOfMemoryError("CUDA out of memory.")

    model._model.register_forward_pre_hook(limit, with_kwargs=True)
    replies = await asyncio.gather(*(model.generate(Query(*pair, 0)) for pair in asked))
    assert [reply.text for reply in replies] == expected
    assert bool(refused) == (room == 20)
    if refused:
        with pytest.raises(ModelError, match="out of memory"):
            await model.generate(Query("a", 30, 0))


async def test_a_stop_string_of_many_tokens_ends_the_reply(model):
    head, whole = greedy(model, "a", 2), greedy(model, "a", 14)
    reply = await model.generate(Query("a", 40, 0, stop=(whole.removeprefix(head),)))
    assert (reply.text, reply.tokens, reply.is_truncated) == (head, 14, False)
