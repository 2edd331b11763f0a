import ProofgroveWorker.Invention.Calls
import ProofgroveWorker.Testing.Tests

/-! Closes a claim into a lemma's statement, and tests it. -/

namespace Proofgrove
open Lean Meta

/-- The variables that the terms need, each after those that its type needs. -/
partial def variablesNeeded (terms : Array Expr) (found : Array Expr := #[]) : MetaM (Array Expr) :=
  terms.foldlM (init := found) fun found term => do
    (collectFVars {} (← instantiateMVars term)).fvarIds.foldlM (init := found) fun found id => do
      if found.contains (.fvar id) then return found
      let needs := #[← id.getType] ++ (← id.getValue?).toArray
      return (← variablesNeeded needs found).push (.fvar id)

def implication (premises : Array Expr) (claim : Expr) : Expr := premises.foldr (.forallE `h · · .default) claim

/-- Quantifies over all that the claim mentions, but for types and instances. -/
def closeOver (premises : Array Expr) (claim : Expr) : MetaM Expr := do
  let body := implication premises claim
  let bound ← (← variablesNeeded #[claim, body]).filterM fun x => do
    let type ← inferType x
    return !isTypeVariable type.getForallBody && (← isClass? type).isNone
  instantiateMVars (← mkForallFVars bound body)

/-- The first model of the variables that the terms need, and of the classes that those belong to. -/
def modelFor? (terms : Array Expr) : MetaM (Option Model) := do
  let needed ← variablesNeeded terms
  let instances ← (← getLocalInstances).filterM fun local_ =>
    return (← variablesNeeded #[← inferType local_.fvar]).all needed.contains
  return (← Model.all (← variablesNeeded (instances.map (·.fvar)) needed) 1)[0]?

/-- Whether enough cases bear a closed statement out, and none speaks against it. -/
def passesTests (statement : Expr) : EvalM Bool := withSteps 400000 do
  forallTelescope statement fun variables claim => do
    let some model ← modelFor? (variables.push claim) | return false
    let tally ← model.test claim 200
    return tally.passed ≥ 20 && tally.failed.all (·.1 == .unevaluated)

end Proofgrove
