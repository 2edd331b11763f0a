"""How much of GRPO's update is left after its adapter is merged into bfloat16 weights.

Usage: python -m benchmarks.merge_loss MODEL [--steps N]

It trains at `24gb`'s rank and rate, on short samples with a scripted reward. "Kept" is the change
that merging makes, projected on the adapter's own; "error" is their distance, over the adapter's
length. It holds the model twice.
"""

import argparse
import contextlib
import copy
import tempfile
from pathlib import Path
from statistics import fmean

import msgspec
import peft
import torch

from proofgrove.engine.settings import Settings
from proofgrove.training.fitting import TrainerInput
from proofgrove.training.folder import Plan, store_lines
from proofgrove.training.merging import merged
from proofgrove.training.recipe import load_recipe
from proofgrove.training.trainers import make_trainer

PROMPTS = [f"theorem t (n : Nat) : n ≤ n + {k} := by\n" for k in range(10, 26)]


def starts_a_word(completions: list[str], **_: object) -> list[float]:
    return [float(text.startswith(" ")) for text in completions]


def trained(model: str, steps: int):
    recipe, replace = load_recipe("24gb"), msgspec.structs.replace
    recipe = replace(
        recipe,
        prompting=replace(recipe.prompting, max_tokens=2),
        grpo=replace(recipe.grpo, steps=steps, micro_batch=recipe.grpo.batch),
    )
    with tempfile.TemporaryDirectory() as place:
        store_lines(Path(place, "rows.jsonl"), ({"prompt": prompt} for prompt in PROMPTS))
        given = TrainerInput(place, place, model, None, Settings(), None)
        trainer = make_trainer(given, Plan(recipe), starts_a_word)
        trainer.train()
    rewards = [entry["reward"] for entry in trainer.state.log_history if "reward" in entry]
    print(f"The reward went from {fmean(rewards[:20]):.2f} to {fmean(rewards[-20:]):.2f}.")
    network = trainer.accelerator.unwrap_model(trainer.model, keep_fp32_wrapper=False)
    # On a CPU the frozen weights are in 32 bits.
    for weight in network.parameters():
        weight.data = weight.data if weight.requires_grad else weight.data.bfloat16()
    tokens = trainer.processing_class(PROMPTS, return_tensors="pt").input_ids
    return network.eval(), tokens.to(network.device)


def logits(model, tokens):
    """Each layer is in 32 bits while it runs, so that only the weights' rounding shows."""

    def widen(layer, *_) -> None:
        layer.float()

    def narrow(layer, *_) -> None:
        layer.bfloat16()

    with contextlib.ExitStack() as hooks:
        for layer in model.modules():
            if any(p.dtype == torch.bfloat16 for p in layer.parameters(recurse=False)):
                hooks.enter_context(layer.register_forward_pre_hook(widen))
                hooks.enter_context(layer.register_forward_hook(narrow))
        # TRL binds `forward` to the trained model, so a copy's would run the original.
        hidden = model.get_decoder()(input_ids=tokens).last_hidden_state
        return model.get_output_embeddings()(hidden)


def compared(pairs) -> str:
    sums = sum(
        torch.stack([(a * b).sum(), (a - b).square().sum(), b.square().sum()]) for a, b in pairs
    )
    return f"kept {sums[0] / sums[2]:6.1%}, error {(sums[1] / sums[2]).sqrt():6.1%}"


@torch.no_grad()
def report(model, tokens, steps: int) -> None:
    adapted = logits(model, tokens)
    with model.disable_adapter():
        base = logits(model, tokens)
    layers = {
        name: layer
        for name, layer in model.get_base_model().named_modules()
        if isinstance(layer, peft.tuners.lora.Linear)
    }
    merges = {"nearest": lambda m: m.merge_and_unload(), "stochastic": lambda m: merged(m, 0)}
    for name, merge in merges.items():
        twin = merge(copy.deepcopy(model))
        weights = compared(
            (twin.get_submodule(n).weight.float() - layer.weight, layer.get_delta_weight("default"))
            for n, layer in layers.items()
        )
        outputs = compared([(logits(twin, tokens) - base, adapted - base)])
        print(f"{steps} steps, {name:<10} weights: {weights}; logits: {outputs}")
        del twin


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--steps", type=int, default=load_recipe("24gb").grpo.steps)
    arguments = parser.parse_args()
    report(*trained(arguments.model, arguments.steps), arguments.steps)
