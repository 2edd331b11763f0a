"""Checks the gate on the user's own Lean, which may be a release that we have never run."""

from dataclasses import replace
from pathlib import Path

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.lean.project import lone_file
from proofgrove.engine.lean.toolchain import TESTED_VERSIONS, Toolchain
from proofgrove.engine.lean.worker import Worker
from proofgrove.engine.proof import gate
from proofgrove.engine.source.text import Place, Source

_TEXT = """
theorem sound (n : Nat) : n + 0 = n := by simp
theorem sorried : 1 = 2 := sorry
theorem failed : 1 = 2 := by omega
axiom assumed : 1 = 2
theorem easy (a b : Nat) : a + b + 0 = b + a := sorry
theorem wrong : 1 = 2 := by sorry
theorem after_failure : 1 = 2 := by
  have h : 1 = 2 := by omega
  sorry
theorem pair : True ∧ False := by
  constructor
  sorry
def number : PProd True Nat := by
  constructor
  sorry
  all_goals exact 5
set_option debug.skipKernelTC true in
theorem unchecked : 1 = 2 := by sorry
variable (n : Nat) (h : 0 < n) in
def first : Fin n := ⟨0, sorry⟩
"""
CHECKS = (
    ("easy", "omega", "proved"),
    ("easy", "rw [sound, Nat.add_comm]", "proved"),
    ("easy", "exact Nat.add_comm a b", "proved"),
    ("easy", "simp (config := { maxSteps := 1000 }) [Nat.add_comm]", "proved"),
    ("easy", "skip", "rejected"),
    ("easy", "try (have : 1 = 1 := by decide (config := { native := true }))\nomega", "rejected"),
    ("wrong", "exact sorried", "conditional"),
    ("wrong", "exact failed", "conditional"),
    ("wrong", "exact assumed", "conditional"),
    ("wrong", "exact wrong", "rejected"),
    ("wrong", "exact unknown", "rejected"),
    ("wrong", "stop skip", "rejected"),
    ("wrong", "skip\n#exit", "rejected"),
    ("after_failure", "exact h", "conditional"),
    ("pair", "trivial; exact nomatch sorried", "rejected"),
    ("number", "trivial", "proved"),
    ("number", "trivial; exact 0", "rejected"),
    ("unchecked", "decide +kernel", "rejected"),
    ("first", "exact h", "rejected"),
)
"""A declaration, a script for its sorry, and the right verdict."""
_PASSED = "self-test-passed"
_SECONDS = 60
_MEMORY = 8 * 2**30


async def _wrong_verdict(program: Path, toolchain: Toolchain, header: str) -> str | None:
    source = Source(header + _TEXT)
    setup = lone_file(program.with_name("SelfTest.lean"), toolchain)
    # Up to 4.26, `module` is refused without this option.
    setup = replace(setup, lean_arguments=("-Dweak.experimental.module=true",))
    worker = Worker(program, setup, source.text, threads=1, memory_limit=_MEMORY)
    try:
        found = await worker.holes(source.text, Place(1, 0), source.end)
        holes = {report.declaration: Hole(1, source, report, state, 0) for report, state in found}
        for name, script, expected in CHECKS:
            if name not in holes:
                return f"the sorry in `{name}` is not found"
            verdict = await gate.judge(worker, holes[name], script, _SECONDS)
            status = verdict.status if isinstance(verdict, gate.Fill) else "rejected"
            if status != expected:
                why = "" if isinstance(verdict, gate.Fill) else f" ({verdict.headline})"
                return f"{script!r} for `{name}` is {status}{why}, and should be {expected}"
        return None
    finally:
        await worker.close()


async def require_sound(program: Path, toolchain: Toolchain) -> None:
    if not program.with_name(_PASSED).exists():
        await run_self_test(program, toolchain)


async def run_self_test(program: Path, toolchain: Toolchain) -> None:
    """A pass is remembered beside the worker."""
    for header in ("", "module"):
        if fault := await _wrong_verdict(program, toolchain, header):
            program.with_name(_PASSED).unlink(missing_ok=True)
            raise ProofgroveError(
                f"Proofgrove fails its self-test with Lean {toolchain.version}, "
                f"so it gives no verdict: {fault}.",
                f"Use Lean {TESTED_VERSIONS[-1]}, and report this.",
            )
    program.with_name(_PASSED).touch()
