"""VERITAS (arXiv 2606.19399): Best-of-N, then a tree search guided by a critic."""

import math
from dataclasses import dataclass, field

from proofgrove.engine.events import Details
from proofgrove.engine.runtime.tasks import task_group
from proofgrove.engine.search.expander import Expander
from proofgrove.engine.search.loop import Search, Selection
from proofgrove.engine.search.move import Attempt
from proofgrove.engine.search.roles import (
    Brief,
    Roles,
    Signals,
    Tactician,
    aligns,
    estimate,
)
from proofgrove.engine.search.tree import Node, descend

WHOLE_PROOFS = 5
CANDIDATES = 6
PREMISES = 5
DEPTH = 10
_SIGNALS = ("σA parses", "σB type-checks", "σC progresses", "σD completes")
_PROGRESS = Signals(parses=True, type_checks=True, progresses=True)


def extended_ucb(mean: float, parent_visits: int, visits: int, critic: float, align: bool) -> float:
    if visits == 0:
        return math.inf
    return mean + 1.4 * math.sqrt(math.log(parent_visits) / visits) + 0.6 * critic + 0.2 * align


def node_value(critic: float, signals: Signals, visits: int) -> float:
    """What is backed up in place of a rollout."""
    earned = 0.1 * signals.parses + 0.1 * signals.type_checks + 0.2 * signals.progresses
    return critic + earned + 0.1 / (1 + visits)


@dataclass
class Tally:
    """A visit counts from its selection, so that concurrent iterations spread out."""

    visits: int = 0
    value: float = 0.0
    signals: list[int] = field(default_factory=lambda: [0, 0, 0, 0])
    """How many candidates reached each of the four levels."""

    @property
    def mean(self) -> float:
        return self.value / self.visits if self.visits else 0.0


@dataclass
class _Record:
    critic: float
    signals: Signals = _PROGRESS
    brief: Brief | None = None
    """What the roles last said here."""
    below: Tally = field(default_factory=Tally)
    here: Tally = field(default_factory=Tally)
    """Failed candidates leave the state as it was, so their children are one: this node again."""
    failures: list[Attempt] = field(default_factory=list)


class Veritas(Search):
    def __init__(self, expander: Expander, roles: Roles, iterations: float) -> None:
        self._expander = expander
        self._roles = roles
        self._iterations = iterations
        self._records: dict[Node, _Record] = {}
        self._opening_failures: list[Attempt] = []

    async def best_of_n(self) -> None:
        """Phase 1. Its failures are shown to the Tactician all through Phase 2."""
        root = self._expander.root

        async def open_with(tactician: Tactician) -> None:
            moves = await tactician.whole_proofs(root, WHOLE_PROOFS)
            self._note(root, await self._expander.attempt_all(root, moves, tactician))

        async with task_group() as group:
            for tactician in self._roles.tacticians:
                group.create_task(open_with(tactician))
        self._opening_failures = list(self._record(root).failures)

    def select(self) -> Selection | None:
        node = descend(self._expander.root, self._ranked, self._can_expand)
        if node is None or self._iterations <= 0:
            return None
        self._iterations -= 1
        for tally in self._path(node):
            tally.visits += 1
        return Selection(node)

    async def prepare(self, selection: Selection) -> Selection:
        """Asks the Strategist, the Retriever and the Critic, in that order."""
        node, roles, record = selection.node, self._roles, self._record(selection.node)
        plan = await roles.strategist.plan(node)
        premises = await roles.retriever.retrieve(node, PREMISES)
        assessment = await roles.critic.assess(node, record.signals, premises)
        failures = [*(self._opening_failures if node.parent else ()), *record.failures]
        record.brief = Brief(plan, premises, assessment.hints, failures)
        record.critic = assessment.value
        if assessment.prune and node.parent:
            self._expander.frontier.close(node, f"pruned by the Critic: {assessment.rationale}")
        why: Details = {
            "strategy": plan.strategy,
            "rationale": plan.rationale,
            "premises": ", ".join(premise.name for premise in premises),
            "critic": assessment.value,
            "Q": record.below.mean,
            "N": record.below.visits,
        }
        return Selection(node, why)

    async def expand(self, node: Node) -> list[Attempt]:
        brief, attempts = self._record(node).brief, []
        if brief and not node.closed:
            for tactician in self._roles.tacticians:
                moves = await tactician.next_steps(node, brief, CANDIDATES)
                attempts += await self._expander.attempt_all(node, moves, tactician)
        return attempts

    def update(self, node: Node, attempts: list[Attempt]) -> Details:
        signals, record = self._note(node, attempts), self._record(node)
        value = node_value(record.critic, record.signals, record.here.visits - 1)
        for tally in self._path(node):
            tally.value += value
            for level in range(4):
                tally.signals[level] += sum(found.level > level for found in signals)
        counts = dict(zip(_SIGNALS, record.below.signals, strict=True))
        return {"V": value, **super().update(node, attempts), **counts}

    def _record(self, node: Node) -> _Record:
        if node not in self._records:
            self._records[node] = _Record(estimate(node, _PROGRESS))
        return self._records[node]

    def _path(self, node: Node) -> list[Tally]:
        return [self._record(node).here, *(self._record(above).below for above in node.lineage())]

    def _ranked(self, node: Node) -> list[Node]:
        """Among children not yet visited, the Critic decides."""
        record = self._record(node)

        def score(choice: Node) -> tuple[float, float]:
            critic = self._record(choice).critic
            tally = record.here if choice is node else self._record(choice).below
            brief = None if choice is node else record.brief
            align = brief is not None and aligns(choice.step, brief.plan.strategy)
            ucb = extended_ucb(tally.mean, record.below.visits, tally.visits, critic, align)
            return ucb, critic

        return sorted([node, *node.children], key=score, reverse=True)

    def _can_expand(self, node: Node) -> bool:
        if node.depth >= DEPTH or not self._expander.frontier.is_open(node):
            return False
        return any(tactician.promise(node) for tactician in self._roles.tacticians)

    def _note(self, node: Node, attempts: list[Attempt]) -> list[Signals]:
        record = self._record(node)
        record.failures += [attempt for attempt in attempts if attempt.fault]
        signals = [Signals.of(attempt) for attempt in attempts]
        record.signals = max(signals, key=lambda found: found.level, default=Signals())
        return signals
