"""Prompt formats and sampling values, read from data."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from proofgrove.engine.errors import ProofgroveError

FILE_NAME = "proofgrove-profile.toml"
"""Beside a model's weights, it says how to prompt them."""
CHARACTERS_PER_TOKEN = 2.5
"""Low, as suits Lean's symbols."""
_BUNDLED = tomllib.loads(Path(__file__).with_name("profiles.toml").read_text("utf-8"))


class Profile(
    msgspec.Struct, frozen=True, kw_only=True, rename="kebab", forbid_unknown_fields=True
):
    kind: Literal["resume", "chat", "step"]
    prompt: str
    names: str = ""
    cot_prompt: str = ""
    always_cot: bool = False
    system: str = ""
    repair_prompt: str = ""
    repair_rounds: int = 0
    follows_instructions: bool = False
    stop: Annotated[tuple[str, ...], msgspec.Meta(max_length=4)] = ()
    temperature: float = 1.0
    top_p: float = 0.95
    max_tokens: Annotated[int, msgspec.Meta(gt=0)] = 2048
    context: Annotated[int, msgspec.Meta(gt=0)] = 4096

    def room(self, context: int, characters_per_token: float = CHARACTERS_PER_TOKEN) -> int:
        """The characters that a prompt may take, so that the reply fits `context` too."""
        return int((context - min(self.max_tokens, context // 2)) * characters_per_token)


def fill_slots(template: str, **slots: object) -> str:
    """One pass, so that braces in Lean text are never taken for slots."""
    return re.sub(r"\{(\w+)\}", lambda slot: str(slots.get(slot[1], slot[0])), template)


def _profile(table: dict[str, Any]) -> Profile:
    own = dict(table)
    base = _BUNDLED[own.pop("like")] if "like" in own else {}
    return msgspec.convert({**base, **own}, Profile)


def find_profile(choice: str, model: str) -> Profile:
    """`choice` is a profile's name or file. Without one, the model's folder or name decides."""
    if not choice and Path(model, FILE_NAME).is_file():
        choice = str(Path(model, FILE_NAME))
    choice = choice or next(n for n, t in _BUNDLED.items() if re.search(t["names"], model.lower()))
    if choice in _BUNDLED:
        return _profile(_BUNDLED[choice])
    try:
        return _profile(tomllib.loads(Path(choice).read_text("utf-8-sig")))
    except (OSError, ValueError, KeyError, msgspec.ValidationError) as error:
        raise ProofgroveError(
            f"Cannot use the profile {choice}: {error}.",
            f"Name one of {', '.join(_BUNDLED)}, or a profile's TOML file.",
        ) from error
