"""RMaxTS (DeepSeek-Prover-V1.5, arXiv 2408.08152): a search rewarded for reaching new states."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from proofgrove.engine.events import Details
from proofgrove.engine.search.expander import Expander
from proofgrove.engine.search.loop import Search, Selection
from proofgrove.engine.search.move import Attempt, Proposer
from proofgrove.engine.search.tree import Node, descend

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


def intrinsic_reward(attempts: Sequence[Attempt]) -> float:
    """1 if the expansion reached a state that the tree did not have."""
    return float(any(attempt.new_nodes for attempt in attempts))


@dataclass
class RMaxTS(Search):
    expander: Expander
    proposer: Proposer
    generations: float
    """For each tree."""
    discount: float
    reward: Callable[[Sequence[Attempt]], float] = intrinsic_reward
    sees: Callable[[Node], bool] = lambda _: True
    """Which nodes belong to its trees."""

    def __post_init__(self) -> None:
        self.own: defaultdict[Node, Arm] = defaultdict(Arm)
        """For the virtual child: expanding the node itself."""
        self.subtree: defaultdict[Node, Arm] = defaultdict(Arm)
        self._spent = dict.fromkeys(self.expander.forest.roots, 0)

    def select(self) -> Selection | None:
        """Descends by discounted UCB in the tree that has had the fewest generations."""
        for root, spent in sorted(self._spent.items(), key=lambda item: item[1]):
            if spent < self.generations and (node := descend(root, self._ranked, self._can_expand)):
                self._spent[root] += 1
                selection = Selection(node, self._figures(node))
                for arm in self._path(node):
                    arm.in_flight += 1
                return selection
        return None

    async def expand(self, node: Node) -> list[Attempt]:
        return await self.expander.expand(node, self.proposer)

    def update(self, node: Node, attempts: list[Attempt]) -> Details:
        reward = self.reward(attempts)
        for arm in self._path(node):
            arm.in_flight -= 1
            arm.update(reward, self.discount)
        return {"reward": reward, "W": self.own[node].reward, "N": self.own[node].visits}

    def _path(self, node: Node) -> list[Arm]:
        return [self.own[node], *(self.subtree[above] for above in node.lineage())]

    def _can_expand(self, node: Node) -> bool:
        return self.expander.frontier.is_open(node) and self.proposer.promise(node) > 0

    def _scores(self, node: Node) -> dict[Node, tuple[float, float]]:
        children = [child for child in node.children if self.sees(child)]
        arms = [self.own[node], *(self.subtree[child] for child in children)]
        return dict(zip([node, *children], discounted_ucb(arms, self.discount), strict=True))

    def _ranked(self, node: Node) -> list[Node]:
        """The sort is stable, so ties go to the virtual child, then to the oldest."""
        scores = self._scores(node)
        return sorted(scores, key=lambda choice: -sum(scores[choice]))

    def _figures(self, node: Node) -> Details:
        own, below, (mean, bonus) = self.own[node], self.subtree[node], self._scores(node)[node]
        return {
            "W": own.reward,
            "N": own.visits,
            "mean": mean,
            "bonus": bonus,
            "virtual loss": own.in_flight,
            "subtree W": below.reward,
            "subtree N": below.visits,
        }
