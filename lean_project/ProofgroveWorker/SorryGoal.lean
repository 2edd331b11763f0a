import ProofgroveWorker.State
import ProofgroveWorker.Token

/-! Elaborates a command with its tokens watched, and finds the goals that each one closes. -/

namespace Proofgrove
open Lean Elab Meta Tactic

/-- One occasion on which a token closed a goal. -/
structure SorryGoal where
  start : Nat
  state : ProofState
  /-- Whether other goals were waiting behind that one. -/
  crowded : Bool
  /-- False if Lean backtracked, as it does after it has tried a measure of termination. -/
  isKept : Bool := true
  /-- The goal mentioned unknown data, and `state` has the values that later steps give it. -/
  isPinned : Bool := false

private def markCaption := "proofgrove"

/-- Lean takes messages back when it backtracks, so a mark that stays shows that the work stayed. -/
def leaveMark (number : Nat) : CoreM Unit :=
  modify fun state => { state with messages := state.messages.add {
    fileName := "", pos := ⟨number, 0⟩, caption := markCaption, data := .nil
    severity := .information, isSilent := true } }

def Elaborated.hasMark (result : Elaborated) (number : Nat) : Bool :=
  result.log.get.toArray.any fun message => message.caption == markCaption && message.pos.line == number

private def recordSorryGoals (preceding : Preceding) (rejected : Array String) (sorryGoals : IO.Ref (Array SorryGoal)) :
    ProbeHandler := fun stx wrapped => do
  if let goal :: others ← getUnsolvedGoals then
    if ← pure (!rejected.isEmpty) <&&> (rejected.contains <$> showGoal goal) then
      throwError "this measure does not decrease"
    let state ← ProofState.capture (← preceding.withSorriesOf [goal]) [goal]
    leaveMark (← sorryGoals.get).size
    sorryGoals.modify (·.push { start := startByte stx, state, crowded := !others.isEmpty })
  wrapped

private partial def contextsIn : InfoTree → Array MetavarContext
  | .context (.commandCtx info) tree => (contextsIn tree).push info.mctx
  | .context _ tree => contextsIn tree
  | .node _ children => children.toArray.flatMap contextsIn
  | .hole _ => #[]

private def SorryGoal.unknowns (sorryGoal : SorryGoal) : BaseIO (Array MVarId) := do
  let found ← (sorryGoal.state.query do (← getMainGoal).getMVarDependencies).toBaseIO
  return found.toOption.elim #[] (·.toArray)

/-- Gives the unknowns their final values. The rest are closed to unification. -/
private def SorryGoal.pin (sorryGoal : SorryGoal) (contexts : Array MetavarContext) : BaseIO SorryGoal := do
  let unknowns ← sorryGoal.unknowns
  let later := contexts.filter fun context => sorryGoal.state.goals.all context.eAssignment.contains
  let final := later.foldl (init := sorryGoal.state.metaState.mctx) fun latest context =>
    if latest.mvarCounter ≤ context.mvarCounter then context else latest
  let pinning := sorryGoal.state.resume <| unknowns.foldlM (init := false) fun isPinned id => id.withContext do
    let value := (instantiateMVarsCore final (.mvar id)).1
    let isSettled ← pure (!value.hasExprMVar && !value.hasSorry) <&&> (not <$> isProof (.mvar id))
      <&&> withAssignableSyntheticOpaque (isDefEqGuarded (.mvar id) value)
    id.setKind .syntheticOpaque
    return isPinned || isSettled
  return (← pinning.toBaseIO).toOption.elim sorryGoal fun (isPinned, state) => { sorryGoal with state, isPinned }

/-- The tokens fail on the goals in `rejected`, which makes Lean guess another measure. -/
def collectSorryGoals (input : Parser.InputContext) (before : Checkpoint) (parsed : Parsed) (preceding : Preceding)
    (rejected : Array String := #[]) : BaseIO (Elaborated × Array SorryGoal) := do
  let run (detail : Detail) : BaseIO (Elaborated × Array SorryGoal) := do
    let sorryGoals ← IO.mkRef #[]
    let result ← withProbeHandler (recordSorryGoals preceding rejected sorryGoals) fun id =>
      before.elaborate input { parsed with stx := probeTokens id parsed.stx } (async := false) detail
    return (result, (← sorryGoals.get).mapIdx fun number sorryGoal => { sorryGoal with isKept := result.hasMark number })
  let (result, sorryGoals) ← run .plain
  if ← sorryGoals.allM (Array.isEmpty <$> ·.unknowns) then return (result, sorryGoals)
  let (detailed, sorryGoals) ← run .trees
  return (result, ← sorryGoals.mapM (·.pin (detailed.trees.flatMap contextsIn)))

end Proofgrove
