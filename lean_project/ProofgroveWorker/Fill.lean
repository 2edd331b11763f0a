import ProofgroveWorker.Document
import ProofgroveWorker.Graft
import ProofgroveWorker.Recursion
import ProofgroveWorker.Signature
import ProofgroveWorker.Vetting

/-! Elaborates a command with one hole filled, and reports the facts on which the gate decides. -/

namespace Proofgrove
open Lean Elab Tactic

structure FillReport where
  audit : Audit
  /-- The command's errors without and with the fill. -/
  errorsBefore : Array Fault := #[]
  errorsAfter : Array Fault := #[]
  deriving ToJson

/-- One occasion on which the fill ran. `after` stays empty if it failed. -/
private structure Run where
  goal : MVarId
  others : List MVarId
  after : IO.Ref (Option ProofState)

private def recordRuns (above : Above) (runs : IO.Ref (Array Run)) : Watcher :=
  fun _ wrapped => do
    let goal :: others ← getUnsolvedGoals | wrapped
    let after ← IO.mkRef none
    runs.modify (·.push { goal, others, after })
    wrapped
    after.set (← ProofState.capture above (← getUnsolvedGoals))

/--
The fill must close its goal and leave the others as they were. It may settle a witness that its
goal mentions, as the next tactic would have, unless a later hole could be waiting on that witness.
-/
private def Run.goalsFault? (run : Run) (laterHoles : Bool) : TacticM (Option Fault) := do
  let remaining ← getGoals
  let expected ← run.others.filterM fun other => other.withContext do
    return laterHoles || remaining.contains other || (← Meta.isProp (← other.getType))
  if remaining == expected then return none
  let left ← (remaining.filter (!run.others.contains ·)).mapM (showGoal ·)
  return some { kind := "goals", message :=
    if left.isEmpty then "the fill touches goals other than its own"
    else "unsolved goals\n" ++ "\n\n".intercalate left }

private def unfit? (map : FileMap) (fill : Syntax) (skeleton : Bool) : Option Fault :=
  vet map fill
  <|> (fill.find? fun node => !skeleton && (modeOf? node).isSome).map (fun _ =>
    { kind := "sorry", message := "the proof contains `sorry`" })
  <|> (fill.find? isSearchTactic).map fun search =>
    { kind := "refused", message := s!"`{search[0].getAtomVal}` is a search, not a proof to keep" }

/-- A `skeleton` may hold sorries, so its term is not audited. -/
def checkFill (document : Document) (command : FileCommand) (token : Token) (fill : String)
    (skeleton : Bool) (cancel : IO.CancelToken) : IO FillReport := do
  let text := document.text
  let input := inputOf document.input.fileName
    (sliceBytes text 0 token.start ++ fill ++ sliceBytes text token.stop text.utf8ByteSize)
  let stop := token.start + fill.utf8ByteSize
  let parsed := command.before.parse input
  let runs ← IO.mkRef #[]
  let some above := command.above | throw <| .userError "the command has no hole"
  let attempt : Except Fault Elaborated ← watching (recordRuns above runs) fun probe => do
    let grafted? := Graft.apply { token, stop, probe } command.parsed.stx parsed.stx #[]
    let some (stx, nodes) := grafted?.filter fun _ =>
        parsed.stop + token.stop == command.parsed.stop + stop
      | return .error { kind := "shape", message := "the text does not parse as a proof in this place" }
    if let some fault := unfit? input.fileMap (mkNullNode nodes) skeleton then return .error fault
    .ok <$> command.before.elaborate input { parsed with stx } (async := false) cancel
  let result ← match attempt with
    | .ok result => pure result
    | .error fault => return { audit := { fault } }
  let tokens := tokensOf parsed.stx
  let runs ← runs.get
  let mut audit : Audit := if runs.isEmpty then .reject "goals" "Lean never runs the fill" else {}
  for run in runs, index in [0:runs.size] do
    let some state ← run.after.get
      | audit := audit ++ .reject "goals" "the fill fails on a goal that the sorry closed"; break
    let (verdict, _) ← state.resume (adapt := ({ · with cancelTk? := cancel })) do
      if let some fault ← run.goalsFault? (tokens.any (·.start > token.start)) then
        return ({ fault } : Audit)
      let signature? ← if index > 0 then pure none else
        signatureFault? command.before.env command.result.after.env result.after.env
      if skeleton then return { fault := signature? }
      return (← auditWithHelpers state.surroundings run.goal result.after.env token.start stop)
        ++ (← auditCalls state.surroundings run.goal result.after.env input.fileMap tokens)
        ++ ({ fault := signature? } : Audit)
    audit := audit ++ verdict
  return { audit, errorsBefore := ← errorsOf command.result.log.get
           errorsAfter := ← errorsOf result.log.get }

end Proofgrove
