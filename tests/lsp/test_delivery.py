"""Editors that lose, delay, misreport and misplace edits."""

import contextlib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from proofgrove.engine.source.text import Edit, Source
from proofgrove.lsp.buffer import Buffer
from proofgrove.lsp.echo import Change, Echo
from tests.lsp.client import SHOWN, Client, answer
from tests.support import eventually, patched

TEXT = "theorem t : 1 = 1 := by\n  sorry\n"
PROVED = TEXT.replace("sorry", "rfl")
TYPED = "-- typed\n"
SHORT_WAITS = """
from proofgrove.lsp import delivery
delivery._ECHO_SECONDS = delivery._DEBOUNCE_SECONDS = 0.2
"""
"""These editors report a change before they answer, or not at all, so no wait need be met."""


@pytest.fixture
async def editor(tmp_path):
    """Gives a client with `TEXT` open, and the URI."""
    async with contextlib.AsyncExitStack() as stack:

        async def start(*, versioned, version=1):
            running = Client.running(versioned=versioned, command=patched(SHORT_WAITS))
            client = await stack.enter_async_context(running)
            return client, client.open(tmp_path / "A.lean", TEXT, version)

        yield start


async def fills(client, uri):
    """Whether the server counts the sorry as filled."""
    return "Filled 1 of" in await client.prove_all(uri)


def unchecked(client, *, reports=True):
    def apply(uri, _, replacement):
        client.type(uri, client.replaced(uri, replacement), reports=reports)
        return answer(True)

    return apply


def at_the_first_proof(client, mishap, otherwise):
    def on_edit(uri, version, replacement):
        is_first = replacement["newText"] == "rfl" and client.edits.count("rfl") == 1
        return (mishap if is_first else otherwise)(uri, version, replacement)

    client.on_edit = on_edit


@pytest.mark.parametrize(
    "response",
    [answer(True), {"error": {"code": -32603, "message": "no"}}],
    ids=["applied", "error"],
)
async def test_a_dropped_edit_is_sent_again_whatever_the_answer(editor, response):
    client, uri = await editor(versioned=True)
    at_the_first_proof(client, lambda *_: response, client.apply_if_current)
    assert await fills(client, uri)
    assert client.texts[uri] == PROVED


async def test_an_edit_that_is_applied_counts_whatever_the_answer(editor):
    client, uri = await editor(versioned=True)
    client.on_edit = lambda *edit: client.apply_if_current(*edit) and answer(False)
    assert await fills(client, uri)
    assert (client.texts[uri], client.edits) == (PROVED, ["rfl"])


async def test_an_edit_that_is_reported_late_counts_and_is_not_doubled(editor):
    client, uri = await editor(versioned=False)
    at_the_first_proof(client, unchecked(client, reports=False), unchecked(client))
    assert await fills(client, uri)
    assert (client.texts[uri], client.edits.count("rfl")) == (PROVED, 1)


async def test_an_edit_that_is_never_reported_does_not_count_and_stays_on_offer(editor):
    client, uri = await editor(versioned=False)
    client.on_edit = lambda *_: answer(True)
    assert not await fills(client, uri)
    await client.hears(SHOWN, "It is still offered")
    assert client.edits.count("rfl") == 1
    client.on_edit = client.apply_if_current
    await client.act(uri, "Use the proof: rfl")
    await eventually(lambda: client.texts[uri] == PROVED)


@pytest.mark.parametrize("versioned", [True, False])
async def test_version_0_gets_a_proof_only_from_an_editor_that_checks_it(editor, versioned):
    client, uri = await editor(versioned=versioned, version=0)
    client.on_edit = lambda *edit: (
        client.apply_if_current(*edit) if edit[2]["newText"] else answer(True)
    )
    assert await fills(client, uri) == versioned
    assert client.texts[uri] == (PROVED if versioned else TEXT)


async def test_typing_that_was_held_back_is_brought_in_first(editor):
    client, uri = await editor(versioned=False)
    client.on_edit = unchecked(client)
    client.type(uri, TYPED + TEXT, reports=False)
    assert await fills(client, uri)
    assert (client.texts[uri], client.edits.count("rfl")) == (TYPED + PROVED, 1)


async def test_a_misplaced_edit_is_taken_back(editor, tmp_path):
    client, uri = await editor(versioned=True)

    def reopen(uri, version, replacement):
        client.tell("textDocument/didClose", textDocument={"uri": uri})
        client.open(tmp_path / "A.lean", TYPED + TEXT, version)
        return client.apply_if_current(uri, version, replacement)

    at_the_first_proof(client, reopen, client.apply_if_current)
    assert await fills(client, uri)
    assert (client.texts[uri], client.edits) == (TYPED + PROVED, ["rfl", "eorem", "rfl"])


async def test_a_misplaced_edit_over_unreported_text_is_named(editor):
    client, uri = await editor(versioned=False)

    def type_and_apply(*edit):
        client.type(uri, TYPED + TEXT, reports=False)
        return unchecked(client)(*edit)

    at_the_first_proof(client, type_and_apply, unchecked(client))
    assert not await fills(client, uri)
    await client.hears(SHOWN, "wrong place. Undo")
    assert [text for text in client.edits if text] == ["rfl"]


TWINS = "theorem a : P := by\n  sorry\ntheorem b : P := by\n  sorry\n"


@pytest.mark.parametrize(
    ("text", "is_shown"),
    [
        ("theorem a : P := by\n  sorry\ntheorem b : P := by\n  simp\n", True),
        ("theorem a : P := by\r\n  sorry\r\ntheorem b : P := by\r\n  simp\r\n", True),
        ("--\ntheorem a : P := by\n  sorry\ntheorem b : P := by\n  simp\n--", True),
        ("theorem a : P := by\n  sorry\ntheorem bb : P := by\n  simp\n", True),
        ("theorem a : P := by\n  simp\ntheorem b : P := by\n  sorry\n", False),
        (f"-- simp\n{TWINS}", False),
        ("", False),
    ],
)
def test_an_edit_is_recognized_among_other_typing(text, is_shown):
    start = TWINS.rindex("sorry")
    change = Change(Source(TWINS), Edit(start, start + 5, "simp"), TWINS.index("theorem b"))
    assert change.is_shown_in(text) == is_shown


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    shape=st.sampled_from([("sorry", "rfl"), (" sorry", "\n  intro h\n  rfl"), (" sorry", " rfl")]),
    newline=st.sampled_from(["\n", "\r\n"]),
    above=st.lists(st.sampled_from(["", "-- 𝕩", "example : Q := by rfl -- a line"]), min_size=1),
    below=st.sampled_from(["", "-- sorry", "  rfl"]),
)
def test_an_echo_tells_a_landed_edit_from_a_dropped_and_a_misplaced_one(
    shape, newline, above, below
):
    def buffer(text):
        return Buffer("file:///A.lean", Path("/A.lean"), 1, Source(text), "utf-16")

    def echo_of(*texts):
        echo = Echo(sent, Change(sent.source, edit))
        for text in texts:
            echo.hear(buffer(text))
        return echo

    old, new = shape
    sent = buffer(f"example (𝕩) : P := by sorry{newline}")
    start = sent.source.text.index(old)
    edit = Edit(start, start + len(old), new.replace("\n", newline))
    head = "".join(line + newline for line in above)
    typed = buffer(head + sent.source.text + below)

    landed = echo_of(head + sent.source.apply(edit).text + below)
    assert (landed.has_landed, landed.is_misplaced) == (True, False)
    assert not echo_of(typed.source.text).has_landed
    meant = sent.positions.range(edit.start, edit.stop)
    astray = Edit(*map(typed.positions.offset, (meant.start, meant.end)), edit.text)
    undo = echo_of(typed.source.text, typed.source.apply(astray).text).undo
    assert undo.source.apply(undo.edit) == typed.source
