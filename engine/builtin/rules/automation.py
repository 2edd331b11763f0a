"""Lean's own automation, which is worth trying on any goal."""

from proofgrove.engine.builtin.candidate import Candidate

OPTIONAL_TACTICS = (
    *("aesop", "by_contra h", "field_simp", "gcongr", "grind", "interval_cases n", "linarith"),
    *("linear_combination h", "nlinarith", "norm_num", "omega", "push_cast", "positivity"),
    *("qify", "rify", "zify", "ring", "ring_nf", "tauto", "try?"),
    *("contrapose h", "convert h", "push Not", "push_neg"),
)
"""Tactics that only some imports bring, each in a use that parses where it is there."""


def _closer(text: str, chance: float, cost: float, weight: float = 0.0) -> Candidate:
    return Candidate(text, "automation", chance, cost, weight)


AUTOMATION = (
    _closer("rfl", 0.08, 0.002),
    _closer("assumption", 0.04, 0.001),
    _closer("trivial", 0.02, 0.004),
    _closer("omega", 0.08, 0.004),
    _closer("decide", 0.02, 0.004),
    _closer("simp", 0.25, 0.015, weight=0.55),
    _closer("simp_all", 0.2, 0.03, weight=0.5),
    _closer("ring", 0.03, 0.01, weight=0.1),
    _closer("linarith", 0.05, 0.03),
    _closer("positivity", 0.02, 0.01),
    _closer("norm_num", 0.04, 0.03, weight=0.15),
    _closer("grind", 0.4, 0.06),
    _closer("tauto", 0.02, 0.05),
    _closer("aesop", 0.12, 0.15, weight=0.1),
    _closer("nlinarith", 0.04, 0.12),
    _closer("solve_by_elim", 0.02, 0.02),
)

LIBRARY_SEARCH = _closer("exact?", 0.1, 1.0)
"""For any goal, once its index has been built."""

SLOW_SEARCHES = (_closer("exact?", 0.2, 2.0), _closer("try?", 0.1, 2.0))
"""Too slow to reach the front of a queue, and always tried on the hole's own goal."""
