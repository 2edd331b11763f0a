"""What the engine asks of a language model, wherever it runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

Message = tuple[str, str]
"""A role, and what it says."""

ROUND_TRIP_TEXT = "theorem t (n : ℕ) (h₀ : ∀ x, x ≤ n) :\n    n ∣ 0 := by\n  exact ⟨0, rfl⟩"
REPLY_LIMIT = 1 << 20
"""Characters. The longest reasoning of any supported model is a tenth of that."""


@dataclass(frozen=True)
class Query:
    prompt: str | tuple[Message, ...]
    """Raw text to continue, or a conversation."""
    max_tokens: int
    temperature: float
    top_p: float = 1.0
    stop: tuple[str, ...] = ()
    seed: int | None = None

    @property
    def text(self) -> str:
        if isinstance(self.prompt, str):
            return self.prompt
        return "\n\n".join(f"{role}: {content}" for role, content in self.prompt)


@dataclass(frozen=True)
class Reply:
    text: str
    tokens: int
    is_truncated: bool


class ModelError(Exception):
    """The model gave no usable reply. The message says why, and what to do."""

    def __init__(self, message: str, *, is_permanent: bool = False) -> None:
        super().__init__(message)
        self.is_permanent = is_permanent


class PromptTooLong(ModelError):
    def __init__(self) -> None:
        super().__init__("The goal does not fit the model's context. Serve it with a longer one.")


class Backend(Protocol):
    name: str
    context: int | None
    """In tokens, if the backend tells."""

    async def generate(self, query: Query) -> Reply:
        """One sample. Cancelling it stops the generation."""

    async def close(self) -> None: ...


def cut_at_stop(text: str, stops: Sequence[str]) -> str:
    """Some servers ignore stop strings."""
    return text[: min((text.index(stop) for stop in stops if stop in text), default=None)]


def require_round_trip(decoded: str, name: str, redact: Callable[[str], str] = str) -> None:
    if ROUND_TRIP_TEXT not in decoded:
        name, shown = redact(name), redact(decoded)[:40]
        raise ModelError(
            f"The tokenizer of {name} garbles Lean text: it gives back {shown!r}. "
            "Upgrade transformers where the model runs; 5.3 to 5.15 misread DeepSeek's tokenizers.",
            is_permanent=True,
        )
