"""The protocol's handlers. None of them waits for Lean."""

import asyncio
import os
from collections.abc import Callable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, get_args

import psutil
from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.runtime.failures import explained
from proofgrove.engine.session.session import TrackedHole
from proofgrove.engine.settings import Search
from proofgrove.engine.source.text import Source
from proofgrove.lsp import presentation
from proofgrove.lsp.assistant import Assistant
from proofgrove.lsp.buffer import Buffer, Spot
from proofgrove.lsp.editor import Editor
from proofgrove.lsp.preferences import Preferences

_PATROL_SECONDS = 2.0
_IDLE_SECONDS = 600.0
_LENS_COMMANDS = (presentation.CANCEL, presentation.ACCEPT, presentation.SKELETON)


class Server(LanguageServer):
    assistant: Assistant

    def __init__(self, flags: Mapping[str, object]) -> None:
        # pygls applies incremental changes with `splitlines`, which miscounts lines.
        whole = types.TextDocumentSyncKind.Full
        super().__init__("proofgrove", version("proofgrove"), text_document_sync_kind=whole)
        self.editor = Editor(self)
        self.preferences = Preferences(flags, self.editor.warn)
        self._published: dict[str, list[types.Diagnostic]] = {}
        self._patrol: asyncio.Task[None] | None = None

    def begin(self, editor_process: int | None) -> None:
        self.assistant = Assistant(self.editor, self.preferences, self.publish)
        self._patrol = asyncio.create_task(self._release_idle_workers(editor_process))

    async def _release_idle_workers(self, editor_process: int | None) -> None:
        """An editor in another container has a number that means nothing here."""
        is_visible = editor_process is not None and psutil.pid_exists(editor_process)
        while not (is_visible and editor_process and not psutil.pid_exists(editor_process)):
            await asyncio.sleep(_PATROL_SECONDS)
            try:
                await self.assistant.session.release_unused(_IDLE_SECONDS)
            except Exception as error:
                self.editor.log(str(explained(error)))
        await self.assistant.aclose()
        os._exit(1)  # A thread is blocked on the input, which someone else still holds open.

    def buffer(self, uri: str) -> Buffer | None:
        path = _path_of(uri)
        return self.assistant.buffers.get(path) if path else None

    def spots(self, buffer: Buffer) -> list[Spot]:
        return buffer.spots(self.assistant.session.files.get(buffer.path))

    def spot_at(self, buffer: Buffer, where: types.Range, *, whole_line: bool) -> Spot | None:
        file = self.assistant.session.files.get(buffer.path)
        spot = buffer.spot_at(file, where, whole_line=whole_line)
        return spot if spot and spot.is_provable else None

    def publish(self, buffer: Buffer, *, is_closed: bool = False) -> None:
        file = None if is_closed else self.assistant.session.files.get(buffer.path)
        has_results = file and any(tracked.outcome for tracked in file.tracked_holes)
        found = (
            presentation.diagnostic(buffer, s) for s in (self.spots(buffer) if has_results else ())
        )
        diagnostics = [diagnostic for diagnostic in found if diagnostic]
        if diagnostics != self._published.get(buffer.uri, []):
            self._published[buffer.uri] = diagnostics
            report = types.PublishDiagnosticsParams(buffer.uri, diagnostics, buffer.version)
            self.text_document_publish_diagnostics(report)


def _path_of(uri: str) -> Path | None:
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(path) if path else None


def initialize(ls: Server, params: types.InitializeParams) -> None:
    experimental = params.capabilities.experimental
    ls.editor.has_terminal = isinstance(experimental, dict) and "proofgroveWatch" in experimental
    ls.editor.name = params.client_info.name if params.client_info else ""
    ls.preferences.update(params.initialization_options)
    ls.begin(params.process_id)


async def shutdown(ls: Server, _: None) -> None:
    await ls.assistant.aclose()


def did_change_configuration(ls: Server, params: types.DidChangeConfigurationParams) -> None:
    if isinstance(params.settings, dict) and "proofgrove" in params.settings:
        ls.preferences.update(params.settings["proofgrove"])
        ls.assistant.apply_preferences()


def did_change(
    ls: Server, params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams
) -> None:
    uri = params.text_document.uri
    if path := _path_of(uri):
        # Half of a surrogate pair can stand in a buffer. `?` takes as many UTF-16 units.
        text = ls.workspace.get_text_document(uri).source.encode(errors="replace").decode()
        encoding = types.PositionEncodingKind(ls.workspace.position_encoding).value
        ls.assistant.update(Buffer(uri, path, params.text_document.version, Source(text), encoding))


def did_open(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    did_change(ls, params)


def did_close(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    if buffer := ls.buffer(params.text_document.uri):
        ls.assistant.close(buffer.path)
        ls.publish(buffer, is_closed=True)


def code_action(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    buffer, kind = ls.buffer(params.text_document.uri), types.CodeActionKind.QuickFix
    spot = ls.spot_at(buffer, params.range, whole_line=True) if buffer else None
    if not (buffer and spot) or kind not in (params.context.only or [kind]):
        return []
    return [
        types.CodeAction(command.title, kind, command=command, is_preferred=index == 0)
        for index, command in enumerate(presentation.commands(buffer, spot))
    ]


def code_lens(ls: Server, params: types.CodeLensParams) -> list[types.CodeLens]:
    buffer = ls.buffer(params.text_document.uri)
    return [
        types.CodeLens(buffer.range_of(spot), command)
        for spot in (ls.spots(buffer) if buffer else ())
        if buffer and spot.is_provable
        for index, command in enumerate(presentation.commands(buffer, spot))
        if index == 0 or command.command in _LENS_COMMANDS
    ]


def hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    buffer = ls.buffer(params.text_document.uri)
    here = types.Range(params.position, params.position)
    spot = ls.spot_at(buffer, here, whole_line=False) if buffer else None
    if not (buffer and spot):
        return None
    text = types.MarkupContent(types.MarkupKind.Markdown, presentation.hover_text(spot.tracked))
    return types.Hover(text, buffer.range_of(spot))


async def _insert(assistant: Assistant, tracked: TrackedHole, *, accepts: bool) -> None:
    """Only the command that `accepts` inserts what rests on something unproved."""
    outcome = tracked.outcome
    fill = ((accepts and outcome.fill) or outcome.skeleton) if outcome else None
    if fill is None:
        raise ProofgroveError("There is nothing to insert here.", "Prove this sorry first.")
    if fill.depends_on and not accepts:
        raise ProofgroveError(
            f"The skeleton rests on unproved {', '.join(fill.depends_on)}.",
            "Choose the action that says so to insert it all the same.",
        )
    await assistant.insert(tracked, fill)


async def _execute(assistant: Assistant, name: str, buffer: Buffer | None, rest: list[Any]) -> None:
    if buffer is None:
        raise ProofgroveError(
            "That file is not open, or has no path.", "Save it once, and open it."
        )
    if name == presentation.PROVE_ALL:
        return await assistant.prove_all(buffer)
    match rest:
        case [int(line), int(character), *kind] if min(line, character) >= 0 and all(
            word in get_args(Search) for word in kind
        ):
            tracked = await assistant.tracked_at(buffer, types.Position(line, character))
        case _:
            raise ProofgroveError(
                f"{name} was given {rest}.", "It takes a URI, a line and a character."
            )
    if name == presentation.PROVE:
        await assistant.prove(tracked, *kind[:1])
    elif name == presentation.WATCH:
        await assistant.watch(tracked)
    elif name == presentation.CANCEL:
        assistant.stop(tracked)
    else:
        await _insert(assistant, tracked, accepts=name == presentation.ACCEPT)
    return None


def _command(name: str) -> Callable[..., None]:
    def handle(ls: Server, *arguments: Any) -> None:
        buffer = ls.buffer(str(arguments[0])) if arguments else None
        ls.assistant.run(lambda: _execute(ls.assistant, name, buffer, list(arguments[1:])))

    return handle


def create_server(flags: Mapping[str, object]) -> Server:
    server = Server(flags)
    handlers: dict[str, Callable[..., object]] = {
        types.INITIALIZE: initialize,
        types.SHUTDOWN: shutdown,
        types.WORKSPACE_DID_CHANGE_CONFIGURATION: did_change_configuration,
        types.TEXT_DOCUMENT_DID_OPEN: did_open,
        types.TEXT_DOCUMENT_DID_CHANGE: did_change,
        types.TEXT_DOCUMENT_DID_CLOSE: did_close,
        types.TEXT_DOCUMENT_CODE_ACTION: code_action,
        types.TEXT_DOCUMENT_CODE_LENS: code_lens,
        types.TEXT_DOCUMENT_HOVER: hover,
    }
    for method, handler in handlers.items():
        server.feature(method)(handler)
    for name in presentation.COMMANDS:
        server.command(name)(_command(name))
    return server
