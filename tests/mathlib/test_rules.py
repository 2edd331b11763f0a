"""Runs where `TEST_MATHLIB` names a built Mathlib, or a built project that requires it."""

import os
from pathlib import Path

import pytest

from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.settings import Settings
from proofgrove.engine.source.disk import read_source
from tests.goals import goals_of
from tests.mathlib.examples import EXAMPLES
from tests.support import QuietHost

PROJECT = os.getenv("TEST_MATHLIB", "")
pytestmark = pytest.mark.skipif(not PROJECT, reason="TEST_MATHLIB names no Mathlib project")


def is_built(module):
    compiled = f".lake/build/lib/lean/Mathlib/{module.replace('.', '/')}.olean"
    return any(Path(PROJECT, home, compiled).exists() for home in (".", ".lake/packages/mathlib"))


@pytest.mark.parametrize(("part", "modules", "statement"), EXAMPLES, ids=[e[0] for e in EXAMPLES])
async def test_a_rule_offers_a_candidate_that_lean_accepts(lean_file, part, modules, statement):
    if missing := [module for module in modules if not is_built(module)]:
        pytest.skip(f"Mathlib.{missing[0]} is not built")
    imports = "".join(f"import Mathlib.{module}\n" for module in modules)
    path = lean_file(f"{imports}example {statement} := sorry")
    workspace = Workspace(Settings(build=False), QuietHost())
    setup = await workspace.set_up(path, Path(PROJECT))
    async with await workspace.open(path, read_source(path), setup) as document:
        [posed] = await goals_of(document)
        faults = {}
        for text in sorted((text for text in await posed.offered() if part in text), key=len):
            faults[text] = (await posed.run(text)).fault
            if faults[text] is None:
                break
        assert None in faults.values(), faults
