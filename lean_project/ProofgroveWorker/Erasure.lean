import Lean

/-! What is left of a term without its proofs, which is all that a fill must leave as it was. -/

namespace Proofgrove
open Lean Meta

/-- The constants in `inlined` are replaced by their values, and all metavariables look alike. -/
def withoutProofs (term : Expr) (inlined : Name → Bool := fun _ => false) : MetaM Expr := do
  -- The proofs are only marked at first, since Lean must still be able to type what is around them.
  let marked ← transform (← instantiateMVars term) (skipConstInApp := true) fun e => do
    if ← isProof e then return .done (mkAnnotation `proof e)
    if let .mdata _ inner := e then return .visit inner
    if let .letE _ _ value body _ := e then return .visit (body.instantiate1 value)
    if e.isHeadBetaTarget then return .visit e.headBeta
    if let .const name levels := e.getAppFn then
      if inlined name then
        return .visit (((← getConstInfo name).instantiateValueLevelParams! levels).beta e.getAppArgs)
    return .continue
  return marked.replace fun e =>
    if (annotation? `proof e).isSome then some (.const `proof [])
    else if e.getAppFn.isMVar then some (.const `unknown []) else none

/-- A goal's hypotheses and target, in a form that two elaborations of a command can compare. -/
def statementOf (goal : MVarId) : MetaM (Array Expr) := goal.withContext do
  let locals := (← getLCtx).getFVars
  ((← locals.mapM inferType).push (← goal.getType)).mapM fun type =>
    return ((← withoutProofs type).abstract locals).replaceLevel fun _ => some .zero

end Proofgrove
