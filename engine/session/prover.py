"""Proves holes one after another, keeping the models between them."""

from typing import Self

from proofgrove.engine import events
from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.model.pool import ModelPool, check_choice, main_choice, timeout_of
from proofgrove.engine.proof.outcome import Outcome
from proofgrove.engine.session.document import Document
from proofgrove.engine.session.job import Job
from proofgrove.engine.settings import Settings


class Prover:
    def __init__(self, settings: Settings, pool: ModelPool | None = None) -> None:
        check_choice(settings)
        self.settings = settings
        self.pool = pool or ModelPool()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.pool.close()

    @property
    def timeout(self) -> float:
        return timeout_of(self.settings)

    async def warm_up(self) -> None:
        """Loads the model now, so that no hole's time goes to that."""
        if choice := main_choice(self.settings):
            await self.pool.require(choice, "Check the model's folder.")

    async def prove(
        self,
        document: Document,
        hole: Hole,
        listener: events.Listener | None = None,
        seconds: float | None = None,
    ) -> Outcome:
        if hole.skip_reason:
            return Outcome(hole, "skipped", reason=hole.skip_reason)
        settings = self.settings.but(timeout=seconds or self.timeout)
        return await Job(document, hole, settings, self.pool, listener).run()
