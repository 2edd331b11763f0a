"""The best partial proof that a failed search has to show."""

import re
from collections import defaultdict

from proofgrove.engine.search.subgoals import Reduction, Subgoals, in_turn
from proofgrove.engine.search.tree import Goals

_DEPTH = 3
_SAFE = re.compile(r"(intro|ext|funext|induction|fun_induction|cases|obtain|rcases|split|unfold)\b")
"""Steps that cannot turn a true goal into a false one."""


def _is_safe(reduction: Reduction) -> bool:
    splits = reduction.step == "constructor" and re.search("⊢ [^∨∃]*[∧↔]", reduction.goal)
    if reduction.step.startswith("induction") and "\nih " in reduction.goal:
        return False
    return not reduction.conditional and bool(splits or _SAFE.match(reduction.step))


def skeleton_of(subgoals: Subgoals, goals: Goals) -> str | None:
    """Safe steps that leave the least to prove. None unless some case is closed."""
    by_goal = defaultdict(list)
    for reduction in filter(_is_safe, subgoals.reductions):
        by_goal[reduction.goal].append(reduction)

    def best(goal: str, depth: int) -> tuple[float, str]:
        """The share of the goal that is left, with a small charge for each step, and the script."""
        if goal in subgoals:
            return 0.0, subgoals[goal].script
        options = [(1.0, "sorry")]
        for reduction in by_goal[goal] if depth else ():
            if parts := [best(subgoal, depth - 1) for subgoal in reduction.subgoals]:
                # Splitting again and again peels off easy cases without end, so it is charged for.
                left = sum(share for share, _ in parts) / len(parts) + (0.3 if parts[1:] else 0.02)
                script = "\n".join([reduction.step, *in_turn([script for _, script in parts])])
                options.append((left - 0.01 * reduction.step.startswith("induction"), script))
        return min(options, key=lambda option: (option[0], len(option[1])))

    script = best(goals[0], _DEPTH)[1] if len(goals) == 1 else "sorry"
    return script if "sorry" in script and script != "sorry" else None
