import ProofgroveWorker.TacticError
import ProofgroveWorker.Audit
import ProofgroveWorker.ForbiddenSyntax

/-! Runs one tactic from a state. -/

namespace Proofgrove
open Lean Elab Tactic

/-- What the search tactic between `start` and `stop` printed. -/
structure Suggestion where
  start : Place
  stop : Place
  message : String
  deriving ToJson

structure Progress where
  goals : Array Goal
  depends : Array String

private partial def searchTactics (stx : Syntax) : Array Syntax :=
  if isSearchTactic stx then #[stx] else stx.getArgs.flatMap searchTactics

private def suggestionsOf (tactic : Syntax) : CoreM (Array Suggestion) := do
  let map ← getFileMap
  let messages := (← Core.getMessageLog).toArray.filter (·.severity == .information)
  if messages.isEmpty then return #[]
  (searchTactics tactic).flatMapM fun search =>
    messages.filterMapM fun message => do
      let byte := (Place.of message.pos).toByte map
      unless startByte search ≤ byte && byte < stopByte search do return none
      return some { start := .ofByte map (startByte search), stop := .ofByte map (stopByte search)
                    message := ← message.data.toString }

/--
Whether the proofs hold a metavariable, newer than `counter`, that no goal stands for or mentions.
`simpa using f ..` can close a goal so, with a premise of `f` left unproved.
-/
private def hasStrayMVar (proofs : Array Expr) (counter : Nat) : TacticM Bool := do
  let goals ← getUnsolvedGoals
  let isNew (id : MVarId) : MetaM Bool := return (← id.getDecl).index ≥ counter
  if ← goals.anyM (isNew ·) then return false
  let left ← (← Meta.getMVarsNoDelayed (mkAppN (.sort 0) proofs)).filterM (isNew ·)
  if left.isEmpty then return false
  let mentioned ← goals.toArray.flatMapM fun goal => do Meta.getMVars (← termsOfGoal goal)
  return left.any (!mentioned.contains ·)

/-- `known` are goals with their descriptions. To print a goal takes longer than most steps do. -/
private def advance (ctx : HoleContext) (tactic : Syntax) (withGoals : Bool) (known : List (MVarId × Goal)) :
    TacticM (Except Fault Progress) := do
  let (before, counter) := (← getGoals, (← getMCtx).mvarCounter)
  let refusal ← IO.mkRef none
  let thrown? ← guardingCode refusal <| tryCatchRuntimeEx
    (do evalTactic tactic; Term.synthesizeSyntheticMVarsNoPostponing; pure none) (pure ∘ some)
  if let some fault ← refusal.get then return .error fault
  withCurrHeartbeats do
    if let some fault ← tacticError? thrown? withGoals then return .error fault
    -- A tactic can empty the goal list by admitting goals, with no message at all.
    let terms ← before.toArray.mapM (instantiateMVars <| .mvar ·)
    let deps ← dependenciesOf ctx (mkAppN (.sort 0) terms) (settle := false)
    if let some fault := deps.fault? then
      return .error { fault with place := Place.ofByte (← getFileMap) (startByte tactic) }
    if ← hasStrayMVar terms counter then
      return .error { kind := "lean", message := "the tactic left a placeholder that is no goal"
                      place := Place.ofByte (← getFileMap) (startByte tactic) }
    let goals ← (← getUnsolvedGoals).toArray.mapM fun goal =>
      ((known.lookup goal).filter (!·.has_metavariables)).getDM (Goal.of goal)
    return .ok { goals, depends := deps.dependsOn ctx }

/-- `heartbeats` is in Lean's internal unit, a thousandth of the unit of `maxHeartbeats`. -/
def ProofState.step (state : ProofState) (map : FileMap) (tactic : Syntax) (heartbeats : Nat)
    (withGoals : Bool) (token : IO.CancelToken) :
    IO ((Except Fault Progress × Array Suggestion) × ProofState) := do
  let run : TacticM _ := withOptions (maxHeartbeats.set · (heartbeats / 1000 + 1)) do
    return (← advance state.holeContext tactic withGoals (state.described.drop 1), ← suggestionsOf tactic)
  let (outcome, next) ← state.resume run fun context =>
    { context with fileMap := map, ref := tactic, cancelTk? := token, maxHeartbeats := max heartbeats 1 }
  return (outcome, { next with described := next.goals.zip (outcome.1.toOption.elim [] (·.goals.toList)) })

end Proofgrove
