"""States a conjecture as a `have`, and finishes the goal with it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from proofgrove.engine.builtin.candidate import URGENT, Candidate
from proofgrove.engine.builtin.rules import loops
from proofgrove.engine.builtin.vocabulary import Vocabulary, listed
from proofgrove.engine.lean.testing import Conjecture

SOURCE = "conjecture"


def name_for(conjecture: Conjecture) -> str:
    """`rev_append` for `rev (xs ++ ys) = …`, as Mathlib would have it."""
    if conjecture.is_loop:
        return "invariant"
    words = (re.sub("^h(?=[A-Z])", "", word) for word in conjecture.words if word.isidentifier())
    kept = [word[0].lower() + word[1:] for word in words if word not in ("Iff", "Or", "ofNat")][:3]
    return "_".join(kept + ["eq"] * (len(kept) < 2))


@dataclass(frozen=True)
class Have:
    name: str
    conjecture: Conjecture
    route: str
    """The steps that led to the goal from which it was guessed."""

    @property
    def statement(self) -> str:
        return f"{self.name} {self.conjecture.signature}"

    def candidate(self, chance: float, weight: float) -> Candidate:
        source = loops.SOURCE if self.conjecture.is_loop else SOURCE
        return Candidate(f"have {self.statement} := ?_", source, chance, 0.02, weight)

    def uses(self, words: Vocabulary) -> Iterator[Candidate]:
        if self.conjecture.is_loop:
            yield from loops.uses(self.name, self.conjecture, words)
            return
        finishes = f"simp_all{listed(words.for_simp)}", f"grind{listed(words.for_grind)}"
        texts = [f"{self.route} <;> {finish}" if self.route else finish for finish in finishes]
        # A lemma about `… ++ rest` may be needed where nothing follows.
        for name, type_ in self.conjecture.binders:
            if name.startswith("rest") and type_.startswith("List "):
                texts.append(f"have := {self.name} ({name} := [])\n{finishes[0]}")
        yield from (Candidate(text, SOURCE, URGENT, 0.05, 0.3) for text in texts)
