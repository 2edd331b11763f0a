import ProofgroveWorker.Batch
import ProofgroveWorker.Fill
import ProofgroveWorker.Formulas
import ProofgroveWorker.Holes
import ProofgroveWorker.IndexCache
import ProofgroveWorker.Invention.Conjectures
import ProofgroveWorker.Negation
import ProofgroveWorker.Notation
import ProofgroveWorker.Premises
import ProofgroveWorker.Resemblance
import ProofgroveWorker.HiddenSorries
import ProofgroveWorker.Schemes
import ProofgroveWorker.Theory
import ProofgroveWorker.UnusedFacts

/-!
Reads requests and hands each to its handler. The pipes are named on the command line, so nothing
that a tactic prints can reach them. The process ends with its input.
-/

namespace Proofgrove
open Lean Elab

private structure Loaded where
  document : IO.Ref Document
  /-- Held by whoever moves `document` on. Reading what it has already waits for nobody. -/
  advancing : Std.Mutex Unit
  indexStem : String
  imports : Environment
  index : Std.Mutex (Option ObtainedIndex)
  librarySearch : Std.Mutex Bool

private def Loaded.premises (loaded : Loaded) : IO ObtainedIndex := loaded.index.atomically do
  let obtained ← (← get).getDM (obtainIndex loaded.imports loaded.indexStem)
  set (some obtained)
  return obtained

private def Loaded.reach (loaded : Loaded) (text : String) (byte : FileMap → Nat) : IO Document := do
  let known ← loaded.document.get
  if known.text == text && known.reaches (byte known.input.fileMap) then return known
  loaded.advancing.atomically do
    let revised ← (← loaded.document.get).revise text
    let document ← revised.advance (byte revised.input.fileMap)
    loaded.document.modify fun _ => document
    return document

private structure Worker where
  scheduler : Scheduler
  table : StateTable
  loaded : IO.Ref (Option Loaded)

private def field (request : Json) (α : Type) [FromJson α] (key : String) : IO α :=
  IO.ofExcept (request.getObjValAs? α key)

private def Worker.load (worker : Worker) (request : Json) : IO Json := do
  let input := inputOf (← field request String "path") (← field request String "text").crlfToLf
  let header ← parseHeader input
  errorKinds.set <| ((request.getObjValAs? (Array String) "errorKinds").toOption.getD #[]).map (·.toName)
  let first ← importHeader input header (← field request String "sysroot")
    (← field request Json "setup")
  worker.loaded.set <| some { document := ← IO.mkRef { input, header, first }, advancing := ← Std.Mutex.new ()
                              indexStem := ← field request String "indexStem"
                              imports := first.env, index := ← Std.Mutex.new none
                              librarySearch := ← Std.Mutex.new false }
  return toJson true

private def Worker.file (worker : Worker) : IO Loaded := do
  let some loaded ← worker.loaded.get | throw <| .userError "no file is loaded"
  return loaded

/-- The request's text, elaborated up to its `stop`, and the bytes of its `start` and `stop`. -/
private def Worker.reach (worker : Worker) (request : Json) : IO (Document × Nat × Nat) := do
  let text := (← field request String "text").crlfToLf
  let (start, stop) := (← field request Place "start", ← field request Place "stop")
  let document ← (← worker.file).reach text stop.toByte
  return (document, start.toByte document.input.fileMap, stop.toByte document.input.fileMap)

private def Worker.holes (worker : Worker) (request : Json) : IO Json := do
  let (document, start, stop) ← worker.reach request
  let rejected ← field request (Array String) "rejected"
  toJson <$> (document.between start stop).flatMapM fun command => do
    let mut command := command
    if let (false, some preceding) := (rejected.isEmpty, command.preceding) then
      let (result, sorryGoals) ← collectSorryGoals document.input command.before command.parsed preceding rejected
      command := { command with result, sorryGoals }
    (command.tokens.filter fun token => start ≤ token.start && token.start ≤ stop).mapM
      (holeOf worker.table document.input.fileMap command)

private def Worker.errors (worker : Worker) (request : Json) : IO Json := do
  let (document, start, stop) ← worker.reach request
  toJson <$> errorsIn (document.between start stop)

private def Worker.hiddenSorries (worker : Worker) (request : Json) : IO Json := do
  let (document, _, _) ← worker.reach request
  let loaded ← worker.file
  unless importsUserModule loaded.imports || document.hasImplicitSorries do
    return toJson (← document.hiddenSorries)
  toJson <$> (← loaded.reach document.text fun _ => document.text.utf8ByteSize).hiddenSorries

private def Worker.index (worker : Worker) : IO Json := do
  let { index, wantedAs } ← (← worker.file).premises
  return wantedAs.elim (.arr #[]) fun key => toJson (toString key, index.stored)

private def Worker.check (worker : Worker) (reply : Reply) (request : Json) : IO Json := do
  let (document, start, _) ← worker.reach request
  let some (command, token) := (document.between start start).findSome? fun command =>
      (command.tokens.find? (·.start == start)).map (command, ·)
    | throw <| .userError "there is no hole at that place"
  let report ← worker.scheduler.limited reply #[0] (← field request Nat "millis")
    (checkFill document command token (← IO.ofExcept (fromJson? request)))
  return toJson <| match report with
    | .ok report => report
    | .error fault => { audit := { fault } }

/--
Has `exact?` index the imports. That takes seconds and cannot be stopped, so as a candidate it would
hold up a thread and then be taken for stuck.
-/
private def Worker.prepareLibrarySearch (worker : Worker) (state : ProofState) : IO Json := do
  (← worker.file).librarySearch.atomically do
    unless ← get do
      discard <| state.resume (Meta.LibrarySearch.libSearchFindDecls (mkConst ``True))
        ({ · with maxHeartbeats := 0 })
      set true
  return toJson true

/-- Questions about a kept state. -/
private def Worker.ask (worker : Worker) (reply : Reply) (op : String) (request : Json) : IO Json := do
  let state ← worker.table.get (← field request Nat "state")
  let query {α} [ToJson α] (action : Tactic.TacticM α) : IO Json := do
    match ← worker.scheduler.limited reply #[0] 60000 fun token =>
        state.resume action ({ · with cancelTk? := token, maxHeartbeats := 0 }) with
    | .ok (value, _) => return toJson value
    | .error fault => throw <| .userError fault.message
  match op with
  | "shape" => query do
    let (shape, terms) ← shapeOf (← Tactic.getMainGoal)
    return (terms.rows, shape)
  | "formulas" => query do
    let (formulas, terms) ← formulasOf (← Tactic.getMainGoal) (← field request (Array String) "lemmas")
    return (terms.rows, formulas)
  | "spell" => query do
    let (goal, numbers) := (← Tactic.getMainGoal, ← field request (Array Nat) "terms")
    let mut terms := (← shapeOf goal).2
    if numbers.any (· ≥ terms.rows.size) then terms := (← formulasOf goal #[]).2
    numbers.mapM (terms.spell ·)
  | "unused" => query do
    let start ← worker.table.get (← field request Nat "start")
    let proofs ← (start.goals.take 1).toArray.mapM (instantiateMVars <| .mvar ·)
    return (proofs.flatMap unusedFacts).map (toString ·.eraseMacroScopes)
  | "premises" =>
    let (index, wanted) := ((← (← worker.file).premises).index, ← IO.ofExcept (fromJson? request))
    query do index.retrieve state.holeContext (← Tactic.getMainGoal) wanted
  | "theory" => query do theoryOf state.holeContext.preceding (← Tactic.getMainGoal)
  | "schemes" => query do schemesOf (← Tactic.getMainGoal)
  | "notation" => query do withoutNotation (← Tactic.getMainGoal) (← field request (Array String) "instances")
  | "cases" => query do casesOfPrinciple (← field request String "name") (← field request String "use")
  | "kinds" => query do (← field request (Array String) "names").mapM (kindOfName ·)
  | "resembling" =>
    let (index, count) := ((← (← worker.file).premises).index, ← field request Nat "count")
    let name := (← field request String "name").toName
    query (resembling index.names state.holeContext.preceding.env name count)
  | "parses" =>
    toJson <$> (← field request (Array String) "candidates").mapM fun text =>
      return (← Candidate.parse state 0 text).fault.isNone
  | "spans" =>
    let candidate ← Candidate.parse state 0 (← field request String "text")
    return toJson (candidate.tactics.map (Span.of candidate.map))
  | "audit" => query <| state.roots.foldlM (init := ({} : Audit)) fun audit goal =>
      (audit ++ ·) <$> auditGoal state.holeContext goal
  | "test" => query do
    let goal := state.goals[← field request Nat "position"]!
    testGoal goal (← field request Nat "steps") (← field request Nat "cases") (← field request Nat "models")
      (← field request Nat "examples") (← field request Bool "denied")
  | "conjecture" => query do
    conjecturesFor (← Tactic.getMainGoal) (← field request String "wanted") (← field request (Array String) "known")
  | "librarySearch" => worker.prepareLibrarySearch state
  | "negate" =>
    let (goal, negated) ← state.negate
    return Json.mkObj [("state", toJson (← worker.table.keep negated)), ("goal", toJson goal)]
  | _ => throw <| .userError s!"unknown request {op}"

private def Worker.handle (worker : Worker) (reply : Reply) (request : Json) : IO Unit := do
  let op ← field request String "op"
  let fail (error : IO.Error) : BaseIO Unit := do
    worker.scheduler.closeRequest reply.id
    reply.write "error" (toString error)
  let inBackground (action : IO Json) : IO Unit := do
    worker.scheduler.openRequest reply.id
    discard <| BaseIO.asTask (prio := .dedicated) <| EIO.catchExceptions (h := fail) do
      reply.send (← action)
      worker.scheduler.closeRequest reply.id
  match op with
  | "cancel" => worker.scheduler.closeRequest reply.id
  | "free" => worker.table.free (← field request (Array Nat) "states")
  | "count" => reply.send (← worker.table.size)
  | "oldest" => reply.send (← commandsUnderWay)
  | "run" =>
    worker.scheduler.openRequest reply.id
    try runBatch worker.scheduler worker.table reply (← IO.ofExcept (fromJson? request))
    catch error => fail error
  | "load" => inBackground (worker.load request)
  | "holes" => inBackground (worker.holes request)
  | "errors" => inBackground (worker.errors request)
  | "unseen" => inBackground (worker.hiddenSorries request)
  | "index" => inBackground worker.index
  | "check" => inBackground (worker.check reply request)
  | _ => inBackground (worker.ask reply op request)

def serve (requests replies : System.FilePath) (threads : Nat) : IO Unit := do
  let input ← IO.FS.Handle.mk requests .read
  let pipe ← Std.Mutex.new (← IO.FS.Handle.mk replies .append)
  let worker : Worker := { scheduler := ← Scheduler.start threads, table := ← StateTable.new
                           loaded := ← IO.mkRef none }
  repeat
    let line ← input.getLine
    if line.isEmpty then break
    let request ← IO.ofExcept (Json.parse line)
    worker.handle { id := ← field request Nat "id", pipe } request

end Proofgrove

def main (arguments : List String) : IO UInt32 := do
  let [requests, replies, threads] := arguments
    | IO.eprintln "usage: proofgrove-worker REQUESTS REPLIES THREADS"; return 2
  let status ← try Proofgrove.serve requests replies threads.toNat!; pure 0
    catch error => IO.eprintln error; pure 1
  -- Returning would wait for the threads, and a tactic on one of them may never end.
  Proofgrove.Compat.exit status
