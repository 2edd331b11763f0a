"""One search's line to a model. It bears the model's troubles, so that the search goes on."""

import asyncio
import random
from collections.abc import Callable
from dataclasses import replace

from proofgrove.engine import events
from proofgrove.engine.model.backend import ModelTrouble, PromptTooLong, Query, Reply
from proofgrove.engine.model.pool import Model

_PATIENCE = (0.2, 0.5, 1.0, 2.0, 4.0)
"""Seconds to wait after each failure of a request. After the last, the model is given up."""
_SHORTENINGS = 4


class ModelClient:
    def __init__(self, model: Model, emit: events.Listener, chance: random.Random | None) -> None:
        self.model = model
        self.trouble = ""
        """Why the model was given up."""
        self.answered = 0
        self._emit = emit
        self._chance = chance
        self._told: set[str] = set()

    def tell(self, text: str) -> None:
        """Each distinct message is shown once."""
        if text not in self._told:
            self._told.add(text)
            self._emit(events.Notice(text))

    async def ask(self, compose: Callable[[int], Query]) -> tuple[Query, Reply] | None:
        """`compose` is given the number of characters that the prompt may take."""
        seed = self._chance.getrandbits(31) if self._chance else None
        waits, shortenings = iter(_PATIENCE), iter(range(_SHORTENINGS))
        while not self.trouble:
            rate = self.model.characters_per_token
            query = replace(self._fitted(compose, rate), seed=seed)
            answered = self.answered
            try:
                reply = await self.model.backend.generate(query)
            except PromptTooLong as overflow:
                if next(shortenings, None) is None:
                    self.tell(str(overflow))
                    return None
                self.model.characters_per_token = max(0.7 * rate, 0.8)
            except ModelTrouble as trouble:
                self.tell(str(trouble))
                wait = None if trouble.is_lasting else next(waits, None)
                if wait is None:
                    # An overloaded server that still answers others is worth keeping.
                    self.trouble = str(trouble) if answered == self.answered else ""
                    return None
                await asyncio.sleep(wait)
            else:
                self.answered += 1
                if reply.is_truncated:
                    self.tell("Replies are being cut off at the token limit; their start is used.")
                return query, reply
        return None

    def _fitted(self, compose: Callable[[int], Query], rate: float) -> Query:
        context = self.model.context
        query = compose(self.model.profile.room(context, rate))
        left = context - int(len(query.text) / rate)
        return replace(query, max_tokens=min(query.max_tokens, max(left, 64)))
