"""A script without the facts that its proof does not use, and without names that nothing cites."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from proofgrove.engine.source.names import NAMED_FACT, WORD
from proofgrove.engine.source.script import Script, Tactic, render

_BRACKETED = re.compile(r"\A(have .* := )\((by [^()]*)\)\Z")


def _tactics(script: Script) -> Iterator[Tactic]:
    for tactic in script:
        yield tactic
        for branch in tactic.branches:
            yield from _tactics(branch.script)


def _name(tactic: Tactic) -> str:
    return found[1] if (found := NAMED_FACT.match(tactic.text)) else ""


def _rewritten(script: Script, rewrite: Callable[[Tactic, Script], Script]) -> Script:
    """`rewrite` gets each tactic with those that follow it in its block."""
    return tuple(
        replace(
            new,
            branches=tuple(replace(b, script=_rewritten(b.script, rewrite)) for b in new.branches),
        )
        for index, tactic in enumerate(script, 1)
        for new in rewrite(tactic, script[index:])
    )


def states_facts(script: Script) -> bool:
    return any(map(_name, _tactics(script)))


def without_facts(script: Script, unused: Iterable[str]) -> Script:
    """A name that several facts share goes only if `unused` has it as often."""
    kept = Counter(map(_name, _tactics(script))) - Counter(unused)
    return _rewritten(script, lambda tactic, _: (tactic,) if _name(tactic) in kept else ())


def without_idle_names(script: Script) -> Script:
    """An instance that only automation reads needs no name. A fact with a statement keeps it.

    On a line of its own, a `by` needs no brackets either.
    """

    def unnamed(tactic: Tactic, rest: Script) -> Script:
        found, cited = NAMED_FACT.match(tactic.text), WORD.findall(render(rest))
        if not found or found[2] != ":=" or found[1] in cited or "this" in cited:
            return (replace(tactic, text=_BRACKETED.sub(r"\1\2", tactic.text)),)
        return (replace(tactic, text=f"have := {tactic.text[found.end() :]}"),)

    return _rewritten(script, unnamed)
