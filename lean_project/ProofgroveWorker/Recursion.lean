import ProofgroveWorker.Token
import ProofgroveWorker.Audit

/-!
Judges a fill that calls a declaration of its own command, or makes one with `let rec`. In the hole
such a declaration is a variable, so only the finished command tells whether it is justified.
-/

namespace Proofgrove
open Lean Meta

/-- The declarations of the command that the term assigned to `goal` calls. -/
private def callsOf (goal : MVarId) : MetaM (Array Name) := goal.withContext do
  let context ← getLCtx
  let used := (collectFVars {} (← instantiateMVars (.mvar goal))).fvarIds
  return used.filterMap fun id => do
    let declaration ← context.find? id
    guard declaration.isAuxDecl
    return (context.auxDeclToFullName.get? id).getD declaration.userName

/-- `tokens` are the holes still open in the edited command, and `final` is the environment after it. -/
def auditCalls (ctx : HoleContext) (goal : MVarId) (final : Environment) (map : FileMap)
    (tokens : Array Token) : MetaM Audit := do
  let calls ← callsOf goal
  let placesOf (termination : Bool) := tokens.filterMap fun token =>
    if token.provesTermination == termination then some (some (Place.ofByte map token.start)) else none
  withEnv (final.setExporting false) <| calls.foldlM (init := {}) fun audit name => do
    let unjustified := Audit.reject "termination"
      s!"the fill calls `{ctx.nameOf name}`, whose termination is not proved"
    let some info := (← getEnv).find? name | return unjustified
    unless (info matches .thmInfo _ | .defnInfo _) && !info.isUnsafe && !info.isPartial do
      return unjustified
    let deps ← dependenciesOf ctx (.const name [])
    let sorries := deps.sorries.map placeOfSorry?
    let depends := deps.depends.map ctx.nameOf
    if sorries.any (placesOf true).contains then return unjustified
    let rests := !deps.newAxioms.isEmpty ||
      if some name == ctx.termContext.declName? then !sorries.all (placesOf false).contains
      else !sorries.isEmpty
    if !rests then return audit ++ { depends }
    if some name == ctx.termContext.declName? then return unjustified
    return audit ++ { depends := depends.push (ctx.nameOf name) }

/-- Audits the fill between two bytes, with each of its `let rec`s as it stands in `final`. -/
def auditWithHelpers (ctx : HoleContext) (goal : MVarId) (final : Environment)
    (start stop : Nat) : Elab.TermElabM Audit := withoutModifyingEnv <| withoutModifyingMCtx do
  let helpers := (← get).letRecsToLift.filter fun helper =>
    start ≤ startByte helper.ref && startByte helper.ref < stop
  if helpers.isEmpty then return ← auditGoal ctx goal
  let standIn ← mkFreshUserName `standIn
  addDecl <| .axiomDecl { name := standIn, levelParams := [`u], isUnsafe := false
                          type := .forallE `α (.sort (.param `u)) (.bvar 0) .default }
  let mut audit : Audit := {}
  for helper in helpers do
    helper.mvarId.withContext do
      let type ← helper.mvarId.getType
      helper.mvarId.assign (.app (.const standIn [← getLevel type]) type)
    let isChecked := (final.toKernelEnv.find? helper.declName).any fun info =>
      (info matches .thmInfo _ | .defnInfo _) && !info.isUnsafe && !info.isPartial
    if !isChecked || debug.skipKernelTC.get (← getOptions) then
      return .reject "termination" s!"the kernel has not accepted `{ctx.nameOf helper.declName}`"
    let deps ← withEnv final (dependenciesOf ctx (.const helper.declName []))
    audit := audit ++ { ← deps.audit ctx with fault := deps.fault? }
  return audit ++ (← auditGoal ctx goal (apart := [standIn]))

end Proofgrove
