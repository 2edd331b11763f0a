"""The Strategist and the Critic that need no model."""

from collections.abc import Sequence

from proofgrove.engine.builtin.queries import GoalQueries
from proofgrove.engine.lean.results import Premise
from proofgrove.engine.search.roles import Assessment, Plan, Signals, estimate
from proofgrove.engine.search.tree import Node


class ShapeStrategist:
    def __init__(self, queries: GoalQueries) -> None:
        self._queries = queries

    async def plan(self, node: Node) -> Plan:
        goal = await self._queries.goal(node)
        shape = goal.shape
        is_inductive = any(above.step.startswith("induction") for above in node.lineage())
        if goal.target.head in ("False", "Not", "Ne"):
            return Plan("contradiction", 2, "the target is a negation")
        if shape.branches or any(fact.head in ("Or", "Exists", "Dvd.dvd") for fact in goal.facts):
            return Plan("cases", 2, "the goal splits into cases")
        if not is_inductive and any(definition.is_recursive for definition in shape.definitions):
            return Plan("induction", 3, "the goal speaks of a recursive definition")
        if goal.target.head in ("Eq", "Iff"):
            return Plan("rewrite", 2, "the target is an equation")
        if shape.binders or shape.carrier in ("Nat", "Int"):
            return Plan("direct", 1, "automation handles goals of this form")
        return Plan("apply_lemma", 2, f"a lemma may conclude {goal.target.head or 'the target'}")


class SignalCritic:
    async def assess(self, node: Node, signals: Signals, premises: Sequence[Premise]) -> Assessment:
        if node.goals[0].text == "⊢ False":
            return Assessment(0.0, prune=True, rationale="nothing is left to prove False from")
        return Assessment(estimate(node, signals))
