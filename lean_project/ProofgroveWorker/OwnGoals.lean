import ProofgroveWorker.Erasure
import ProofgroveWorker.Names
import ProofgroveWorker.Wire

/-! A fill must close its own goal, and settle nothing else. -/

namespace Proofgrove
open Lean Meta Elab Tactic

/-- How things stood when a fill began to run. -/
structure FillStart where
  goal : MVarId
  others : List MVarId
  context : MetavarContext

private def FillStart.assignedSince (start : FillStart) : MetaM (List MVarId) :=
  return (← getMCtx).eAssignment.foldl (init := []) fun found id _ =>
    let wasOpen := start.context.decls.contains id && !start.context.eAssignment.contains id
    if wasOpen && id != start.goal then id :: found else found

/--
A goal can mention unknown data, which most proofs settle in passing. They may give it only the
value that it gets without the fill, and so arrive at one of the `intended` statements.
-/
private def FillStart.settlesOthers (start : FillStart) (isTerm : Bool)
    (intended : MetaM (Array (Array Expr))) : MetaM Bool := do
  let assigned ← start.assignedSince
  if assigned.isEmpty then return false
  let (mentioned, statement, isUntyped) ← withMCtx start.context do
    return (← start.goal.getMVarDependencies, ← statementOf start.goal,
      (← instantiateMVars (← start.goal.getType)).isMVar)
  if ← assigned.anyM fun id => pure (!mentioned.contains id) <||> id.withContext (isProof (.mvar id)) then
    return true
  -- As after `simpa using`, where the term says what it proves.
  if isTerm && isUntyped then return !(← start.goal.withContext do isProp (← start.goal.getType))
  return !((← intended).push statement).contains (← statementOf start.goal)

def FillStart.fault? (start : FillStart) (isTerm : Bool) (intended : MetaM (Array (Array Expr))) :
    TacticM (Option Fault) := do
  let remaining ← getGoals
  if ← start.settlesOthers isTerm intended then
    return some { kind := "goals", message := "the fill touches goals other than its own" }
  if remaining == (← start.others.filterM (not <$> ·.isAssigned)) then return none
  let left ← (remaining.filter (!start.others.contains ·)).mapM (showGoal ·)
  return some { kind := "goals", message :=
    if left.isEmpty then "the fill reorders or drops goals other than its own"
    else "unsolved goals\n" ++ "\n\n".intercalate left }

end Proofgrove
