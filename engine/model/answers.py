"""Finds the proof in a model's reply, and maps it back onto the goal."""

import contextlib
import re
from typing import TypeVar

import msgspec

from proofgrove.engine.source.layout import clean, hang, indent_of
from proofgrove.engine.source.outline import Command, outline

T = TypeVar("T")

_BLOCK = re.compile(
    r"```[ \t]*(?:lean4?|tactics)?[ \t]*\n(.*?)(?:```|\Z)", re.DOTALL | re.IGNORECASE
)
_TERM_SORRY = re.compile(r":=\s*sorry\b")
_DECLARING = ("theorem", "lemma", "example")


def after_thoughts(reply: str) -> str:
    return reply.rpartition("</think>")[2].replace("\r\n", "\n")


def code_blocks(reply: str) -> list[str]:
    """A block that was cut off counts too."""
    return [block for block in _BLOCK.findall(after_thoughts(reply)) if block.strip()]


def object_in(reply: str, shape: type[T]) -> T | None:
    """The JSON object among a reply's words, if it has that shape."""
    said = after_thoughts(reply)
    with contextlib.suppress(msgspec.MsgspecError):
        return msgspec.json.decode(
            said[said.find("{") : said.rfind("}") + 1], type=shape, strict=False
        )
    return None


def _tactic_sorries(script: str) -> str:
    """A sorry in tactic mode leaves a goal that the search can take up."""
    return _TERM_SORRY.sub(":= by sorry", script)


def continuation(completion: str, margin: int | None) -> str:
    """The tactics that a raw completion adds, moved left by `margin`, or by their own."""
    lines = completion.expandtabs(2).replace("\r\n", "\n").strip("\n").split("\n")
    margin = indent_of(lines[0]) if margin is None else margin
    kept = []
    for line in lines:
        if line.strip() and indent_of(line) < margin and line[0] not in " |-/":
            break
        kept.append(line[min(margin, indent_of(line)) :].rstrip())
    return _tactic_sorries("\n".join(kept).rstrip())


def _as_have(lemma: Command) -> str:
    claim = re.sub(r"^\w+", "have", lemma.signature)
    return f"{hang(claim, 2)} := by\n  {hang(lemma.script or 'sorry', 2)}"


def proof_in(reply: str, name: str, known: str = "") -> str:
    """The proof in the last code block. The model's own helper lemmas become `have`s.

    Its restatement of the theorem is dropped, so it cannot change what is proved. A lemma that it
    only copied from the prompt, `known`, is dropped too.
    """
    blocks = code_blocks(reply)
    if not blocks:
        return ""
    declared = [c for c in outline(clean(blocks[-1])) if c.keyword in _DECLARING]
    if not declared:
        return _tactic_sorries(clean(re.sub(r"\A\s*by\b", "", blocks[-1])))
    main = next((c for c in reversed(declared) if c.name == name), declared[-1])
    helpers = [
        _as_have(lemma)
        for lemma in declared[: declared.index(main)]
        if lemma.is_theorem and lemma.name != name and lemma.signature not in known
    ]
    return _tactic_sorries("\n".join([*helpers, main.script]).strip("\n"))
