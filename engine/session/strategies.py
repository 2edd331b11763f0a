"""Puts the search, the proposers and the roles together as the settings say."""

import math
import random

from proofgrove.engine import events
from proofgrove.engine.builtin.advisers import ShapeStrategist, SignalCritic
from proofgrove.engine.builtin.queries import GoalQueries
from proofgrove.engine.builtin.tactician import BuiltinTactician
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.lean.worker import Worker
from proofgrove.engine.model.advisers import ChatAdviser, ChatTactician
from proofgrove.engine.model.backend import ModelError
from proofgrove.engine.model.client import ModelClient
from proofgrove.engine.model.pool import Choice, ModelPool, main_choice, role_choice
from proofgrove.engine.model.proposer import ModelProposer
from proofgrove.engine.runtime.tasks import task_group
from proofgrove.engine.search.best_first import BestFirst
from proofgrove.engine.search.expander import Expander
from proofgrove.engine.search.loop import run_search
from proofgrove.engine.search.move import Proposer
from proofgrove.engine.search.rmaxts import RMaxTS, intrinsic_reward
from proofgrove.engine.search.roles import Roles, Tactician
from proofgrove.engine.search.sampling import Sampling
from proofgrove.engine.search.tree import Node
from proofgrove.engine.search.veritas import Veritas
from proofgrove.engine.settings import Settings

_VERITAS_ITERATIONS = 50
_WORTH_A_GENERATION = 0.5
"""The prior from which the model is asked about a node that only the built-in prover reached."""


class Strategy:
    def __init__(self, expander: Expander, worker: Worker, hole: Hole, pool: ModelPool) -> None:
        self.clients: dict[Choice, ModelClient] = {}
        self._expander = expander
        self._settings = Settings()
        self._pool = pool
        self._worker, self._hole = worker, hole
        self._queries = GoalQueries(worker)
        self._random: random.Random | None = None
        self._builtin: BuiltinTactician | None = None
        self._best_first: BestFirst | None = None

    @property
    def _builtin_lanes(self) -> int:
        return 1 if self._settings.parallel == 1 else self._worker.threads + 1

    async def run(self, settings: Settings) -> None:
        """Under new settings, the built-in prover still knows what it has tried."""
        self._settings, self._best_first, self.clients = settings, None, {}
        self._random = None if settings.seed is None else random.Random(settings.seed)
        expander, builtin = self._expander, None
        if settings.builtin:
            builtin = self._builtin or BuiltinTactician(expander, self._queries, self._hole)
            self._builtin = builtin
            await builtin.resume(settings.hint)
        if settings.search == "veritas":
            async with task_group() as group:
                group.create_task(self._run_veritas(builtin))
                if builtin:
                    group.create_task(builtin.state_conjectures())
            return
        while settings.search != "sample" and len(expander.forest.roots) < settings.trees:
            expander.builder.plant(expander.root.state)
        if builtin and settings.search == "auto":
            self._best_first = BestFirst(expander, builtin)
        async with task_group() as group:
            generating = group.create_task(self._run_model())
            generating.add_done_callback(lambda _: expander.frontier.changed.notify())
            if builtin:
                group.create_task(builtin.run_slow_searches())
            if self._best_first:
                await run_search(self._best_first, expander, self._builtin_lanes)
                # With nothing left to try, it still waits for the nodes that the model adds.
                while not generating.done():
                    await expander.frontier.changed.wait()
                    await run_search(self._best_first, expander, self._builtin_lanes)
            elif builtin:
                await self._drive(builtin, self._builtin_lanes)

    async def _run_model(self) -> None:
        if client := await self._client(main_choice(self._settings)):
            proposer = ModelProposer(
                self._expander, self._worker, self._hole, client, self._settings
            )
            await self._drive(proposer, self._settings.parallel)

    async def _drive(self, proposer: Proposer, lanes: int) -> None:
        settings, expander = self._settings, self._expander
        generations = settings.generations or math.inf
        reward = intrinsic_reward if settings.intrinsic_reward else lambda _: 0.0
        sees = self._is_worth_a_generation
        search = (
            Sampling(expander, proposer, generations * settings.trees)
            if settings.search == "sample"
            else RMaxTS(expander, proposer, generations, settings.discount, reward, sees)
        )
        await run_search(search, expander, lanes)

    def _is_worth_a_generation(self, node: Node) -> bool:
        """RMaxTS tries every new node first, and the built-in prover makes hundreds a second."""
        if self._best_first is None or node.in_draft:
            return True
        return self._best_first.prior(node) >= _WORTH_A_GENERATION

    async def _client(self, choice: Choice | None) -> ModelClient | None:
        if choice and choice not in self.clients:
            try:
                model = await self._pool.get(choice)
            except ModelError as trouble:
                if not self._settings.builtin:
                    raise ProofgroveError(str(trouble), "Or leave out --no-builtin.") from None
                self._expander.emit(events.Notice(f"{trouble} The built-in prover carries on."))
                return None
            self.clients[choice] = ModelClient(model, self._expander.emit, self._random)
        return self.clients[choice] if choice else None

    async def _run_veritas(self, builtin: BuiltinTactician | None) -> None:
        settings, expander = self._settings, self._expander
        plain = Roles(ShapeStrategist(self._queries), self._queries, SignalCritic(), [])
        main = await self._client(main_choice(settings))
        chat = main if main and main.model.profile.follows_instructions else None

        async def client_for(name: str, default: ModelClient | None) -> ModelClient | None:
            if name == "builtin":
                return None
            return await self._client(role_choice(settings, name)) if name else default

        async def adviser(name: str, default: ModelClient | None) -> ChatAdviser | None:
            client = await client_for(name, default)
            return ChatAdviser(client, plain, expander.emit) if client else None

        tacticians: list[Tactician] = [builtin] if builtin else []
        if client := await client_for(settings.tactician_model, main):
            kind = ChatTactician if client.model.profile.follows_instructions else ModelProposer
            tacticians.append(kind(expander, self._worker, self._hole, client, settings))
        roles = Roles(
            await adviser(settings.strategist_model, chat) or plain.strategist,
            await adviser(settings.retriever_model, None) or plain.retriever,
            await adviser(settings.critic_model, chat) or plain.critic,
            tacticians,
        )
        iterations = settings.generations or (_VERITAS_ITERATIONS if self.clients else math.inf)
        lanes = min(settings.parallel, 4) if self.clients else self._builtin_lanes
        veritas = Veritas(expander, roles, iterations)
        expander.emit(events.PhaseStarted("Best-of-N"))
        await veritas.best_of_n()
        if not expander.collector.is_done:
            expander.emit(events.PhaseStarted("critic-guided MCTS"))
            await run_search(veritas, expander, lanes)
