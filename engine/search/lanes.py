"""Runs several expansions at once."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial

from proofgrove.engine.runtime.tasks import task_group
from proofgrove.engine.search.expander import Expander

Expansion = Coroutine[None, None, None]


async def keep_expanding(
    expander: Expander, lanes: int, next_expansion: Callable[[], Expansion | None]
) -> None:
    """Keeps up to `lanes` expansions in flight, until none is and no other can start."""
    in_flight = 0

    async def fly(expansion: Expansion) -> None:
        await expander.stepper.enter("propose")
        await expansion

    def landed(expansion: Expansion, _: asyncio.Task[None]) -> None:
        nonlocal in_flight
        in_flight -= 1
        expansion.close()
        expander.changed.notify()

    async with task_group() as group:
        while not expander.collector.is_done:
            if in_flight < lanes:
                await expander.stepper.enter("select")
            if in_flight < lanes and (expansion := next_expansion()):
                in_flight += 1
                group.create_task(fly(expansion)).add_done_callback(partial(landed, expansion))
            elif in_flight:
                await expander.changed.wait()
            elif expander.focus:
                expander.focus_on(None)
            else:
                return
