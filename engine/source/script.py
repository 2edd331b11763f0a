"""A tactic script as steps, each with the branches that belong to it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from proofgrove.engine.source.layout import hang, unhang
from proofgrove.engine.source.text import Place, Source

BULLET = "·"
_OPEN_ARM = " ?_"


@dataclass(frozen=True, slots=True)
class Branch:
    label: str
    """A bullet, `|`, or an arm such as `| zero =>`. Empty for a block, such as that of a `have`."""
    script: "Script"


@dataclass(frozen=True, slots=True)
class Tactic:
    text: str
    """At the margin, and without its branches."""
    branches: tuple[Branch, ...] = ()


Script = tuple[Tactic, ...]


def render(script: Script) -> str:
    return "\n".join(t.text + "".join(map(_render_branch, t.branches)) for t in script).lstrip("\n")


def _render_branch(branch: Branch) -> str:
    body, label = render(branch.script), branch.label and f"\n{branch.label}"
    goes_below = "\n" in body and branch.label not in (BULLET, "|")
    return label + ("\n  " if goes_below else " ") + hang(body, 2)


def followed_by(text: str, parts: Sequence[Script]) -> Script:
    """A tactic, and a script for each goal that it leaves, in its open arms if it has any.

    An open `have` leaves the old goal first, and then its own.
    """
    head, *arms = text.split("\n| ")
    if arms and len(arms) == len(parts) and all(arm.endswith(f"=>{_OPEN_ARM}") for arm in arms):
        labels = [f"| {arm.removesuffix(_OPEN_ARM)}" for arm in arms]
        return (Tactic(head, tuple(map(Branch, labels, parts))),)
    if len(parts) == 2 and text.startswith("have ") and text.endswith(f":={_OPEN_ARM}"):
        stated = Tactic(f"{text.removesuffix(_OPEN_ARM)} by", (Branch("", parts[1]),))
        return (stated, *parts[0])
    if len(parts) == 1:
        return (Tactic(text), *parts[0]) if text else parts[0]
    return (Tactic(text, tuple(Branch(BULLET, part) for part in parts)),)


def bulleted(steps: Sequence[str], counts: Sequence[int], parts: Sequence[Script]) -> Script:
    """Steps that each turn the first goal into `counts` goals, and `parts` for those left over."""
    pending, left_over = zip(steps, counts, strict=True), iter(parts)

    def next_goal() -> Script:
        if (step := next(pending, None)) is None:
            return next(left_over)
        text, count = step
        if text.startswith(f"{BULLET} "):
            text = unhang(text[2:], 2)
        return followed_by(text, [next_goal() for _ in range(count)])

    return next_goal()


def for_any_goal(scripts: Sequence[Script]) -> Script:
    """One script for a sorry that stands for several goals, and is run on each by itself."""
    distinct = [Branch("|", script) for script in dict.fromkeys(scripts)]
    return (Tactic("solve", tuple(distinct)),) if distinct[1:] else scripts[0]


class Span(msgspec.Struct, frozen=True):
    """Where Lean's parser found a tactic, and the tactics of each block in it."""

    start: Place
    stop: Place
    blocks: tuple[tuple["Span", ...], ...]


def script_of(source: Source, spans: Sequence[Span], start: int = 0) -> Script:
    """The tactics that follow the offset `start`, each with the comments above it."""
    script: list[Tactic] = []
    for span in spans:
        tactic, start = _tactic_at(source, span, start), source.offset(span.stop)
        if tactic.text != BULLET:
            script.append(tactic)
            continue
        if not script or any(branch.label != BULLET for branch in script[-1].branches):
            script.append(Tactic(""))
        bullet = Branch(BULLET, tactic.branches[0].script)
        script[-1] = Tactic(script[-1].text, (*script[-1].branches, bullet))
    return tuple(part for tactic in script for part in _with_arms_closed(tactic))


def _with_arms_closed(tactic: Tactic) -> Script:
    bullets = [branch.script for branch in tactic.branches if branch.label == BULLET]
    return followed_by(tactic.text, bullets) if bullets[1:] else (tactic,)


def _tactic_at(source: Source, span: Span, start: int) -> Tactic:
    """Only blocks that end the tactic are branches: a single one, or those after a `|`."""

    def between(start: int, stop: int) -> str:
        return unhang(source.text[start:stop].lstrip(" \n;"), span.start.column).rstrip()

    blocks = [block for block in span.blocks if block]
    starts = [source.offset(block[0].start) for block in blocks]
    stops = [source.offset(block[-1].stop) for block in blocks]
    whole = Tactic(between(start, source.offset(span.stop)))
    if not blocks or stops[-1] != source.offset(span.stop):
        return whole
    scripts = [script_of(source, block, at) for block, at in zip(blocks, starts, strict=True)]
    first, *labels = map(between, [start, *stops], starts)
    head, is_arm, label = first.rpartition("\n|")
    if is_arm and all(re.fullmatch(r"\|.*", label) for label in labels):
        return Tactic(head, tuple(map(Branch, [f"|{label}", *labels], scripts)))
    return (
        whole
        if labels or "--" in first.split("\n")[-1]
        else Tactic(first, (Branch("", scripts[0]),))
    )
