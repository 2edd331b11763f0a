"""Tokens a second, and peak memory on a GPU, in generation, `sft` and `grpo` as a preset has them.

Usage: python -m benchmarks.model_speed MODEL ROWS [--preset NAME] [--parts PART...] [--steps N]
                                         [--gigabytes N]

ROWS is the `sft/rows.jsonl` of a training run. GRPO's reward is a coin toss, so no Lean is needed.
With `--gigabytes`, PyTorch may take no more of the GPU than that, as on a smaller card.
"""

import argparse
import asyncio
import gc
import random
import tempfile
import time
from pathlib import Path

import msgspec
import torch
import transformers

from proofgrove.engine.model.backend import Query
from proofgrove.engine.model.local import LocalModel, best_device
from proofgrove.engine.settings import Settings
from proofgrove.training.fitting import TrainerInput
from proofgrove.training.folder import Plan, store_lines
from proofgrove.training.machine import shape_of, this_machine
from proofgrove.training.memory import GB, device_bytes
from proofgrove.training.recipe import load_recipe
from proofgrove.training.texts import Row
from proofgrove.training.trainers import make_trainer

SAMPLES = 32
LENGTH = 256


def show(name: str, tokens: float, seconds: float) -> None:
    peak = f"{torch.cuda.max_memory_allocated() / GB:6.1f} GB in tensors, "
    peak += f"{torch.cuda.max_memory_reserved() / GB:.1f} GB reserved"
    print(f"{name:<12}{tokens / seconds:9,.0f} tokens/s {peak * torch.cuda.is_available()}")


def start_afresh() -> None:
    gc.collect()
    if torch.cuda.is_available():
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()


async def generation(name: str, prompt: str) -> None:
    model = LocalModel(name)
    for length in (4, LENGTH):
        query, start = Query(prompt, length, temperature=1.0, top_p=0.95), time.perf_counter()
        replies = await asyncio.gather(*(model.generate(query) for _ in range(SAMPLES)))
    show("generation", sum(reply.tokens for reply in replies), time.perf_counter() - start)
    await model.close()


def peer_generation(name: str, prompt: str) -> None:
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.bfloat16)
    model.to(best_device())
    tokens = transformers.AutoTokenizer.from_pretrained(name)(prompt, return_tensors="pt")
    drawing = {"do_sample": True, "top_p": 0.95, "top_k": 0, "num_return_sequences": SAMPLES}
    for length in (4, LENGTH):
        start = time.perf_counter()
        made = model.generate(**tokens.to(model.device), **drawing, max_new_tokens=length)
    show("`generate`", made[:, tokens.input_ids.shape[1] :].numel(), time.perf_counter() - start)


class Stopwatch(transformers.TrainerCallback):
    """The first step warms up, and is not counted."""

    def __init__(self, steps: int) -> None:
        self.marks: list[tuple[float, float]] = []
        self._steps = steps

    def on_log(self, args, state, control, logs=None, **_) -> None:
        if "loss" in logs:
            self.marks.append((logs["num_tokens"], time.perf_counter()))
            control.should_training_stop = len(self.marks) > self._steps


def coin_toss(completions: list[str], **_: object) -> list[float]:
    return [float(random.getrandbits(1)) for _ in completions]


def training(stage: str, model: str, plan: Plan, rows: list[Row], steps: int) -> None:
    fitting, watch = plan.recipe.sft if stage == "sft" else None, Stopwatch(steps)
    with tempfile.TemporaryDirectory() as place:
        prompts = ({"prompt": row.given + row.state} for row in rows)
        store_lines(Path(place, "rows.jsonl"), rows if fitting else prompts)
        trainer = make_trainer(
            TrainerInput(place, place, model, fitting, Settings(), None), plan, coin_toss
        )
        trainer.add_callback(watch)
        trainer.train()
    (first, start), *_, (last, end) = watch.marks
    show(stage, last - first, end - start)
    estimate = device_bytes(stage, plan.recipe, shape_of(model), this_machine())
    print(f"{'':<12}The memory check asks for {estimate / GB:.1f} GB.")


def main(
    model: str, rows: Path, preset: str, parts: list[str], steps: int, gigabytes: float
) -> None:
    if gigabytes:
        torch.cuda.set_per_process_memory_fraction(gigabytes * GB / torch.cuda.mem_get_info()[1])
    examples = msgspec.json.Decoder(Row).decode_lines(rows.read_bytes())
    for part in parts:
        start_afresh()
        if part == "generation":
            asyncio.run(generation(model, examples[0].given))
            start_afresh()
            peer_generation(model, examples[0].given)
        else:
            training(part, model, Plan(load_recipe(preset)), examples, steps)


if __name__ == "__main__":
    parser, known = argparse.ArgumentParser(description=__doc__), ["generation", "sft", "grpo"]
    parser.add_argument("model")
    parser.add_argument("rows", type=Path)
    parser.add_argument("--preset", default="24gb")
    parser.add_argument("--parts", nargs="+", choices=known, default=known)
    parser.add_argument("--steps", type=int, default=3)
    parser.add_argument("--gigabytes", type=float, default=0)
    main(**vars(parser.parse_args()))
