"""What is sent to a model server and where, and what is made of its answers."""

import base64
import os
import socket
from types import SimpleNamespace

import msgspec
import psutil
import pytest
from aiohttp import web

from proofgrove.engine import events
from proofgrove.engine.model import hosts, served
from proofgrove.engine.model.backend import ModelError, Query
from proofgrove.engine.model.redaction import Redactor
from proofgrove.engine.model.served import ServedModel
from proofgrove.engine.settings import Settings

ODD = [None, True, -1, 0, 1.5, float("nan"), float("inf"), 10**30, "", "x", "\ud800", [], [{}], {}]
QUERY = Query((("user", "Prove it."),), 10, 0)
KEY = "sk/secret+123"


async def ask(url, name="", key=""):
    model = await ServedModel.connect(url, name, key)
    try:
        return model, await model.generate(QUERY)
    finally:
        await model.close()


@pytest.mark.parametrize("odd", ODD, ids=ascii)
async def test_every_field_but_the_text_may_hold_anything(scripted, odd):
    choice = {"message": {"content": "rfl", "role": odd}, "text": odd, "finish_reason": odd}
    usages = iter([odd, {"completion_tokens": odd}] * 2)

    def script(_):
        return web.json_response({"id": odd, "choices": [odd, choice, odd], "usage": next(usages)})

    pages = {
        "/tokenize": {"tokens": [1]},
        "/detokenize": {"content": odd},
        "/props": {"default_generation_settings": {"n_ctx": odd}},
    }
    for options in (
        {"card": {"id": odd, "owned_by": odd, "max_model_len": odd}},
        {"card": {"owned_by": "llamacpp"}, "pages": pages},
        {"card": {"owned_by": "llamacpp"}, "pages": dict.fromkeys(pages, odd)},
        {"card": {"owned_by": "vllm"}, "pages": {"/tokenize": {"tokens": odd}}},
    ):
        model, reply = await ask((await scripted(script, **options)).url)
        assert (reply.text, reply.tokens, reply.is_truncated) == ("rfl", 1, False)
        assert model.context is None


@pytest.mark.parametrize("context", [4096, "4096", 4096.0])
async def test_a_context_is_read_in_any_spelling(scripted, context):
    model, _ = await ask((await scripted(str, card={"max_model_len": context})).url)
    assert model.context == 4096


async def test_content_may_come_in_parts(scripted):
    parts = [{"type": "thinking", "text": "hm"}, {"type": "text", "text": "rf"}, None, "l"]
    reply = {"choices": [{"message": {"content": parts}}]}
    assert (await ask((await scripted(lambda _: web.json_response(reply))).url))[1].text == "rfl"


@pytest.mark.parametrize(
    "listing",
    [
        lambda _: web.Response(status=404),
        lambda _: web.Response(status=500),
        lambda _: web.Response(text="<html>"),
        lambda request: request.transport.abort() or web.Response(),
        {"data": None},
        {"data": [{"id": "other", "max_model_len": 300}, {"id": "another"}, 7]},
    ],
)
async def test_a_named_model_needs_no_listing(scripted, listing):
    server = await scripted(lambda _: "rfl", pages={"/v1/models": listing})
    model, reply = await ask(server.url, "mine")
    assert (reply.text, model.context) == ("rfl", None)
    with pytest.raises(ModelError, match=r"--model|its log"):
        await ask(server.url)


@pytest.mark.parametrize("key", ["simp", "1"])
async def test_a_reply_is_handed_on_unchanged(scripted, key):
    server = await scripted(lambda _: "simp [h 1]")
    assert (await ask(server.url, key=key))[1].text == "simp [h 1]"


async def test_an_error_is_understood_before_it_is_redacted(scripted):
    server = await scripted(lambda _: web.Response(status=400, text="maximum context length"))
    with pytest.raises(ModelError, match="does not fit"):
        await ask(server.url, key="context")


async def test_no_spelling_of_a_secret_reaches_a_message(scripted):
    def script(_):
        sent = server.headers[-1]["Authorization"]
        return web.Response(status=401, text=rf"{sent} sk\/secret+123 sk%2Fsecret%2B123 pass word")

    server = await scripted(script)
    with pytest.raises(ModelError) as trouble:
        await ask(server.url.replace("//", "//me:pass%20word@"), key=KEY)
    assert "401: Basic … … … …." in str(trouble.value)
    assert server.headers[-1]["Authorization"][6:] == base64.b64encode(b"me:pass word").decode()


def test_events_are_redacted_and_stay_readable():
    redactor = Redactor()
    redactor.add_settings(Settings(api_key=KEY, chat_key="open"))
    for event in (
        events.Proposed(0, KEY, (KEY,), KEY, f"a {KEY} b"),
        events.Checked(0, 0, KEY, "model", 0, 0, error=KEY),
        events.NodeAdded(1, 0, KEY, (KEY,), "model"),
        events.NodeSelected(0, {"strategy": KEY, "visits": 1}),
        events.SearchEnded("open", KEY, reason=KEY),
    ):
        line = msgspec.json.encode(redactor.event(event))
        assert line == msgspec.json.encode(event).replace(KEY.encode(), "…".encode())
        assert KEY in repr(event)


@pytest.fixture
def machine(monkeypatch):
    """A machine with a name and two addresses, none of them this one's."""
    addresses = {socket.AF_INET: "192.0.2.7", socket.AF_INET6: "fe80::7%eth0"}
    card = [SimpleNamespace(family=family, address=text) for family, text in addresses.items()]
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: {"eth0": card})
    monkeypatch.setattr(socket, "gethostname", lambda: "Desk.example")
    names = {
        "alias.example": ["127.0.1.1"],
        "both.example": ["192.0.2.8", "192.0.2.7"],
        "far.example": ["192.0.2.8"],
    }
    monkeypatch.setattr(hosts, "_look_up", lambda name: names.get(name, []))
    return hosts.is_this_machine


def test_this_machine_is_known_in_every_spelling(machine):
    here = """127.0.0.1 127.8.9.1 127.1 2130706433 0x7f.1 0177.0.0.1 127.0.0.1. 0.0.0.0 0 :: ::1
        0:0:0:0:0:0:0:1 ::ffff:127.0.0.1 ::ffff:7f00:1 ::ffff:0.0.0.0 localhost localhost. LOCALHOST
        gpu.localhost desk DESK.example. 192.0.2.7 ::ffff:192.0.2.7 fe80::7%25eth0 alias.example
        both.example"""
    assert [host for host in here.split() if not machine(host)] == []


def test_other_hosts_are_not_this_machine(machine):
    far = "192.0.2.8 2001:db8::1 far.example unknown.example localhost.example 127.0.0.1.example"
    assert [host for host in far.split() if machine(host)] == []


@pytest.fixture
async def proxy(scripted, monkeypatch):
    """It answers in the server's place, so it passes nothing on."""
    mock = await scripted(lambda _: "from the proxy")
    for variable in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(variable)
    for variable in ("http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(variable, mock.url.removesuffix("/v1"))
    return mock


@pytest.mark.parametrize("host", ["127.0.0.1", "0.0.0.0", "127.1", "LocalHost"])
async def test_this_machine_is_never_proxied(scripted, proxy, host):
    server = await scripted(lambda _: "rfl")
    assert (await ask(server.url.replace("127.0.0.1", host), key=KEY))[1].text == "rfl"
    assert proxy.headers == []


async def test_another_machine_is_reached_through_the_proxy(scripted, proxy, monkeypatch):
    monkeypatch.setattr(served, "is_this_machine", lambda _: False)
    server = await scripted(lambda _: "rfl")
    assert (await ask(server.url))[1].text == "from the proxy"
    monkeypatch.setenv("http_proxy", "gopher://127.0.0.1")
    with pytest.raises(ModelError, match="Check http_proxy"):
        await ask(server.url)


@pytest.mark.parametrize("status", [301, 302, 307, 308])
async def test_a_redirect_is_not_followed(scripted, status):
    other = await scripted(lambda _: "rfl")

    def redirect(_):
        return web.Response(status=status, headers={"Location": f"{other.url}/models"})

    server = await scripted(redirect, pages={"/v1/models": redirect})
    with pytest.raises(ModelError, match=f"answered {status}"):
        await ask(server.url, "mine", KEY)
    assert other.headers == []


async def test_the_environment_adds_nothing_to_a_request(scripted, monkeypatch, tmp_path):
    server, other = await scripted(str), await scripted(str)
    (tmp_path / ".netrc").write_text("default login ambient password ambient")
    for variable in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{variable}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: ambient\nX-Key: ambient")
    monkeypatch.setenv("OPENAI_BASE_URL", other.url)
    monkeypatch.setenv("NETRC", str(tmp_path / ".netrc"))
    monkeypatch.setenv("HOME", str(tmp_path))
    await ask(server.url)
    assert server.requests[0]["authorization"] is None
    assert "ambient" not in repr(server.headers)
    assert other.headers == []


async def test_a_malformed_url_is_named():
    with pytest.raises(ModelError, match="URL is malformed"):
        await ask("http://127.0.0.1:port")
