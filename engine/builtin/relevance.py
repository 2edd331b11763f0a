"""Chooses the user's lemmas that bear on a goal."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Mapping

from proofgrove.engine.lean.theory import OwnLemma

_PER_LEVEL = 0.6
"""What is left of a symbol's bearing on the goal with each definition that lies between them."""
_ROUNDS = (3, 5, 24)
_LEAST_RELEVANCE = 0.02


def relevant_lemmas(
    nearest_first: Iterable[OwnLemma], depths: Mapping[str, int], defined: set[str]
) -> list[OwnLemma]:
    """A lemma gains by the rare symbols that it shares, and loses by those that are foreign.

    After each round, the symbols of the chosen lemmas count as the goal's own, a little less.
    `defined` are the functions and predicates that automation is given.
    """
    lemmas = [lemma for lemma in nearest_first if not lemma.principle_for]
    users = Counter(symbol for lemma in lemmas for symbol in lemma.symbols)
    bearing = {name: _PER_LEVEL**depth for name, depth in depths.items()}

    def relevance(distance: int, lemma: OwnLemma) -> float:
        shared = [symbol for symbol in lemma.symbols if symbol in bearing]
        gain = sum(bearing[s] / users[s] ** 0.5 * (1 if s in defined else 0.6) for s in shared)
        fit = math.prod(0.25 + 0.75 * bearing.get(s, 0) ** 0.5 for s in lemma.symbols)
        if lemma.is_case:
            fit *= 0.2
        elif depths.get(lemma.restates) == 0:
            fit = max(fit, 0.5) * 2
        nearness = 1 + 2 / (2 + distance)
        # One that relates two functions says what their definitions do not.
        novelty = 1.5 if len(defined.intersection(shared)) > 1 else 1
        use = (1 if lemma.is_general else 0.2) * (0.8 if lemma.is_unproved else 1)
        return float(gain * nearness * fit * novelty * use)

    chosen: list[OwnLemma] = []
    left = dict(enumerate(lemmas))
    for count in _ROUNDS:
        scores = {distance: relevance(distance, lemma) for distance, lemma in left.items()}
        for distance in heapq.nlargest(count, scores, key=scores.__getitem__):
            if scores[distance] > _LEAST_RELEVANCE:
                chosen.append(lemma := left.pop(distance))
                share = _PER_LEVEL if lemma.restates else _PER_LEVEL**2
                bearing.update({name: max(bearing.get(name, 0), share) for name in lemma.symbols})
    return chosen
