"""The user's hints, as candidates that come before all others."""

from collections.abc import Iterator, Mapping, Sequence

from proofgrove.engine.builtin.candidate import Candidate
from proofgrove.engine.lean.protocol import NameKind
from proofgrove.engine.source.layout import clean
from proofgrove.engine.source.names import DOTTED_NAME

_USES = ("apply {}", "rw [{}]", "rw [← {}]", "simp [{}]", "simp_all [{}]", "grind [{}]")
_JOINT_USES = ("simp [{}]", "simp_all [{}]", "grind [{}]", "nlinarith [{}]")


def hinted_names(hints: Sequence[str]) -> list[str]:
    return [name for hint in hints for name in DOTTED_NAME.findall(hint)]


def hint_candidates(
    hints: Sequence[str], parses: Mapping[str, bool], kinds: Mapping[str, NameKind]
) -> Iterator[Candidate]:
    """A hint is a tactic, or names lemmas. Words that are neither are left to the model."""
    texts = [clean(hint) for hint in hints if parses[hint]]
    words = hinted_names([hint for hint in hints if not parses[hint]])
    names = [name for name in words if kinds.get(name) in ("theorem", "definition")]
    texts += [use.format(name) for name in names for use in _USES]
    texts += [use.format(", ".join(names)) for use in _JOINT_USES if names]
    # The cost is what puts a hint first. One that proves slow gets more time, like any other.
    return (Candidate(text, "hint", 0.9, 0.001, is_draft=True) for text in texts)
