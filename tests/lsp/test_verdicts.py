"""The kinds of fault in tests/faults, over the wire."""

import json

import pytest

from proofgrove.engine.lean.plain import plain_errors
from proofgrove.engine.lean.project import lone_file
from tests.endings import (
    UNPROVABLE_LEMMA,
    conditional_proof,
    ending_at,
    helpful_lemma,
    rejected_proof,
)
from tests.lsp.client import Client
from tests.support import FAULTS, eventually, patched

FILLABLE = (
    *("guessed_measure", "other_modes", "dependent_goals", "variable_inclusion"),
    *("warning_as_error", "reserved_tokens", "bare_term"),
)


async def test_the_buffer_is_filled_with_text_that_lean_accepts(lean_file, toolchain):
    late = "from proofgrove.engine.builtin import tactician; tactician._SLOW_SEARCH_DELAY = 5"
    async with Client.running(command=patched(late)) as client:
        for name in FILLABLE:
            path = lean_file(text := (FAULTS / f"{name}.lean").read_text(), f"{name}.lean")
            uri = client.open(path, text)
            summary = await client.prove_all(uri)
            assert "sorry" not in client.texts[uri], (name, summary)
            assert await plain_errors(lone_file(path, toolchain), client.texts[uri]) == [], name


@pytest.mark.parametrize(
    ("name", "ending", "shown"),
    [
        ("failed_have", conditional_proof, "failed step"),
        ("gate_objects", rejected_proof, "gate turned down"),
        ("error_before_sorry", rejected_proof, "no_such"),
    ],
)
async def test_what_is_wrong_is_shown_and_nothing_is_filled(lean_file, name, ending, shown):
    path = lean_file(text := (FAULTS / f"{name}.lean").read_text())
    async with Client.running(command=ending_at(ending)) as client:
        uri = client.open(path, text)
        await client.act(uri)
        await eventually(lambda: shown in json.dumps(client.heard))
        assert client.texts[uri] == text


async def test_a_lemma_that_passed_its_tests_is_shown_on_hover(tmp_path):
    async with Client.running(command=ending_at(helpful_lemma)) as client:
        uri = client.open(tmp_path / "A.lean", UNPROVABLE_LEMMA)
        await client.act(uri)
        await client.hears("window/showMessage", "No proof within")
        assert "odd m acc = acc + sumTo m" in (await client.hover(uri)).partition("not proved:")[2]
