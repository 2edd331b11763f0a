"""A model in this process, run by transformers in batches."""

import asyncio
import gc
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

import torch
import transformers

from proofgrove.engine.model.backend import (
    ROUND_TRIP_TEXT,
    ModelError,
    PromptTooLong,
    Query,
    Reply,
    cut_at_stop,
    require_round_trip,
)

_BATCH = {"cuda": 32, "mps": 8, "cpu": 16}


def best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def has_bfloat16() -> bool:
    """Whether the best device computes with it natively."""
    if best_device() == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return best_device() == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _sample(logits: torch.Tensor, query: Query) -> torch.Tensor:
    """As in vLLM's `--generation-config vllm`, the model's own file sets no sampling value."""
    if query.temperature == 0:
        return logits.argmax(-1)
    scores: Any = logits / query.temperature
    if query.top_p < 1:
        scores = transformers.TopPLogitsWarper(query.top_p)(scores, scores)
    return torch.multinomial(scores.softmax(-1), 1)[:, 0]


@dataclass(eq=False)
class _Row:
    query: Query
    tokens: tuple[int, ...]
    reply: asyncio.Future[Reply] = field(default_factory=asyncio.Future)
    generated: list[int] = field(default_factory=list)


class LocalModel:
    """Queries that arrive while a batch runs form the next. Each is answered as its row ends."""

    def __init__(self, name: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        device = best_device()
        try:
            self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name)
            loader: Any = transformers.AutoModelForCausalLM
            dtype = (
                torch.bfloat16 if has_bfloat16() else "auto" if device != "cpu" else torch.float32
            )
            self._model = loader.from_pretrained(name, dtype=dtype).to(device)
        except (OSError, ValueError, RuntimeError) as error:
            message = f"Cannot load the model {name}: {str(error).splitlines()[0]} Check --model."
            raise ModelError(message, is_permanent=True) from error
        require_round_trip(self._decode(self._tokenizer.encode(ROUND_TRIP_TEXT)), name)
        ends = self._model.generation_config.eos_token_id or self._tokenizer.eos_token_id
        self._ends = list(ends) if isinstance(ends, list) else [ends]
        self.name = name
        self.context: int | None = getattr(self._model.config, "max_position_embeddings", None)
        self._batch_size = _BATCH[device]
        self._waiting: list[_Row] = []
        self._runner: asyncio.Task[None] | None = None

    async def close(self) -> None:
        if self._runner:
            await self._runner
        # A trainer's process may need the GPU next.
        self._model = None
        gc.collect()
        torch.cuda.empty_cache()

    async def generate(self, query: Query) -> Reply:
        row = _Row(query, tuple(self._encode(query)))
        if self.context and len(row.tokens) >= self.context:
            raise PromptTooLong
        self._waiting.append(row)
        if self._runner is None or self._runner.done():
            self._runner = asyncio.create_task(self._run_batches())
        return await row.reply

    def _encode(self, query: Query) -> list[int]:
        if isinstance(query.prompt, str):
            return list(self._tokenizer.encode(query.prompt))
        if not self._tokenizer.chat_template:
            message = f"{self.name} is no chat model. Pass --profile deepseek-v1.5 for raw text."
            raise ModelError(message, is_permanent=True)
        messages = [{"role": role, "content": said} for role, said in query.prompt]
        text = self._tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, tokenize=False
        )
        return list(self._tokenizer.encode(text, add_special_tokens=False))

    def _decode(self, tokens: list[int]) -> str:
        return str(self._tokenizer.decode(tokens, skip_special_tokens=True))

    async def _run_batches(self) -> None:
        """If memory runs out, the rows go on in smaller batches, from the tokens that they have."""
        size, sampling = self._batch_size, attrgetter("query.temperature", "query.top_p")
        while waiting := [row for row in self._waiting if not row.reply.done()]:
            self._waiting = waiting
            rows = [row for row in waiting if sampling(row) == sampling(waiting[0])][:size]
            try:
                await asyncio.to_thread(self._run_batch, rows)
            except (RuntimeError, ValueError, IndexError) as error:
                left = [row for row in rows if not row.reply.done()]
                # Only CUDA has an exception of its own for a lack of memory.
                if len(rows) > 1 and "memory" in str(error):
                    size = max(len(left) // 2, 1)
                    continue
                for row in left:
                    message = f"Generation failed: {str(error).splitlines()[0]}"
                    row.reply.set_exception(ModelError(message))
        self._waiting = []

    @torch.inference_mode()
    def _run_batch(self, rows: list[_Row]) -> None:
        """Unlike `generate`, it reads equal prompts once, and drops each row as it ends."""
        query, device = rows[0].query, self._model.device
        texts = [(*row.tokens, *row.generated) for row in rows]
        prompts = list(dict.fromkeys(texts))
        width = max(map(len, prompts))
        tokens = torch.tensor([[0] * (width - len(p)) + [*p] for p in prompts], device=device)
        mask = torch.tensor([[0] * (width - len(p)) + [1] * len(p) for p in prompts], device=device)
        sources, cache = [prompts.index(text) for text in texts], None
        if query.seed is not None:
            torch.manual_seed(query.seed)
        while True:
            positions = (mask.cumsum(1) - 1).clamp(min=0)[:, -tokens.shape[1] :]
            output = self._model(
                input_ids=tokens,
                attention_mask=mask,
                position_ids=positions,
                cache=cache,
                use_cache=True,
                logits_to_keep=1,
            )
            sampled = _sample(output.logits[sources, -1].float(), query)
            unfinished = [
                n for n, token in enumerate(sampled.tolist()) if not self._add_token(rows[n], token)
            ]
            if not unfinished:
                return
            kept, cache = [sources[n] for n in unfinished], output.cache
            if kept != list(range(len(mask))):
                cache.reorder_cache(torch.tensor(kept, device=device))
            tokens = sampled[unfinished, None]
            mask = torch.nn.functional.pad(mask[kept], (0, 1), value=1)
            rows, sources = [rows[n] for n in unfinished], list(range(len(unfinished)))

    def _add_token(self, row: _Row, token: int) -> bool:
        """Adds the token, answers the row if it has ended, and says whether it has."""
        if row.reply.done():
            return True
        row.generated.append(token)
        generated, query = row.generated, row.query
        # A token holds at least one byte.
        tail = self._decode(generated[-max((len(s.encode()) for s in query.stop), default=0) - 1 :])
        has_ended = generated[-1] in self._ends or any(stop in tail for stop in query.stop)
        is_full = self.context is not None and len(row.tokens) + len(generated) >= self.context
        is_finished = has_ended or is_full or len(generated) >= query.max_tokens
        if is_finished:
            reply = Reply(
                cut_at_stop(self._decode(generated), query.stop), len(generated), not has_ended
            )
            row.reply.get_loop().call_soon_threadsafe(_answer, row.reply, reply)
        return is_finished


def _answer(future: asyncio.Future[Reply], reply: Reply) -> None:
    if not future.done():
        future.set_result(reply)
