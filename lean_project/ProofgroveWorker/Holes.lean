import ProofgroveWorker.Document
import ProofgroveWorker.Audit

/-! Describes each token of a command as a hole, with one state that holds all its goals. -/

namespace Proofgrove
open Lean Elab Meta Tactic

structure Hole where
  start : Place
  stop : Place
  mode : Mode
  declaration : String
  /-- The extent of the enclosing command. -/
  commandStart : Place
  commandStop : Place
  /-- The line on which the step, the case or the declaration that holds the token begins. -/
  ownerLine : Nat
  state : Option Nat := none
  goals : Array Goal := #[]
  /-- How many of the first goals only test a measure of termination that Lean guessed. -/
  guesses : Nat := 0
  /-- Lean went back on some of the goals, so a false one among them refutes nothing. -/
  isTentative : Bool := false
  /-- The target, where it has unknowns at the token that only later steps settle. -/
  settledTarget : Option String := none
  /-- The error that keeps Lean from the token, or that stands in its goal. -/
  error : Option Fault := none
  isData : Bool := false
  crowded : Bool := false
  /-- Unproved constants in the goals themselves, which a proof can hardly avoid. -/
  given : Array String := #[]
  deriving ToJson

private def declarationName (command : FileCommand) (token : Token) (sorryGoals : Array SorryGoal) : String :=
  let userName := userName command.before.env
  let elaborated := sorryGoals[0]?.bind (·.state.holeContext.termContext.declName?)
    |>.map privateToUserName |>.filter (!·.isInternal)
  if let some name := elaborated then userName name
  else if token.written.isAnonymous then
    if (command.parsed.stx.find? (·.isOfKind ``Parser.Command.example)).isSome then "example" else ""
  else if token.written.getRoot == `_root_ then
    userName (token.written.replacePrefix `_root_ .anonymous)
  else userName (command.before.namespace ++ token.written)

/-- Poses the distinct goals among `sorryGoals` afresh, in the state of `last`. -/
private def gather (sorryGoals : Array SorryGoal) (last : SorryGoal) : IO (Array Goal × ProofState) := do
  let mut goals : Array Goal := #[]
  let mut declarations := #[]
  for sorryGoal in sorryGoals do
    let (goal, declaration) ← sorryGoal.state.query do
      let goal ← getMainGoal
      instantiateMVarDeclMVars goal
      return (← Goal.of goal, ← goal.getDecl)
    unless goals.any (·.key == goal.key) do
      goals := goals.push goal
      declarations := declarations.push declaration
  let (preceding, state) ← last.state.resume do
    setGoals <| ← declarations.toList.mapM fun d =>
      (·.mvarId!) <$> mkFreshExprMVarAt d.lctx d.localInstances d.type .syntheticOpaque d.userName
    last.state.holeContext.preceding.withSorriesOf (← getGoals)
  return (goals, { state with roots := state.goals, holeContext.preceding := preceding })

/-- The last error before the token, or else the first in its command. -/
private def errorNear (map : FileMap) (command : FileCommand) (token : Token) : IO (Option Fault) := do
  let errors := (← errorsOf command.result.log.get).filter (·.kind == "lean")
  let byte (error : Fault) := error.place.elim 0 (·.toByte map)
  return ((errors.filter (byte · ≤ token.start)).qsort (byte · < byte ·)).back? <|> errors[0]?

def holeOf (table : StateTable) (map : FileMap) (command : FileCommand) (token : Token) :
    IO Hole := do
  let sorryGoals := command.sorryGoals.filter (·.start == token.start)
  let hole : Hole := {
    start := .ofByte map token.start, stop := .ofByte map token.stop, mode := token.mode
    declaration := declarationName command token sorryGoals
    commandStart := .ofByte map (startByte command.parsed.stx)
    commandStop := .ofByte map (stopByte command.parsed.stx)
    ownerLine := (Place.ofByte map token.owner).line }
  let (kept, dropped) := sorryGoals.partition (·.isKept)
  let (guessed, finals) :=
    if token.provesTermination then (dropped, kept) else (#[], if kept.isEmpty then dropped else kept)
  let some last := finals.back? | return { hole with error := ← errorNear map command token }
  let (goals, state) ← gather (guessed ++ finals) last
  let guesses := (← gather guessed last).1.size
  state.query do
    let targets ← state.goals.mapM fun goal => do instantiateMVars (← goal.getType)
    let isData ← (state.goals.zip targets).anyM fun (goal, target) =>
      goal.withContext (not <$> isProp target)
    let given ← targets.toArray.flatMapM fun target =>
      return (← dependenciesOf state.holeContext target).dependsOn state.holeContext
    let error ← if targets.any (·.hasSyntheticSorry) then errorNear map command token else pure none
    let settledTarget ← if last.isPinned && goals.size == 1 then
        withMainContext do return some ((← ppExpr (← getMainTarget)).pretty 1000)
      else pure none
    return { hole with
      state := ← table.keep state, goals, isData, given, error, settledTarget, guesses
      crowded := finals.any (·.crowded), isTentative := (guessed ++ finals).any (!·.isKept) }

end Proofgrove
