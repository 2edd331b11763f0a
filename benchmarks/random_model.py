"""Writes a model of `24gb`'s architecture and size with random weights, and rows of full length.

Usage: python -m benchmarks.random_model FOLDER [--tokenizer NAME] [--small]

It costs as much memory and time as the real one at its worst, since it hardly ever ends a reply.
`FOLDER/rows.jsonl` is for `benchmarks.model_speed`.
"""

import argparse
import random
from pathlib import Path

import torch
import transformers

from proofgrove.engine.model.local import best_device
from proofgrove.training.folder import store_lines
from proofgrove.training.recipe import load_recipe
from proofgrove.training.texts import Row

QWEN3_8B = {
    "vocab_size": 151936,
    "hidden_size": 4096,
    "intermediate_size": 12288,
    "num_hidden_layers": 36,
    "num_attention_heads": 32,
    "num_key_value_heads": 8,
    "head_dim": 128,
    "max_position_embeddings": 40960,
}
SMALL = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "head_dim": 8}


def main(folder: Path, tokenizer: str, small: bool) -> None:
    words = transformers.AutoTokenizer.from_pretrained(tokenizer)
    sizes = QWEN3_8B | (SMALL | {"vocab_size": len(words)} if small else {})
    config = transformers.Qwen3Config(**sizes, eos_token_id=words.eos_token_id)
    transformers.set_seed(0)
    with torch.device(best_device()), torch.no_grad():
        model = transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)
        # So that the likeliest token is always one that the tokenizer knows.
        model.lm_head.weight[len(words) :] = 0
    model.save_pretrained(folder)
    words.save_pretrained(folder)
    prompting, rng = load_recipe("24gb").prompting, random.Random(0)

    def text(tokens: int) -> str:
        return "".join(rng.choices([" a", " b", " n", " +", " ="], k=tokens))

    given, answer = prompting.context - prompting.max_tokens, prompting.max_tokens - 1
    store_lines(folder / "rows.jsonl", (Row(text(given), "", text(answer)) for _ in range(96)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tokenizer", default=load_recipe("tiny").base)
    parser.add_argument("--small", action="store_true", help="two narrow layers, for a trial")
    main(**vars(parser.parse_args()))
