"""A model behind an OpenAI-compatible server.

OpenAI's own client is not used, because it adds headers and logs as `OPENAI_*` variables say.
"""

import asyncio
import contextlib
import json
from typing import Self
from urllib.request import getproxies

import httpx2

from proofgrove.engine.model.backend import (
    REPLY_LIMIT,
    ROUND_TRIP_TEXT,
    ModelError,
    PromptTooLong,
    Query,
    Reply,
    require_round_trip,
)
from proofgrove.engine.model.hosts import is_this_machine
from proofgrove.engine.model.payloads import cards_in, context_in, field, reply_in
from proofgrove.engine.model.redaction import Redactor

_CONNECT_SECONDS = 10
_METADATA_SECONDS = 5
_OVERFLOW_SIGNS = ("maximum context length", "exceed_context_size", "context_length_exceeded")
_CURES = {401: "Set PROOFGROVE_API_KEY.", 404: "Check --model-url and --model."}


class _Unreachable(ModelError):
    """No connection was made, so no other endpoint will answer either."""


async def _client_for(url: httpx2.URL, key: str) -> httpx2.AsyncClient:
    """Neither a redirect nor a proxy may take text that is meant for this machine elsewhere."""
    is_direct = not getproxies() or await asyncio.to_thread(is_this_machine, url.raw_host.decode())
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=100)
    try:
        return httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            follow_redirects=False,
            limits=limits,
            # A client that is given a transport takes no proxy from the environment.
            transport=httpx2.AsyncHTTPTransport(limits=limits) if is_direct else None,
        )
    except (ImportError, OSError, ValueError, httpx2.InvalidURL):
        raise ModelError(
            "The proxy or the certificates that the environment names cannot be used. "
            "Check http_proxy, https_proxy, all_proxy and SSL_CERT_FILE.",
            is_permanent=True,
        ) from None


class ServedModel:
    """Each request asks for one sample, as servers differ in what they make of `n`."""

    def __init__(
        self, client: httpx2.AsyncClient, url: httpx2.URL, name: str, redactor: Redactor
    ) -> None:
        self.name = name
        self.context: int | None = None
        self._client = client
        self._url = url
        self._base = url.raw_path.decode().partition("?")[0].rstrip("/") or "/v1"
        self._where = f"The model server at {url.scheme}://{url.netloc.decode()}"
        self._redactor = redactor
        self._extra: dict[str, float] = {}

    @classmethod
    async def connect(cls, url: str, name: str, key: str) -> Self:
        """Without a name, the server's only model is used."""
        redactor = Redactor()
        try:
            parsed = httpx2.URL(url)
            redactor.add(url, key)
        except (ValueError, httpx2.InvalidURL):
            message = "The model server's URL is malformed. Write it as http://HOST:PORT."
            raise ModelError(message, is_permanent=True) from None
        model = cls(await _client_for(parsed, key), parsed, name, redactor)
        try:
            await model._read_metadata()
        except BaseException:
            await model.close()
            raise
        return model

    async def close(self) -> None:
        await self._client.aclose()

    async def generate(self, query: Query) -> Reply:
        optional = {"stop": list(query.stop) or None, "seed": query.seed}
        body: dict[str, object] = {
            "model": self.name,
            "max_tokens": query.max_tokens,
            "temperature": query.temperature,
            "top_p": query.top_p,
            **{name: value for name, value in optional.items() if value is not None},
            **self._extra,
        }
        if isinstance(query.prompt, str):
            path, body["prompt"] = "/completions", query.prompt
        else:
            messages = [{"role": role, "content": said} for role, said in query.prompt]
            path, body["messages"] = "/chat/completions", messages
        reply = reply_in(await self._ask(self._base + path, body), query.stop)
        if reply is None:
            raise ModelError(f"{self._where} sent a malformed reply. Check --model-url.")
        if len(reply.text) > REPLY_LIMIT:
            raise ModelError(f"{self._where} sent over {REPLY_LIMIT:,} characters at once.")
        return reply

    async def _read_metadata(self) -> None:
        path = f"{self._base}/models"
        if self.name:
            cards = cards_in(await self._ask_metadata(path))
        else:
            cards = cards_in(await self._ask(path, seconds=_CONNECT_SECONDS))
            if len(cards) != 1:
                served = self._redactor.text(", ".join(cards))[:500] or "no model"
                raise ModelError(f"{self._where} lists {served}. Pass --model.", is_permanent=True)
            [self.name] = cards
        # A server with one model may answer to any name.
        card = next(iter(cards.values())) if len(cards) == 1 else cards.get(self.name)
        owner, root = field(card, "owned_by"), self._base.removesuffix("/v1")
        self.context = context_in(card, "max_model_len")
        if owner == "vllm":
            await self._check_tokenizer(root, "prompt")
        elif owner == "llamacpp":
            # Its defaults narrow sampling. Some other servers reject these fields.
            self._extra = {"top_k": 0, "min_p": 0}
            await self._check_tokenizer(root, "content")
            props = await self._ask_metadata(f"{root}/props")
            self.context = context_in(props, "default_generation_settings", "n_ctx") or self.context

    async def _check_tokenizer(self, root: str, text_field: str) -> None:
        """Only an answer that is recognizably the text that was sent counts against it."""
        body: dict[str, object] = {"model": self.name, text_field: ROUND_TRIP_TEXT}
        tokens = field(await self._ask_metadata(f"{root}/tokenize", body), "tokens")
        if tokens and isinstance(tokens, list) and all(type(token) is int for token in tokens):
            body = {"model": self.name, "tokens": tokens}
            text = field(await self._ask_metadata(f"{root}/detokenize", body), text_field)
            if isinstance(text, str) and ROUND_TRIP_TEXT.split()[0] in text:
                require_round_trip(text, self.name, self._redactor.text)

    async def _ask_metadata(self, path: str, body: object = None) -> object:
        try:
            return await self._ask(path, body, _METADATA_SECONDS)
        except _Unreachable:
            raise
        except ModelError:
            return None

    async def _ask(self, path: str, body: object = None, seconds: float | None = None) -> object:
        """The JSON that the server answers with, or None if it is not JSON."""
        method, url = "GET" if body is None else "POST", self._url.copy_with(path=path)
        silent = f"{self._where} does not answer. Start it, or mend --model-url."
        try:
            async with asyncio.timeout(seconds):
                response = await self._client.request(method, url, json=body)
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            raise _Unreachable(silent) from None
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError):
            raise ModelError(silent) from None
        text = response.content.decode("utf-8-sig", "replace")
        if not response.is_success:
            raise self._http_error(response.status_code, text)
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(text, strict=False)
        return None

    def _http_error(self, status: int, said: str) -> ModelError:
        if any(sign in said for sign in _OVERFLOW_SIGNS):
            return PromptTooLong()
        if status in (429, 503):
            return ModelError(f"{self._where} is loading or overloaded. Try a lower --parallel.")
        shown, cure = self._redactor.text(said)[:200], _CURES.get(status, "See its log.")
        message = f"{self._where} answered {status}: {shown}. {cure}"
        return ModelError(message, is_permanent=status < 500)
