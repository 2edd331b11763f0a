import Lean

/-! Finds the hypotheses that an induction introduced, whatever they are called. -/

namespace Proofgrove
open Lean Meta

/-- For each premise of an eliminator, by position, which of its binders assume the motive. -/
private def assumptionsOfMotive (eliminator : Expr) : MetaM (Array (Array Bool)) :=
  forallTelescope eliminator fun premises conclusion => premises.mapM fun premise => do
    forallTelescope (← inferType premise) fun binders _ => binders.mapM fun binder => do
      return (← inferType binder).getForallBody.getAppFn == conclusion.getAppFn

/--
The names and the variables under which the unfinished cases of inductions assume their motives.
`rename_i` keeps the variable of a hypothesis, and a tactic that rewrites it keeps its name.
-/
def inductionHypotheses : MetaM (Array Name × Array Expr) := do
  let env ← getEnv
  let applications := (← getMCtx).eAssignment.foldl (init := #[]) fun found _ value =>
    match value.getAppFn.constName?.bind (env.find? ·) with
    | some info =>
      let conclusion := info.type.getForallBody
      if conclusion.isApp && conclusion.getAppFn.isBVar then found.push (info.type, value) else found
    | none => found
  let mut (names, variables) := ((#[] : Array Name), (#[] : Array Expr))
  for (eliminator, application) in applications do
    for (assumptions, case) in (← assumptionsOfMotive eliminator).zip application.getAppArgs do
      unless assumptions.contains true do continue
      let mut proof ← instantiateMVars case
      unless proof.hasExprMVar do continue
      let mut positions : Array Nat := #[]
      for (isAssumption, position) in assumptions.zipIdx do
        let .lam name _ body _ := proof | break
        proof := body
        if isAssumption then
          names := names.push name
          positions := positions.push position
      if let .mvar rest := proof.getAppFn then
        if let some delayed ← getDelayedMVarAssignment? rest then
          variables := variables ++ positions.filterMap (delayed.fvars[·]?)
  return (names, variables)

end Proofgrove
