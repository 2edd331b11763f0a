"""Spends each moment where a proof is likeliest per second. It drives the built-in prover."""

import heapq

from proofgrove.engine.search.expander import Expander
from proofgrove.engine.search.loop import Search, Selection
from proofgrove.engine.search.move import Attempt, Proposer
from proofgrove.engine.search.tree import Node
from proofgrove.engine.source.names import target_of

_ROOT_SHARE, _GOOD_STEP = 3.0, 0.8
"""In place of the root's prior, until it has a step of that weight. Its own moves compete with
those of ever more nodes below it."""
_SUPERSEDED = 0.3
"""What is left of a node's share once a step that loses nothing has been made there."""
_REPEATABLE = ("rw", "apply", "exact", "refine", "intro", "obtain", "constructor", "unfold")


def _headway(node: Node, parent: Node) -> float:
    """Above 1 for a step that leaves less to prove, and below for one that leaves more."""
    if node.in_draft or node.nested or not node.goals:
        return 1.0
    made = node.goals[: len(node.goals) - len(parent.goals) + 1]
    before = len(target_of(parent.goals[0].text))
    after = max((len(target_of(goal.text)) for goal in made), default=0)
    word = node.step.partition(" ")[0]
    repeats = sum(above.step.partition(" ")[0] == word for above in node.serves)
    monotony = 1.0 if word in _REPEATABLE else 0.5**repeats
    if made and made[0].has_metavariables and not parent.goals[0].has_metavariables:
        monotony *= 0.1 if word in ("rw", "simp") else 0.5 if node.weight < _GOOD_STEP else 1.0
    return min(max((before + 20) / (after + 20), 0.5), 1.5) * monotony


class BestFirst(Search):
    """A node's rank is its prior times the yield of the best move left there."""

    def __init__(self, expander: Expander, proposer: Proposer) -> None:
        self._expander = expander
        self._proposer = proposer
        self._priors: list[float] = []
        self._queue: list[tuple[float, int]] = []
        self._queued: dict[int, float] = {}
        self._reopenings = self._reweighed = 0

    def prior(self, node: Node) -> float:
        """How likely the node is to lie on a proof."""
        nodes = self._expander.forest.nodes
        while len(self._priors) < len(nodes):
            newcomer = nodes[len(self._priors)]
            self._priors.append(self._prior_of(newcomer))
            self._enqueue(newcomer)
        while self._reweighed < len(reweighed := self._expander.forest.reweighed):
            for below in reweighed[self._reweighed].descendants():
                self._priors[below.number] = self._prior_of(below)
                self._enqueue(below)
            self._reweighed += 1
        return self._priors[node.number]

    def _prior_of(self, node: Node) -> float:
        parent = node.parent
        if parent is None:
            return 1.0
        settled = [above for above in (*parent.serves, parent) if above not in node.serves]
        if settled and not (node.nested or (parent.nested and node.in_draft)):
            # A goal has been closed, so the doubts about the steps inside its proof are gone.
            return min(1.0, 1.3 * max(self._priors[above.number] for above in settled))
        prior = self._priors[parent.number] * min(node.weight * _headway(node, parent), 1.0)
        return min(1.0, 2 * prior) if node in self._expander.builder.gaps else prior

    def _rank(self, node: Node) -> float:
        if not self._expander.frontier.is_open(node):
            return 0.0
        share = self._priors[node.number]
        if not node.parent and all(child.weight < _GOOD_STEP for child in node.children):
            share = _ROOT_SHARE
        if any(child.weight > 1 and len(child.goals) == len(node.goals) for child in node.children):
            share *= _SUPERSEDED
        return share * self._proposer.promise(node)

    def _enqueue(self, node: Node) -> None:
        rank = self._rank(node)
        if rank > self._queued.get(node.number, 0.0):
            self._queued[node.number] = rank
            heapq.heappush(self._queue, (-rank, node.number))

    def select(self) -> Selection | None:
        expander = self._expander
        self.prior(expander.root)
        if expander.frontier.reopenings != self._reopenings:
            self._reopenings = expander.frontier.reopenings
            for node in expander.forest.nodes:
                self._enqueue(node)
        while self._queue:
            stale, number = heapq.heappop(self._queue)
            if self._queued.get(number) != -stale:
                continue
            del self._queued[number]
            node = expander.forest.nodes[number]
            if self._rank(node) >= -stale:
                return Selection(
                    node, {"weight": self.prior(node), "yield": self._proposer.promise(node)}
                )
            self._enqueue(node)
        return None

    async def expand(self, node: Node) -> list[Attempt]:
        """The node is queued again at once, so that other lanes can take its next moves."""
        moves = await self._proposer.propose(node)
        self._enqueue(node)
        self._expander.frontier.changed.notify()
        attempts = await self._expander.attempt_all(node, moves, self._proposer)
        self._enqueue(node)
        return attempts
