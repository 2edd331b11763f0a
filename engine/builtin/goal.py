"""A node's first goal, as the rules read it."""

import re
from dataclasses import dataclass
from functools import cached_property

from proofgrove.engine.lean.protocol import Hypothesis, Shape
from proofgrove.engine.source.names import fresh_names, target_of

NUMERAL = re.compile(r"(?<![\w.])\d{1,100}(?!\d)")
"""Of a size that a rule can compute with."""


@dataclass(frozen=True)
class Goal:
    text: str
    shape: Shape

    @cached_property
    def target(self) -> str:
        return " ".join(target_of(self.text).split())

    @cached_property
    def facts(self) -> list[Hypothesis]:
        """The hypotheses that are proofs, and that a tactic can name."""
        return [h for h in self.shape.hypotheses if h.is_proof and h.name and not h.is_instance]

    @cached_property
    def induction_hypotheses(self) -> list[Hypothesis]:
        return [fact for fact in self.facts if fact.name.startswith("ih")]

    @cached_property
    def variables(self) -> list[Hypothesis]:
        """The data that a tactic can name."""
        return [
            h
            for h in self.shape.hypotheses
            if h.name and not (h.is_proof or h.is_instance or h.head == "Sort")
        ]

    def fresh_names(self, *wishes: str) -> list[str]:
        return fresh_names(" ".join([self.text, *self.shape.keywords]), wishes)
