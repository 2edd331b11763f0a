import ProofgroveWorker.Terms

/-! What a goal says behind the notation that the user's instances define. -/

namespace Proofgrove
open Lean Meta Elab

private def withoutNotation? (instances : Array String) (statement : Expr) : TermElabM (Option String) := do
  let env ← getEnv
  let isMethod (e : Expr) := (env.getProjectionFnInfo? e.getAppFn.constName).any (·.fromClass)
  let isOwnInstance (name : Name) := instances.contains (toString name)
  unless statement.getUsedConstants.any isOwnInstance do return none
  let plain ← Meta.transform statement (skipConstInApp := true) (post := fun e => do
    let isMirrored := (e.isAppOf ``GT.gt || e.isAppOf ``GE.ge) && e.getUsedConstants.any isOwnInstance
    if isMirrored then return (← unfoldDefinition? e).elim (.done e) .visit
    let some info := env.getProjectionFnInfo? e.getAppFn.constName | return .done e
    unless isMethod e && e.getAppArgs[info.numParams]?.any (·.getUsedConstants.any isOwnInstance) do return .done e
    let some inner ← unfoldProjInst? e | return .done e
    let isPassedOn := isMethod inner.headBeta && inner.headBeta.getAppFn != e.getAppFn
      && inner.headBeta.getAppArgs.back? == e.getAppArgs.back?
    return if isPassedOn then .visit inner.headBeta else .done inner.headBeta)
  if plain == statement || plain.approxDepth > statement.approxDepth + 8 then return none
  return some (← textOf plain) |>.filter fun text => 0 < text.length && text.length < 160

/-- For each hypothesis that uses one of the instances, by name, and for the target, with no name. -/
def withoutNotation (goal : MVarId) (instances : Array String) : TermElabM (Array (String × String)) :=
  goal.withContext do
    let facts ← (shownIn (← getLCtx)).filterM (isProp ·.type)
    let claims ← facts.mapM fun fact => return (← nameInScope fact, fact.type)
    ((claims.filter (!·.1.isEmpty)).push ("", ← goal.getType)).filterMapM fun (name, claim) => do
      return (← withoutNotation? instances (← instantiateMVars claim)).map (name, ·)

end Proofgrove
