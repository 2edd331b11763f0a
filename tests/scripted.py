"""An OpenAI-compatible server on loopback, whose replies a test decides."""

import asyncio
import contextlib
import inspect
import sys
import time
from functools import partial

from aiohttp import web


class ScriptedServer:
    """`script` is given each prompt as text, and returns a reply or a whole HTTP response."""

    def __init__(self, script, *, name="scripted", latency=0.0, slots=1000, card=None, pages=None):
        """`pages` gives, for a path, its JSON or a function of the request that answers it."""
        self.headers = []
        self.requests = []
        self.prompts = []
        self.aborted = 0
        self.busy_seconds = 0.0
        self.url = ""
        self._script = script
        self._card = {"id": name, "object": "model", "owned_by": "test", **(card or {})}
        self._latency = latency
        self._slots = asyncio.Semaphore(slots)
        self.app = web.Application()
        for path, page in {"/v1/models": {"data": [self._card]}, **(pages or {})}.items():
            self.app.router.add_route("*", path, partial(self._show, page))
        self.app.router.add_post("/v1/completions", self._complete)
        self.app.router.add_post("/v1/chat/completions", self._complete)

    @contextlib.asynccontextmanager
    async def running(self):
        runner = web.AppRunner(self.app, handler_cancellation=True, shutdown_timeout=1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
        try:
            yield self
        finally:
            await runner.cleanup()

    async def _show(self, page, request):
        self.headers.append(dict(request.headers))
        return page(request) if callable(page) else web.json_response(page)

    async def _complete(self, request):
        self.headers.append(dict(request.headers))
        body = await request.json()
        prompt = body.get("prompt") or "\n".join(said["content"] for said in body["messages"])
        self.requests.append({**body, "authorization": request.headers.get("Authorization")})
        self.prompts.append(prompt)
        try:
            async with self._slots:
                start = time.perf_counter()
                await asyncio.sleep(self._latency)
                reply = self._script(prompt)
                reply = await reply if inspect.isawaitable(reply) else reply
                self.busy_seconds += time.perf_counter() - start
        except asyncio.CancelledError:
            self.aborted += 1
            raise
        if isinstance(reply, web.Response):
            return reply
        choice = {"index": 0, "text": reply, "message": {"content": reply}, "finish_reason": "stop"}
        return web.json_response({"choices": [choice]})


def fenced(proof, statement="theorem t : True"):
    """A chat model's reply."""
    lines = "".join(f"  {line}\n" for line in proof.split("\n"))
    return f"Here it is.\n```lean4\n{statement} := by\n{lines}```"


async def _serve(reply):
    async with ScriptedServer(lambda _: reply, latency=0.05).running() as server:
        print(server.url, flush=True)
        await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(_serve(sys.argv[1]))
