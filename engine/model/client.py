"""One search's requests to a model. It retries and reports failures, so the search goes on."""

import asyncio
import random
from collections.abc import Callable
from dataclasses import replace

from proofgrove.engine import events
from proofgrove.engine.model.backend import ModelError, PromptTooLong, Query, Reply
from proofgrove.engine.model.pool import Model

_RETRY_SECONDS = (0.2, 0.5, 1.0, 2.0, 4.0)
"""Seconds to wait after each failure of a request. After the last, the model is given up."""
_SHORTENINGS = 4


class ModelClient:
    def __init__(self, model: Model, emit: events.Listener, seeds: random.Random | None) -> None:
        self.model = model
        self.failure = ""
        """Why the model was given up."""
        self.answered = 0
        self._emit = emit
        self._seeds = seeds
        self._notices: set[str] = set()

    def notify(self, text: str) -> None:
        """Each distinct message is shown once."""
        if text not in self._notices:
            self._notices.add(text)
            self._emit(events.Notice(text))

    async def ask(self, compose: Callable[[int], Query]) -> tuple[Query, Reply] | None:
        """`compose` is given the number of characters that the prompt may take."""
        seed = self._seeds.getrandbits(31) if self._seeds else None
        waits, shortenings = iter(_RETRY_SECONDS), iter(range(_SHORTENINGS))
        while not self.failure:
            rate, context = self.model.characters_per_token, self.model.context
            query = compose(self.model.profile.room(context, rate))
            left = max(context - int(len(query.text) / rate), 64)
            query = replace(query, max_tokens=min(query.max_tokens, left), seed=seed)
            answered = self.answered
            try:
                reply = await self.model.backend.generate(query)
            except PromptTooLong as overflow:
                if next(shortenings, None) is None:
                    self.notify(str(overflow))
                    return None
                self.model.characters_per_token = max(0.7 * rate, 0.8)
            except ModelError as failure:
                self.notify(str(failure))
                wait = None if failure.is_permanent else next(waits, None)
                if wait is None:
                    # An overloaded server that still answers others is worth keeping.
                    self.failure = str(failure) if answered == self.answered else ""
                    return None
                await asyncio.sleep(wait)
            else:
                self.answered += 1
                if reply.is_truncated:
                    self.notify(
                        "Replies are being cut off at the token limit; their start is used."
                    )
                return query, reply
        return None
