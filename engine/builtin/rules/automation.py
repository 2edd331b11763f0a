"""Lean's own automation, which is worth trying on any goal."""

from proofgrove.engine.builtin.agenda import Idea

OPTIONAL_TACTICS = {
    "aesop": "aesop",
    "by_contra": "by_contra h",
    "field_simp": "field_simp",
    "gcongr": "gcongr",
    "grind": "grind",
    "interval_cases": "interval_cases n",
    "linarith": "linarith",
    "linear_combination": "linear_combination h",
    "nlinarith": "nlinarith",
    "norm_num": "norm_num",
    "omega": "omega",
    "push_cast": "push_cast",
    "positivity": "positivity",
    "qify": "qify",
    "rify": "rify",
    "zify": "zify",
    "ring": "ring",
    "ring_nf": "ring_nf",
    "tauto": "tauto",
    "try?": "try?",
}
"""Tactics that only some imports bring, each with a use that parses where it is there."""


def _closer(text: str, chance: float, cost: float, onward: float = 0.0) -> Idea:
    return Idea(text, "automation", chance, cost, onward)


AUTOMATION = (
    _closer("rfl", 0.08, 0.002),
    _closer("assumption", 0.04, 0.001),
    _closer("trivial", 0.04, 0.004),
    _closer("omega", 0.08, 0.004),
    _closer("decide", 0.02, 0.004),
    _closer("simp", 0.25, 0.015, onward=0.35),
    _closer("simp_all", 0.2, 0.03, onward=0.3),
    _closer("ring", 0.03, 0.01, onward=0.1),
    _closer("linarith", 0.05, 0.03),
    _closer("positivity", 0.02, 0.01),
    _closer("norm_num", 0.04, 0.03, onward=0.15),
    _closer("grind", 0.4, 0.12),
    _closer("tauto", 0.02, 0.05),
    _closer("aesop", 0.12, 0.15, onward=0.1),
    _closer("nlinarith", 0.04, 0.12),
    _closer("solve_by_elim", 0.02, 0.02),
    _closer("exact?", 0.1, 1.0),
)

LONG_SHOTS = (_closer("exact?", 0.2, 2.0), _closer("try?", 0.1, 2.0))
"""Too slow to come up by yield, and always tried on the hole's own goal."""
