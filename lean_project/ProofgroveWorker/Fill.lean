import ProofgroveWorker.Document
import ProofgroveWorker.Replacement
import ProofgroveWorker.OwnGoals
import ProofgroveWorker.Recursion
import ProofgroveWorker.Signature
import ProofgroveWorker.ForbiddenSyntax

/-! Elaborates a command with one hole filled, and reports the facts on which the gate decides. -/

namespace Proofgrove
open Lean Elab Tactic

structure FillReport where
  audit : Audit
  /-- The command's errors without and with the fill. -/
  errorsBefore : Array Fault := #[]
  errorsAfter : Array Fault := #[]
  deriving ToJson

/-- `fill` takes the place of the token, and of the `blanks` before it. -/
structure FillRequest where
  fill : String
  blanks : Nat
  /-- It may hold sorries. -/
  skeleton : Bool
  deriving FromJson

/-- One occasion on which the fill ran. `after` stays empty if it failed. -/
private structure Run where
  start : FillStart
  after : IO.Ref (Option ProofState)

private def recordRuns (preceding : Preceding) (runs : IO.Ref (Array Run)) (refusal : IO.Ref (Option Fault)) :
    ProbeHandler := fun _ wrapped => do
  let goal :: others ← getUnsolvedGoals | guardingCode refusal wrapped
  let (preceding, after) := (← preceding.withSorriesOf [goal], ← IO.mkRef none)
  leaveMark (← runs.get).size
  runs.modify (·.push { start := { goal, others, context := ← getMCtx }, after })
  guardingCode refusal wrapped
  after.set (← ProofState.capture preceding (← getUnsolvedGoals))

private def unfinished? (fill : Syntax) (skeleton : Bool) : Option Fault :=
  (fill.find? fun node => !skeleton && (modeOf? node).isSome || node.getId.components.contains ``sorryAx).map
    (fun _ => { kind := "sorry", message := "the proof contains `sorry`" })
  <|> (fill.find? isSearchTactic).map fun search =>
    { kind := "refused", message := s!"`{search[0].getAtomVal}` is a search, not a proof to keep" }

/-- The hypotheses that the proof of `goal` uses are given, unless they stem from a failed step. -/
private def auditHypotheses (ctx : HoleContext) (document : Document) (command : FileCommand)
    (token : Token) (goal : MVarId) : MetaM Audit := goal.withContext do
  let used := (collectFVars {} (← instantiateMVars (.mvar goal))).fvarIds.filterMap (← getLCtx).find?
  let some cache := command.origins.filter fun _ => !used.isEmpty | return {}
  let origins ← (← cache.get).getDM (originsIn document.input command.before command.parsed)
  cache.modify fun _ => origins
  origins.foldlM (init := {}) fun audit (start, index, origin) => do
    let some hypothesis := used.find? (start == token.start && ·.index == index) | return audit
    let failed ← (origin.cited.toList.toArray.filter ctx.preceding.env.contains).filterM
      (ctx.preceding.restsOn .failed ·)
    let own := if origin.hasFailed then #[s!"{ctx.nameOf hypothesis.userName} (from a failed step)"] else #[]
    return audit ++ { depends := own ++ failed.map ctx.nameOf, failed := failed.map ctx.nameOf }

/-- One check of a fill, with the edited command parsed. -/
private structure Check where
  document : Document
  command : FileCommand
  token : Token
  skeleton : Bool
  cancel : IO.CancelToken
  input : Parser.InputContext
  parsed : Parsed
  /-- The fill's extent in the edited text. -/
  start : Nat
  stop : Nat

private def Check.sorryGoals (check : Check) : Array SorryGoal :=
  check.command.sorryGoals.filter (·.start == check.token.start)

private def Check.within (check : Check) (state : ProofState) (action : TacticM α) : IO α :=
  (·.1) <$> state.resume action ({ · with cancelTk? := check.cancel, maxHeartbeats := 0 })

/-- Judges what the fill did to one goal. `probed` is the command in which it did so. -/
private def Check.auditRun (check : Check) (probed : Elaborated) (run : Run) : IO Audit := do
  let some state ← run.after.get | return .reject "goals" "the fill fails on a goal that the sorry closed"
  let (ctx, goal, final) := (state.holeContext, run.start.goal, probed.after.env)
  check.within state do
    let intended := check.sorryGoals.mapM fun sorryGoal => sorryGoal.state.query do statementOf (← getMainGoal)
    if let some fault ← run.start.fault? (check.token.mode == .term) (liftM intended) then return { fault }
    let hypotheses ← auditHypotheses ctx check.document check.command check.token goal
    if check.skeleton then
      return (← (← dependenciesOf ctx (← instantiateMVars (.mvar goal))).audit ctx) ++ hypotheses
    return (← auditWithHelpers ctx goal final check.start check.stop)
      ++ (← auditCalls ctx goal final check.input.fileMap (tokensOf check.parsed.stx)) ++ hypotheses

/-- Compares what the command declares without the fill and, as `edited`, with it. -/
private def Check.auditDeclarations (check : Check) (sorryGoal : SorryGoal) (edited : Elaborated) : IO Audit := do
  let { before, result, .. } := check.command
  let original := Declared.between before.env result.after.env
  let edited := Declared.between before.env edited.after.env
  -- The measure that Lean guesses, and so the definition, can depend on the proof.
  let keepsValues := !check.token.provesTermination && !result.log.get.hasErrors
  let isFill (place : Place) :=
    let byte := place.toByte check.input.fileMap
    !check.skeleton && check.start ≤ byte && byte < check.stop
  check.within sorryGoal.state <| withMainContext do
    if let some fault ← signatureFault? original edited keepsValues then return { fault }
    auditAdditions sorryGoal.state.holeContext original edited isFill

private def Check.report (check : Check) (sorryGoal : SorryGoal) : IO FillReport := do
  let { command, token, input, parsed, start, stop, .. } := check
  let elaborate (input : Parser.InputContext) (parsed : Parsed) (detail : Detail) :=
    command.before.elaborate input parsed (async := false) detail check.cancel
  let (runs, refusal) := (← IO.mkRef #[], ← IO.mkRef none)
  withProbeHandler (recordRuns sorryGoal.state.holeContext.preceding runs refusal) fun probe => do
    let replaced? := Replacement.apply { token, start, stop, probe } command.parsed.stx parsed.stx #[]
    let some (stx, nodes) := replaced?.filter fun _ => parsed.stop + token.stop == command.parsed.stop + stop
      | return { audit := .reject "shape" "the text does not parse as a proof in this place" }
    let fill := mkNullNode nodes
    if let some fault := (← check.within sorryGoal.state (forbiddenSyntax? input.fileMap fill)) <|> unfinished? fill check.skeleton then
      return { audit := { fault } }
    let probed ← elaborate input { parsed with stx } .plain
    if let some fault ← refusal.get then return { audit := { fault } }
    -- While Lean guesses a measure, it runs the fill on goals that may well be false.
    let runs := (← runs.get).zipIdx.filter fun (_, number) => !token.provesTermination || probed.hasMark number
    let mut audit : Audit := if runs.isEmpty then .reject "goals" "Lean never runs the fill" else {}
    for (run, _) in runs do
      if audit.fault.isNone then audit := audit ++ (← check.auditRun probed run)
    -- Linters, and Lean itself where the fill is a bare term, can tell a probe from the real text.
    let lints ← pure audit.fault.isNone <&&> command.before.failsOnWarnings parsed
    let isBare := audit.fault.isNone && (stx.find? (·.isOfKind exactProbeKind)).isSome
    let after ← if lints || isBare then elaborate input parsed (if lints then .linters else .plain)
      else pure probed
    let errorsAfter ← errorsOf after.log.get
    let before ← if lints && !errorsAfter.isEmpty then elaborate check.document.input command.parsed .linters
      else pure command.result
    if audit.fault.isNone then audit := audit ++ (← check.auditDeclarations sorryGoal after)
    return { audit, errorsBefore := ← errorsOf before.log.get, errorsAfter }

def checkFill (document : Document) (command : FileCommand) (token : Token) (request : FillRequest)
    (cancel : IO.CancelToken) : IO FillReport := do
  let (text, fill, start) := (document.text, request.fill.crlfToLf, token.start - request.blanks)
  let input := inputOf document.input.fileName
    (sliceBytes text 0 start ++ fill ++ sliceBytes text token.stop text.utf8ByteSize)
  let check : Check := { document, command, token, cancel, input, start, skeleton := request.skeleton
                         parsed := command.before.parse input, stop := start + fill.utf8ByteSize }
  let some sorryGoal := check.sorryGoals.back? | throw <| .userError "no goal reaches this sorry"
  check.report sorryGoal

end Proofgrove
