"""RMaxTS (DeepSeek-Prover-V1.5, arXiv 2408.08152): a search rewarded for reaching new states."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from proofgrove.engine import events
from proofgrove.engine.search.descent import descend
from proofgrove.engine.search.expander import Expander
from proofgrove.engine.search.lanes import Expansion, keep_expanding
from proofgrove.engine.search.move import Proposer
from proofgrove.engine.search.tree import Node

_LEAST_VISITS = 0.01
_LEAST_TOTAL = 2.0


@dataclass
class Arm:
    """The discounted reward and visits of one action, and the expansions in flight through it."""

    reward: float = 0.0
    visits: float = 0.0
    in_flight: int = 0

    def update(self, reward: float, discount: float) -> None:
        self.reward = discount * self.reward + reward
        self.visits = discount * self.visits + 1

    def with_virtual_loss(self, discount: float) -> tuple[float, float]:
        """W and N as they would be if every expansion in flight came back with nothing."""
        decay = discount**self.in_flight
        lost = self.in_flight if discount == 1 else (1 - decay) / (1 - discount)
        return decay * self.reward, decay * self.visits + lost


def discounted_ucb(arms: Sequence[Arm], discount: float) -> list[tuple[float, float]]:
    """For each of one node's actions, its mean reward and its exploration bonus."""
    pairs = [arm.with_virtual_loss(discount) for arm in arms]
    spread = 2 * math.log(max(sum(visits for _, visits in pairs), _LEAST_TOTAL))
    floored = ((reward, max(visits, _LEAST_VISITS)) for reward, visits in pairs)
    return [(reward / visits, math.sqrt(spread / visits)) for reward, visits in floored]


class RMaxTS:
    """Each root gets `generations` expansions. Nodes that `sees` rejects are not in its trees."""

    def __init__(
        self,
        expander: Expander,
        proposer: Proposer,
        *,
        generations: float,
        lanes: int,
        discount: float,
        intrinsic_reward: bool,
        sees: Callable[[Node], bool] = lambda _: True,
    ) -> None:
        self.own: defaultdict[Node, Arm] = defaultdict(Arm)
        """For the virtual child: expanding the node itself."""
        self.subtree: defaultdict[Node, Arm] = defaultdict(Arm)
        self._expander = expander
        self._proposer = proposer
        self._generations = generations
        self._lanes = lanes
        self._discount = discount
        self._intrinsic_reward = intrinsic_reward
        self._sees = sees
        self._spent = dict.fromkeys(expander.forest.roots, 0)

    async def run(self) -> None:
        await keep_expanding(self._expander, self._lanes, self._next_expansion)

    def select(self, root: Node) -> Node | None:
        return descend(root, self._ranked, self._can_expand)

    def _can_expand(self, node: Node) -> bool:
        return self._expander.is_open(node) and self._proposer.promise(node) > 0

    def _scores(self, node: Node) -> dict[Node, tuple[float, float]]:
        children = [child for child in node.children if self._sees(child)]
        arms = [self.own[node], *(self.subtree[child] for child in children)]
        return dict(zip([node, *children], discounted_ucb(arms, self._discount), strict=True))

    def _ranked(self, node: Node) -> list[Node]:
        """The sort is stable, so ties go to the virtual child, then to the oldest."""
        scores = self._scores(node)
        return sorted(scores, key=lambda choice: -sum(scores[choice]))

    def _next_expansion(self) -> Expansion | None:
        for root, spent in sorted(self._spent.items(), key=lambda item: item[1]):
            if spent < self._generations and (node := self.select(root)):
                self._spent[root] += 1
                self._expander.emit(events.NodeSelected(node.number, self._explain(node)))
                arms = [self.own[node], *(self.subtree[above] for above in node.lineage())]
                for arm in arms:
                    arm.in_flight += 1
                return self._expand(node, arms)
        return None

    def _explain(self, node: Node) -> events.Details:
        arm = self.own[node]
        mean, bonus = self._scores(node)[node]
        below = self.subtree[node]
        return {
            "W": arm.reward,
            "N": arm.visits,
            "mean": mean,
            "bonus": bonus,
            "virtual loss": arm.in_flight,
            "subtree W": below.reward,
            "subtree N": below.visits,
        }

    async def _expand(self, node: Node, arms: list[Arm]) -> None:
        attempts = await self._expander.expand(node, self._proposer)
        reward = float(self._intrinsic_reward and any(attempt.new_nodes for attempt in attempts))
        for arm in arms:
            arm.in_flight -= 1
            arm.update(reward, self._discount)
        values: events.Details = {"reward": reward, "W": arms[0].reward, "N": arms[0].visits}
        self._expander.emit(events.NodeUpdated(node.number, values))
