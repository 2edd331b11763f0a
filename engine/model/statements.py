"""States a goal as a theorem that a model can read, with the context that it needs."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from proofgrove.engine.source.names import WORD, fresh_names
from proofgrove.engine.source.outline import Command, outline

_DEFINING = ("def", "abbrev", "structure", "class", "inductive", "instance", "opaque", "axiom")
_NOTATION = ("notation", "infix", "infixl", "infixr", "prefix", "postfix")
_HIDDEN_NAME = re.compile(r"([^\s(\[{,]+)✝[⁰¹²³⁴⁵⁶⁷⁸⁹]*")
_NEARBY_LEMMAS = 6
_CONTEXT_LIMIT = 6000
"""Characters. Provers are trained on short problems, and do worse with more."""
_MATHLIB_HEADER = "import Mathlib\nimport Aesop\n\nset_option maxHeartbeats 400000\n"


@dataclass(frozen=True)
class Statement:
    name: str
    text: str
    """From `theorem` up to the `:=`."""
    prologue: str = ""
    """The tactic after which the real goal has the statement's names."""

    def with_prologue(self, script: str) -> str:
        return f"{self.prologue}\n{script}" if self.prologue else script


def state_goal(goal: str, name: str) -> Statement:
    context, _, target = goal.partition("⊢ ")
    entries = [" ".join(entry.split()) for entry in re.split(r"\n(?=\S)", context) if entry.strip()]
    hidden = [
        label for entry in entries for label in entry.partition(" :")[0].split() if "✝" in label
    ]
    wishes = [label.partition("✝")[0] for label in hidden]
    names = dict(zip(hidden, fresh_names(_HIDDEN_NAME.sub("", goal), wishes), strict=True))
    binders = []
    for entry in entries:
        labels, _, kind = entry.partition(" : ")
        if labels.startswith("inst✝"):
            binders += [f"[{kind}]"] * len(labels.split())
        else:
            binders.append(f"({entry})")
    shown = " ".join(["theorem", name, *binders, ":", " ".join(target.split())])
    shown = _HIDDEN_NAME.sub(lambda label: names.get(label[0], label[1]), shown)
    labels = " ".join("_" if label.startswith("inst✝") else names[label] for label in hidden)
    renamed = re.sub(r"^(_ ?)+", "", labels)
    text = textwrap.fill(
        shown, 100, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
    )
    return Statement(name, text, f"rename_i {renamed}" if renamed else "")


class PromptContext:
    """What stands above a hole. An excerpt may lack section variables that its statement uses."""

    def __init__(self, above: str, *, is_excerpt: bool = False) -> None:
        commands = outline(above)
        self._has_variables = is_excerpt or any(c.keyword == "variable" for c in commands[:-1])
        self._own = own = commands[-1] if commands else None
        self._commands = commands[:-1]
        self._name = own.name if own and own.is_theorem else "goal"
        doc = re.search(
            r"/--((?:(?!-/).)*)-/\s*(?:@\[.*?\]\s*)?[\w\s]*\Z",
            above[: own.start] if own else "",
            re.DOTALL,
        )
        self._is_whole_proof = own and own.is_theorem and re.fullmatch(r":=\s*(by\s*)?", own.value)
        self.informal = doc[1].strip() if doc and self._is_whole_proof else ""

    def statement(self, goal: str, is_root: bool) -> Statement:
        """The author's own words where the hole is a whole proof, as printing drops ascriptions."""
        if is_root and self._own and self._is_whole_proof and not self._has_variables:
            return Statement(self._name, re.sub(r"^lemma", "theorem", self._own.signature))
        return state_goal(goal, self._name if is_root else f"{self._name}_step")

    def header(self, statement: Statement, room: int) -> str:
        """Imports and `open`s, then as many definitions and nearby lemmas as fit, in file order."""
        imports = [c.text for c in self._commands if c.keyword == "import"]
        uses_mathlib = any("Mathlib" in line for line in imports)
        top = _MATHLIB_HEADER if uses_mathlib else "".join(f"{line}\n" for line in imports[:8])
        scope = [c.text for c in self._in_scope("open")]
        if self._own and self._own.namespace:
            scope.append(f"namespace {self._own.namespace}")
        if len(top) > room / 4:
            top = ""
        room = min(room, _CONTEXT_LIMIT) - len(top) - sum(map(len, scope))
        chosen = {}
        for command in self._relevant(statement.text):
            text = f"{command.signature} := by\n  sorry" if command.is_theorem else command.text
            if command.is_theorem and "sorry" not in command.text and len(command.value) < 300:
                text = command.text
            if len(text) + 2 <= room:
                chosen[command.start] = re.sub(r" +$", "", text, flags=re.MULTILINE)
                room -= len(text) + 2
        variables = [c.text for c in self._in_scope("variable") if chosen and len(c.text) < room]
        parts = [
            top.rstrip(),
            "\n".join(scope),
            "\n".join(variables),
            *map(chosen.get, sorted(chosen)),
        ]
        return "".join(f"{part}\n\n" for part in parts if part)

    def _in_scope(self, keyword: str) -> list[Command]:
        scopes: list[list[Command]] = [[]]
        for index, command in enumerate(self._commands):
            if command.keyword in ("namespace", "section", "mutual"):
                scopes.append([])
            elif command.keyword == "end" and len(scopes) > 1:
                scopes.pop()
            elif command.keyword == keyword and (
                not command.text.endswith(" in") or index == len(self._commands) - 1
            ):
                scopes[-1].append(command)
        return [command for scope in scopes for command in scope]

    def _relevant(self, statement: str) -> Sequence[Command]:
        """The definitions that the statement reaches, then the lemmas most like it."""
        words = set(WORD.findall(statement))
        needed = []
        for command in reversed(self._commands):
            symbols = re.findall(r'"\s*(\S+?)\s*"', command.text)
            if (command.keyword in _DEFINING and command.name.rpartition(".")[2] in words) or (
                command.keyword in _NOTATION and any(symbol in statement for symbol in symbols)
            ):
                needed.append(command)
                words |= set(WORD.findall(command.text))
        telling = {word for word in WORD.findall(statement) if len(word) > 2} - {"theorem"}

        def likeness(command: Command) -> int:
            return len(telling.intersection(WORD.findall(command.signature)))

        lemmas = [c for c in reversed(self._commands) if c.is_theorem and likeness(c)]
        return [*needed, *sorted(lemmas, key=likeness, reverse=True)[:_NEARBY_LEMMAS]]
