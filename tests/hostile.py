"""Tactics that misbehave, and the text that defines them."""

HOSTILE = {
    "loops": "repeat (have : True := trivial)",
    "ignores heartbeats": "have : ∀ n : Fin 100000, n.1 ^ n.1 ≥ 0 := by decide +kernel",
    "overflows the stack": "overflow",
    "eats memory": "devour",
}
MACROS = """import Lean.Elab.Tactic.Basic
partial def deep (n : Nat) : Nat := deep (n + 1) + 1
elab "overflow" : tactic => do Lean.logInfo m!"{deep 0}"
elab "devour" : tactic => do
  let mut hoard := #[]
  repeat hoard := hoard.push (Array.replicate 1000000 hoard.size)
"""
