"""Concurrent work that ends together."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Coroutine


@contextlib.asynccontextmanager
async def task_group() -> AsyncIterator[asyncio.TaskGroup]:
    """A task group that raises its first error as it is, so that callers can catch it by type."""
    try:
        async with asyncio.TaskGroup() as group:
            yield group
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None


@contextlib.asynccontextmanager
async def move_on_after(seconds: float | None) -> AsyncIterator[None]:
    """Cancels the block once, so that its cleanup can still wait. anyio's cancels every wait."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            yield


async def race(*runners: Coroutine[None, None, object]) -> None:
    """Returns when the first has finished and the others have been cancelled."""
    async with task_group() as group:
        tasks = [group.create_task(runner) for runner in runners]
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in tasks:
            task.cancel()


async def survive_one_interrupt(work: Coroutine[None, None, None]) -> None:
    """Lets `work` finish unless the caller's task is cancelled for the second time."""
    caller, task = asyncio.current_task(), asyncio.ensure_future(work)
    try:
        await asyncio.shield(task)
    except asyncio.CancelledError:
        if caller and caller.cancelling() > 1:
            task.cancel()
        await task
        raise
