"""What the server asks of the editor: messages, consent, progress and edits."""

import asyncio
import contextlib
import shlex
import sys
import uuid
from collections.abc import AsyncIterator, Callable
from contextvars import ContextVar
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from proofgrove.engine.source.text import Edit
from proofgrove.lsp.buffer import Buffer

is_asked_for: ContextVar[bool] = ContextVar("is_asked_for", default=False)
"""Work that the user did not ask for puts no question to them."""

_REPORT_SECONDS = 0.5


class Editor:
    """The engine's host."""

    def __init__(self, server: LanguageServer) -> None:
        self.name = ""
        self.has_terminal = False
        self.doing = ""
        self._server = server

    def status(self, text: str) -> None:
        self.doing = text
        self.log(text)

    def log(self, text: str) -> None:
        self._server.window_log_message(types.LogMessageParams(types.MessageType.Log, text))

    def notice(self, text: str, kind: types.MessageType = types.MessageType.Info) -> None:
        # VS Code turns `[text](command:…)` in a message into a link.
        message = f"Proofgrove: {text}".replace("](", "] (")
        self._server.window_show_message(types.ShowMessageParams(kind, message))

    def warn(self, text: str) -> None:
        self.notice(text, types.MessageType.Warning)

    async def confirm(self, question: str) -> bool:
        if not is_asked_for.get():
            return False
        answers = [types.MessageActionItem(title) for title in ("Yes", "No")]
        asking = types.ShowMessageRequestParams(types.MessageType.Info, question, answers)
        with contextlib.suppress(JsonRpcException):
            answer = await self._server.window_show_message_request_async(asking)
            return answer is not None and answer.title == "Yes"
        return False

    @property
    def checks_versions(self) -> bool:
        """Whether it promises to drop an edit for another version. Neovim exempts version 0."""
        workspace = self._server.client_capabilities.workspace
        edits = workspace.workspace_edit if workspace else None
        return bool(edits and edits.document_changes) and self.name != "Neovim"

    async def apply(self, buffer: Buffer, edit: Edit) -> bool:
        """The editor's answer, which may be wrong either way. No edit goes without its version."""
        change = types.TextEdit(buffer.positions.range(edit.start, edit.stop), edit.text)
        document = types.OptionalVersionedTextDocumentIdentifier(
            uri=buffer.uri, version=buffer.version
        )
        edits = types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(document, [change])])
        with contextlib.suppress(JsonRpcException):
            request = types.ApplyWorkspaceEditParams(edits, "Proofgrove" if edit.text else None)
            answer = await self._server.workspace_apply_edit_async(request)
            return bool(answer and answer.applied)
        return False

    def show_trace(self, path: Path) -> None:
        command = [sys.executable, "-P", "-m", "proofgrove.app", "replay", str(path)]
        if self.has_terminal:
            self._server.protocol.notify("proofgrove/watch", {"command": command})
        else:
            self.notice(f"To watch, run in a terminal: proofgrove replay {shlex.quote(str(path))}")

    def refresh_lenses(self) -> None:
        workspace = self._server.client_capabilities.workspace
        if workspace and workspace.code_lens and workspace.code_lens.refresh_support:
            self._server.workspace_code_lens_refresh(None)

    @contextlib.asynccontextmanager
    async def progress(self, title: str, describe: Callable[[], str]) -> AsyncIterator[None]:
        """The user's cancel cancels the task that entered."""
        window, worker = self._server.client_capabilities.window, asyncio.current_task()
        showing = None
        if worker and window and window.work_done_progress:
            showing = asyncio.create_task(self._show_progress(title, describe, worker))
        try:
            yield
        finally:
            if showing:
                showing.cancel()

    async def _show_progress(
        self, title: str, describe: Callable[[], str], worker: asyncio.Task[object]
    ) -> None:
        progress, token = self._server.work_done_progress, str(uuid.uuid4())
        await asyncio.shield(progress.create_async(token))
        progress.begin(token, types.WorkDoneProgressBegin(title=title, cancellable=True))
        progress.tokens[token].add_done_callback(lambda _: worker.cancel())
        try:
            while True:
                progress.report(token, types.WorkDoneProgressReport(message=describe()))
                await asyncio.sleep(_REPORT_SECONDS)
        finally:
            del progress.tokens[token]
            progress.end(token, types.WorkDoneProgressEnd())
