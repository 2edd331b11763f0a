"""A workspace for one run over many files, which often fail for one cause."""

import contextlib
from collections.abc import Callable, Hashable, Iterator
from pathlib import Path

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.host import Host
from proofgrove.engine.lean.project import FileSetup, find_lakefile, project_folder
from proofgrove.engine.lean.toolchain import Toolchain, find_pin
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.settings import Settings


class _AskOnce:
    """A refusal to build one file's imports holds for all files of its project."""

    def __init__(self, host: Host) -> None:
        self.subject: Path | None = None
        self._host = host
        self._refused: set[Hashable] = set()

    def status(self, text: str) -> None:
        self._host.status(text)

    def notice(self, text: str) -> None:
        self._host.notice(text)

    async def confirm(self, question: str) -> bool:
        key: Hashable = question
        if self.subject and self.subject.name in question:
            key = question.replace(self.subject.name, ""), find_lakefile(self.subject)
        if key not in self._refused and await self._host.confirm(question):
            return True
        self._refused.add(key)
        return False


class FillWorkspace(Workspace):
    """It does not ask again for what was refused, or install or compile what has failed."""

    def __init__(
        self, settings: Settings, host: Host, look_up: Callable[[Path], Settings] | None = None
    ) -> None:
        self._asking = _AskOnce(host)
        self._failures: dict[Hashable, ProofgroveError] = {}
        super().__init__(settings, self._asking, look_up)

    async def toolchain(self, path: Path) -> Toolchain:
        with self._failing_once(find_pin(project_folder(path.resolve()))):
            return await super().toolchain(path)

    async def worker_program(self, toolchain: Toolchain) -> Path:
        with self._failing_once(toolchain):
            return await super().worker_program(toolchain)

    async def set_up(
        self, path: Path, project: Path | None = None, text: str | None = None
    ) -> FileSetup:
        self._asking.subject = path.resolve()
        return await super().set_up(path, project, text)

    @contextlib.contextmanager
    def _failing_once(self, key: Hashable) -> Iterator[None]:
        if key in self._failures:
            raise self._failures[key]
        try:
            yield
        except ProofgroveError as error:
            self._failures[key] = error
            raise
