"""A project, a model and a preset, all small enough to train in seconds."""

import json
import random

PRESET = """
like = "tiny"
prompting = { context = 128, max-tokens = 16, temperature = 1.0 }
extract = { theorems = 0, per-file = 0, held-out = 0.2 }
pretrain = { tokens = 1000, length = 256, rate = 1e-3, warm-up = 0 }
annotate = { proofs = 3 }
sft = { length = 256, batch = 1, rate = 1e-2, warm-up = 2, epochs = 6 }
iterate = { statements = 3, seconds = 20, generations = 1, tokens = 500 }
grpo = { candidates = 8, group = 4, batch = 4, micro-batch = 4, steps = 2 }
evaluate = { theorems = 4, searched = 2, generations = 8 }
"""
STEPPED = "theorem stepped (p q : Prop) : p ∧ q → q ∧ p := by\n  intro h\n  constructor\n  · exact h.2\n  · exact h.1\n"  # noqa: E501
WORDS = """Complete the following Lean 4 code with explanatory comments preceding each line of code:

```lean4
theorem t1 (n k : Nat) : n ≤ n + k := by
  omega

  exact
```"""


def write_project(folder, files=5, theorems=8):
    """`omega` proves all, but a third cite a lemma whose name no small model could learn."""
    rng = random.Random(0)
    folder.mkdir()
    for number in range(files):
        lemma = "".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=8))
        lines = [f"theorem {lemma} (n k : Nat) : n ≤ n + k + {number} := by omega"]
        for k in range(1, theorems):
            proof = "omega" if rng.randrange(3) else f"exact {lemma} n {k}"
            lines.append(f"theorem t{k} (n : Nat) : n ≤ n + {k} + {number} := by\n  {proof}")
        (folder / f"F{number}.lean").write_text("\n\n".join(lines) + "\n")
    return folder


def write_model(folder):
    """Its vocabulary is a few hundred tokens, since the logits are most of the work."""
    import transformers

    from tests.real_model import MODEL

    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    tokenizer = tokenizer.train_new_from_iterator([WORDS], 1000, show_progress=False)
    config = transformers.LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=1,
        num_attention_heads=2,
        tie_word_embeddings=True,
        eos_token_id=tokenizer.eos_token_id,
    )
    transformers.set_seed(0)
    transformers.LlamaForCausalLM(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]
