"""What a search learns from the proofs that the gate turns down."""

import asyncio
from collections import Counter

from proofgrove.engine.lean.results import Fault
from proofgrove.engine.source.names import WORD

_TO_BAR = 2
_TO_GIVE_UP = 3


class Objections:
    def __init__(self) -> None:
        self.latest: Fault | None = None
        self.raised = asyncio.Event()
        self.spare_variables: tuple[str, ...] = ()
        """Section variables that a proof may not use, as they would join the signature."""
        self._linted: Counter[str] = Counter()
        self._from_context: Counter[str] = Counter()

    def add(self, fault: Fault) -> None:
        self.latest = fault
        if fault.kind == "signature":
            self.spare_variables = fault.names
        elif fault.kind == "linter":
            self._linted.update(fault.names)
        elif fault.kind == "context":
            self._from_context[fault.headline] += 1
        self.raised.set()

    @property
    def is_final(self) -> bool:
        """Whether the text around the hole has broken in one way under several sound proofs."""
        return any(count >= _TO_GIVE_UP for count in self._from_context.values())

    def bars(self, *steps: str) -> bool:
        """Whether they use a tactic to which a linter keeps objecting."""
        words = WORD.findall(" ".join(steps)) if self._linted else ()
        return any(self._linted[word] >= _TO_BAR for word in words)
