"""A small editor: it speaks to the real server over its standard streams, and applies its edits."""

import asyncio
import contextlib
import itertools
import json
import re

from tests.support import COMMAND, PATIENCE, eventually

SHOWN, DIAGNOSED = "window/showMessage", "textDocument/publishDiagnostics"
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def answer(applied):
    return {"result": {"applied": applied}}


class Client:
    def __init__(self, process, encoding):
        self.process = process
        self.texts = {}
        self.versions = {}
        self.heard = []
        self.edits = []
        self.before_edit = lambda: None
        self.on_edit = self.apply_if_current
        """It is given the URI, the version and the replacement, and returns the response."""
        self._codec, self._width = CODECS[encoding]
        self._ids = itertools.count()
        self._answers = {}

    @classmethod
    @contextlib.asynccontextmanager
    async def running(
        cls, encoding="utf-16", editor_process=None, *, versioned=True, command=COMMAND, **options
    ):
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(*command, "lsp", stdin=pipe, stdout=pipe)
        client = cls(process, encoding)
        reading = asyncio.create_task(client._read())
        capabilities = {
            "general": {"positionEncodings": [encoding]},
            "window": {"workDoneProgress": True},
            "workspace": {"workspaceEdit": {"documentChanges": versioned}},
            "experimental": {"proofgroveWatch": True},
        }
        options = {"timeout": PATIENCE, **options}
        greeting = {"capabilities": capabilities, "initializationOptions": options}
        try:
            reply = await client.ask(
                "initialize", processId=editor_process, rootUri=None, **greeting
            )
            client.capabilities = reply["capabilities"]
            client.tell("initialized")
            yield client
        finally:
            process.stdin.close()
            await asyncio.wait_for(process.wait(), PATIENCE)
            reading.cancel()

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def tell(self, method, **params):
        self._send(method=method, params=params)

    async def ask(self, method, **params):
        number = next(self._ids)
        self._answers[number] = asyncio.Future()
        self._send(id=number, method=method, **({"params": params} if params else {}))
        return (await asyncio.wait_for(self._answers[number], PATIENCE))["result"]

    async def _read(self):
        with contextlib.suppress(asyncio.IncompleteReadError):
            while header := await self.process.stdout.readuntil(b"\r\n\r\n"):
                size = int(re.search(rb"Length: (\d+)", header)[1])
                message = json.loads(await self.process.stdout.readexactly(size))
                if "method" not in message:
                    self._answers.pop(message["id"]).set_result(message)
                    continue
                self.heard.append(message)
                if "id" in message:
                    is_edit = message["method"] == "workspace/applyEdit"
                    response = (
                        self._edit(message["params"]["edit"]) if is_edit else {"result": None}
                    )
                    self._send(id=message["id"], **response)

    def _edit(self, edit):
        self.before_edit()
        [change] = edit["documentChanges"]
        document, [replacement] = change["textDocument"], change["edits"]
        self.edits.append(replacement["newText"])
        return self.on_edit(document["uri"], document["version"], replacement)

    def apply_if_current(self, uri, version, replacement):
        if is_current := version == self.versions[uri]:
            self.type(uri, self.replaced(uri, replacement))
        return answer(is_current)

    def replaced(self, uri, replacement):
        text, lines = self.texts[uri], self.texts[uri].split("\n")

        def offset(line, character):
            before = lines[line].encode(self._codec)[: character * self._width].decode(self._codec)
            return len("\n".join([*lines[:line], before]))

        start, end = (offset(**replacement["range"][side]) for side in ("start", "end"))
        return text[:start] + replacement["newText"] + text[end:]

    def open(self, path, text, version=1):
        uri = path.as_uri()
        self.texts[uri], self.versions[uri] = text, version
        document = {"uri": uri, "languageId": "lean4", "version": version, "text": text}
        self.tell("textDocument/didOpen", textDocument=document)
        return uri

    def type(self, uri, text, *, reports=True):
        self.texts[uri] = text
        self.versions[uri] += 1
        if reports:
            self.report(uri)

    def report(self, uri):
        document, whole = {"uri": uri, "version": self.versions[uri]}, {"text": self.texts[uri]}
        self.tell("textDocument/didChange", textDocument=document, contentChanges=[whole])

    def last_sorry(self, uri):
        *above, before = self.texts[uri].rpartition("sorry")[0].split("\n")
        return {"line": len(above), "character": len(before.encode(self._codec)) // self._width}

    async def actions(self, uri):
        here = {"start": self.last_sorry(uri), "end": self.last_sorry(uri)}
        asking = {"textDocument": {"uri": uri}, "range": here, "context": {"diagnostics": []}}
        return await self.ask("textDocument/codeAction", **asking)

    async def act(self, uri, title=""):
        """Takes the first action with that title, once there is one."""
        async with asyncio.timeout(PATIENCE):
            while not (found := [a for a in await self.actions(uri) if title in a["title"]]):  # noqa: ASYNC110
                await asyncio.sleep(0.02)
        command = found[0]["command"]
        await self.ask(
            "workspace/executeCommand", command=command["command"], arguments=command["arguments"]
        )

    async def prove_all(self, uri):
        """The summary."""
        self.heard.clear()
        await self.ask("workspace/executeCommand", command="proofgrove.proveAll", arguments=[uri])
        return (await self.hears(SHOWN, "Filled"))["message"]

    async def hover(self, uri):
        reply = await self.ask(
            "textDocument/hover", textDocument={"uri": uri}, position=self.last_sorry(uri)
        )
        return reply["contents"]["value"]

    async def hears(self, method, text=""):
        """The parameters of the first such message that holds the text."""

        def found():
            fitting = (m["params"] for m in self.heard if m["method"] == method)
            return next((p for p in fitting if text in json.dumps(p, ensure_ascii=False)), None)

        return await eventually(found)
