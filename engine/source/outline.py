"""Reads the declarations of Lean source by their layout, for prompts and for proofs to imitate.

Whatever is made of them is checked by Lean, so a misreading costs a candidate and no more.
"""

import functools
import itertools
import re
from dataclasses import dataclass

from proofgrove.engine.source.layout import clean, hang, unhang

_NOISE = re.compile(r'/-|--[^\n]*|"(?:[^"\\]|\\.)*"|\'(?:[^\'\\\n]|\\.)\'', re.DOTALL)
_MODIFIERS = r"(?:(?:private|protected|public|nonrec|noncomputable|partial|local|scoped|meta)\s+)*"
_HEAD = re.compile(
    rf"\s*(?:@\[(?:[^\[\]]|\[[^\]]*\])*\]\s*)*{_MODIFIERS}(\w+)[ \t]*([^\s:({{\[⦃]*)"
)
_COMMAND_START = re.compile(
    r"^(?!(?:where|termination_by|decreasing_by|deriving|by|fun)\b)[a-z@#]", re.M
)
_SIGNATURE_PARTS = re.compile(
    r"[(\[{⟨⦃]|[)\]}⟩⦄]|:=|\b(?:let|have|letI|haveI)\b|\bwhere\b|^ *\|(?= )", re.M
)
_PROOF_END = re.compile(r"^\s*(?:termination_by|decreasing_by|where)\b", re.MULTILINE)


def blank_comments(text: str) -> str:
    """Comments become blanks, so that offsets stay as they were."""
    pieces, position = [], 0
    while found := _NOISE.search(text, position):
        end, depth = found.end(), int(found[0] == "/-")
        for mark in re.compile("/-|-/").finditer(text, end) if depth else ():
            depth += 1 if mark[0] == "/-" else -1
            end = mark.end()
            if not depth:
                break
        piece = text[found.start() : end]
        pieces += [text[position : found.start()], piece if piece[0] in "\"'" else _blank(piece)]
        position = end
    return "".join([*pieces, text[position:]])


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


@dataclass(frozen=True)
class Command:
    keyword: str
    name: str
    """As written, without its namespace."""
    namespace: str
    start: int
    """The offset of its keyword."""
    text: str
    """From its keyword on, with comments blanked."""

    @property
    def is_theorem(self) -> bool:
        return self.keyword in ("theorem", "lemma")

    @property
    def full_name(self) -> str:
        if self.name.startswith("_root_."):
            return self.name.removeprefix("_root_.")
        return ".".join(filter(None, [self.namespace, self.name]))

    @functools.cached_property
    def value_start(self) -> int:
        """Where in `text` the `:=`, the `where` or the first equation stands."""
        depth = bindings = 0
        for part in _SIGNATURE_PARTS.finditer(self.text):
            mark = part[0].strip()
            depth += (mark in "([{⟨⦃") - (mark in ")]}⟩⦄")
            if depth == 0 and mark.startswith(("let", "have")):
                bindings += 1
            elif depth == 0 and mark == ":=" and bindings:
                bindings -= 1
            elif mark == "|" and re.search(r"\bmatch\b", self.text[: part.start()]):
                continue
            elif depth == 0 and mark in (":=", "where", "|"):
                return part.start()
        return len(self.text)

    @property
    def signature(self) -> str:
        return self.text[: self.value_start].rstrip()

    @property
    def value(self) -> str:
        """Without any termination clause or `where` helpers."""
        value = self.text[self.value_start :]
        end = _PROOF_END.search(value, 1)
        return value[: end.start() if end else None].rstrip()

    @functools.cached_property
    def script(self) -> str:
        """Its proof as tactics, or nothing where that takes more than rewording."""
        value = re.sub(r"\n\s*\n", "\n", re.sub(r" +$", "", self.value, flags=re.MULTILINE))
        if value.lstrip().startswith("|"):
            return "intro\n" + clean(value)
        if block := re.match(r":=\s*by(?: *\n| +)", value):
            rest = value[block.end() :]
            return clean(rest) if block[0].endswith("\n") else _continued(rest)
        if value.startswith(":="):
            return _continued("exact " + value[2:].strip())
        return ""


def _continued(text: str) -> str:
    """Tactics that began in the middle of a line. Later lines go on from the first."""
    first, _, rest = text.partition("\n")
    return hang(f"{first}\n{clean(rest)}", 2) if rest else unhang(first, 0)


@functools.lru_cache(maxsize=256)
def outline(text: str) -> tuple[Command, ...]:
    """The commands that start at the margin."""
    code = blank_comments(text)
    starts = [found.start() for found in _COMMAND_START.finditer(code)]
    commands: list[Command] = []
    scopes: list[str] = []
    for start, stop in itertools.pairwise([*starts, len(code)]):
        head = _HEAD.match(code, start, stop)
        if head is None or (not head[1].isalpha() and "_" not in head[1]):
            continue
        keyword, name = head[1], head[2].rstrip(".")
        body = code[head.start(1) : stop].rstrip().replace("\r", " ")
        commands.append(Command(keyword, name, ".".join(filter(None, scopes)), head.start(1), body))
        if keyword in ("namespace", "section", "mutual"):
            scopes.append(name if keyword == "namespace" else "")
        elif keyword == "end" and scopes:
            scopes.pop()
    return tuple(commands)
