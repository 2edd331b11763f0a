"""Runs where `TEST_MATHLIB` names a built Mathlib, or a built project that requires it."""

import contextlib
import os
from pathlib import Path

import pytest

from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.settings import Settings
from proofgrove.engine.source.disk import read_source
from tests.goals import follow_all, goals_of
from tests.mathlib.examples import EXAMPLES, PROOFS
from tests.support import QuietHost

PROJECT = os.getenv("TEST_MATHLIB", "")
pytestmark = pytest.mark.skipif(not PROJECT, reason="TEST_MATHLIB names no Mathlib project")


def is_built(module):
    compiled = f".lake/build/lib/lean/Mathlib/{module.replace('.', '/')}.olean"
    return any(Path(PROJECT, home, compiled).exists() for home in (".", ".lake/packages/mathlib"))


async def faults_until_one_works(posed, part):
    faults = {}
    for text in sorted((text for text in await posed.offered() if part in text), key=len):
        faults[text] = (await posed.run(text)).fault
        if faults[text] is None:
            break
    return faults


@contextlib.asynccontextmanager
async def posing(lean_file, modules, statements):
    """Goals with the same imports share a file, as loading those takes most of the time."""
    if missing := [module for module in modules if not is_built(module)]:
        pytest.skip(f"Mathlib.{missing[0]} is not built")
    lines = [f"import Mathlib.{module}" for module in modules]
    path = lean_file("\n".join(lines + [f"example {s} := sorry" for s in statements]))
    workspace = Workspace(Settings(), QuietHost())
    setup = await workspace.set_up(path, Path(PROJECT))
    async with await workspace.open(path, read_source(path), setup) as document:
        yield await goals_of(document)


@pytest.mark.parametrize("modules", dict.fromkeys(e[1] for e in EXAMPLES), ids="+".join)
async def test_each_rule_offers_a_candidate_that_lean_accepts(lean_file, modules):
    examples = {part: statement for part, imports, statement in EXAMPLES if imports == modules}
    async with posing(lean_file, modules, examples.values()) as posed_goals:
        goals = zip(examples, posed_goals, strict=True)
        tried = {part: await faults_until_one_works(posed, part) for part, posed in goals}
    failed = {part: faults for part, faults in tried.items() if None not in faults.values()}
    assert not failed, "\n".join(map(str, failed.items()))


@pytest.mark.parametrize("modules", PROOFS, ids="+".join)
async def test_the_offered_steps_add_up_to_a_proof(lean_file, modules):
    async with posing(lean_file, modules, PROOFS[modules]) as goals:
        await follow_all(goals, PROOFS[modules].values())
