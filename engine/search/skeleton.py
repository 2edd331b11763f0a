"""The best partial proof that a failed search has to show."""

import re
from collections import defaultdict
from collections.abc import Container

from proofgrove.engine.lean.results import Goal, Goals
from proofgrove.engine.search.subgoals import Reduction, Subgoals
from proofgrove.engine.source.script import Script, Tactic, render

_SORRY: Script = (Tactic("sorry"),)
_DEPTH = 3
_SAFE = re.compile(r"(intro|ext|funext|induction|fun_induction|cases|obtain|rcases|split|unfold)\b")
_EQUIVALENT = re.compile(r"(simp|simp_all|subst|by_cases|by_contra|rename_i|fun_cases|·)(\s|$)")


def keeps_truth(step: str) -> bool:
    """Whether the step is one that cannot turn a true goal into a false one."""
    return bool(_SAFE.match(step) or _EQUIVALENT.match(step))


def _is_safe(reduction: Reduction, conjectures: Container[Goal]) -> bool:
    step = reduction.steps[0]
    splits = step == "constructor" and reduction.goal.head in ("And", "Iff")
    states = step.startswith("have ") and any(goal in conjectures for goal in reduction.subgoals)
    return not reduction.conditional and bool(splits or states or _SAFE.match(step))


def skeleton_of(
    subgoals: Subgoals, goals: Goals, conjectures: Container[Goal] = ()
) -> Script | None:
    """Safe steps and tested lemmas that leave the least to prove. None unless a case is closed."""
    by_goal = defaultdict(list)
    for reduction in subgoals.reductions:
        if _is_safe(reduction, conjectures):
            by_goal[reduction.goal].append(reduction)

    def best(goal: Goal, depth: int, may_induct: bool) -> tuple[float, Script]:
        """The share of the goal that is left, with a small charge for each step, and the script."""
        if goal in subgoals:
            return 0.0, subgoals[goal].script
        options = [(1.0, _SORRY)]
        for reduction in by_goal[goal] if depth else ():
            inducts = "induction" in reduction.steps[0]
            if reduction.subgoals and (may_induct or not inducts):
                parts = [best(g, depth - 1, may_induct and not inducts) for g in reduction.subgoals]
                # Splitting again and again peels off easy cases without end, so it is charged for.
                left = sum(share for share, _ in parts) / len(parts) + (0.3 if parts[1:] else 0.02)
                script = reduction.script([script for _, script in parts])
                states = reduction.steps[0].startswith("have ")
                options.append((left - 0.01 * inducts - 0.05 * states, script))
        return min(options, key=lambda option: (option[0], len(render(option[1]))))

    script = best(goals[0], _DEPTH, may_induct=True)[1] if len(goals) == 1 else _SORRY
    return script if "sorry" in render(script) and script != _SORRY else None
