"""Progress, notices and questions on standard error; results on standard output."""

import asyncio
import gc
import json
import signal
import sys
from collections.abc import Coroutine
from functools import cached_property
from typing import TYPE_CHECKING, Self, TypeVar

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.runtime.display import printable

if TYPE_CHECKING:
    from rich.console import Console, RenderableType
    from rich.status import Status
    from textual.app import App

T = TypeVar("T")


def run_until_signal(work: Coroutine[None, None, T]) -> T:
    """Cancels `work` on Ctrl-C, on a termination request and on a closed terminal."""

    async def guarded() -> T:
        task = asyncio.ensure_future(work)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        return await task

    try:
        return asyncio.run(guarded())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None


def require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise ProofgroveError(
            "The interface needs a terminal.", "In a script, use `proofgrove fill` or `holes`."
        )


def run_interface(application: "App[ProofgroveError]") -> int:
    require_terminal()
    # A full collection over a large tree stalls the keys for a tenth of a second.
    gc.freeze()
    gc.set_threshold(20_000, 20, 100)
    if error := application.run():
        raise error
    return application.return_code or 0


class Terminal:
    """The command line's host. Rich is loaded only when there is something to draw."""

    def __init__(self) -> None:
        self._spinner: Status | None = None
        self._results = sys.stdout

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._clear()

    @cached_property
    def _output(self) -> "Console":
        from rich.console import Console

        return Console(
            file=self._results, highlight=False, markup=False, emoji=False, soft_wrap=True
        )

    def show(self, renderable: "RenderableType") -> None:
        self._clear()
        self._output.print(renderable)

    def record(self, **fields: object) -> None:
        self._clear()
        print(json.dumps(fields), file=self._results, flush=True)

    def status(self, text: str) -> None:
        if not sys.stderr.isatty():
            return
        from rich.console import Console
        from rich.text import Text

        line = Text(printable(text), no_wrap=True, overflow="ellipsis")
        if self._spinner is None:
            self._spinner = Console(stderr=True).status(line)
            self._spinner.start()
        self._spinner.update(line)

    def notice(self, text: str) -> None:
        self._clear()
        print(printable(text), file=sys.stderr)

    async def confirm(self, question: str) -> bool:
        if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
            return False
        self._clear()
        print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
        loop, typed = asyncio.get_running_loop(), asyncio.Event()
        loop.add_reader(sys.stdin, typed.set)
        try:
            await typed.wait()
        finally:
            loop.remove_reader(sys.stdin)
        return sys.stdin.readline().strip().lower() in ("y", "yes")

    def _clear(self) -> None:
        if self._spinner:
            self._spinner.stop()
            self._spinner = None
