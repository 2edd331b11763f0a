import ProofgroveWorker.Blocks
import ProofgroveWorker.Candidate
import ProofgroveWorker.Scheduler
import ProofgroveWorker.Step

/-! Runs a batch of candidates from one state, as a trie, and answers each as it finishes. -/

namespace Proofgrove
open Lean

/-- The limits apply to each candidate, across all its steps. -/
structure RunRequest where
  state : Nat
  candidates : Array String
  heartbeats : Nat
  millis : Nat
  /-- Whether to report the steps inside nested blocks too, and errors with their goals. -/
  nested : Bool
  deriving FromJson

structure StepReport where
  start : Place
  stop : Place
  state : Nat
  goals : Array Goal
  depends : Array String := #[]
  /-- Where the nested block that holds the step ends. -/
  blockStop : Option Place := none
  deriving ToJson

structure Answer where
  index : Nat := 0
  /-- In the order in which they finished. -/
  steps : Array StepReport := #[]
  fault : Option Fault := none
  suggestions : Array Suggestion := #[]
  micros : Nat := 0
  deriving ToJson

private structure Batch where
  request : RunRequest
  reply : Reply
  scheduler : Scheduler
  table : StateTable
  unanswered : IO.Ref Nat

private def Batch.answer (batch : Batch) (candidate : Candidate) (answer : Answer) : BaseIO Unit := do
  batch.reply.send { answer with index := candidate.index }
  if (← batch.unanswered.modifyGet fun count => (count - 1, count - 1)) == 0 then
    batch.scheduler.closeRequest batch.reply.id

/-- Groups candidates by their next tactic, in order of first appearance. -/
private def branches (candidates : Array Candidate) (depth : Nat) : Array (Array Candidate) := Id.run do
  let mut groups := #[]
  let mut known : Std.HashMap String Nat := {}
  for candidate in candidates do
    let key := candidate.prefix depth
    if let some index := known[key]? then
      groups := groups.modify index (·.push candidate)
    else
      known := known.insert key groups.size
      groups := groups.push #[candidate]
  return groups

private def Batch.report (batch : Batch) (map : FileMap) (point : Point) : IO StepReport :=
  return { start := .ofByte map point.start, stop := .ofByte map point.stop
           blockStop := Place.ofByte map (stopByte point.block)
           goals := ← point.state.query (point.state.goals.toArray.mapM (Goal.of ·))
           state := ← batch.table.keep point.state }

mutual

/-- All `candidates` have reached `state` by the steps in `sofar`. -/
private partial def Batch.branch (batch : Batch) (state : ProofState) (candidates : Array Candidate)
    (depth : Nat) (sofar : Answer) (heartbeats : Nat) : BaseIO Unit := do
  let (longer, ended) := candidates.partition (depth < ·.tactics.size)
  for candidate in ended do
    batch.answer candidate { sofar with fault := candidate.fault }
  let jobs := (branches longer depth).map (batch.extend state · depth sofar heartbeats)
  -- A candidate that has begun keeps its thread, so it does not wait behind the whole batch.
  let kept := if depth == 0 then 0 else 1
  (jobs.extract kept jobs.size).forM batch.scheduler.submit
  (jobs.extract 0 kept).forM id

/-- Runs the next tactic, which all of `group` share. -/
private partial def Batch.extend (batch : Batch) (state : ProofState) (group : Array Candidate)
    (depth : Nat) (sofar : Answer) (heartbeats : Nat) : BaseIO Unit := do
  let map := group[0]!.map
  let tactic := group[0]!.tactics[depth]!
  let (clock, beats) := (← IO.monoNanosNow, ← IO.getNumHeartbeats)
  let run (tactic : Syntax) := batch.scheduler.limited batch.reply (group.map (·.index))
    (batch.request.millis - sofar.micros / 1000)
    (state.step map tactic heartbeats batch.request.nested)
  let (outcome, points) ←
    if batch.request.nested then withPoints state.holeContext.preceding tactic run
    else (·, #[]) <$> run tactic
  let inner ← points.filterMapM fun point => (·.toOption) <$> (batch.report map point).toBaseIO
  let heartbeats := heartbeats - ((← IO.getNumHeartbeats) - beats)
  let suggestions := outcome.toOption.map (·.1.2) |>.getD #[]
  let sofar := { sofar with micros := sofar.micros + ((← IO.monoNanosNow) - clock) / 1000
                            suggestions := sofar.suggestions ++ suggestions
                            steps := sofar.steps ++ inner }
  let start := Place.ofByte map (startByte tactic)
  match outcome with
  | .ok ((.ok { goals, depends }, _), next) =>
    let step := { start, stop := .ofByte map (stopByte tactic), goals, depends
                  state := ← batch.table.keep next }
    batch.branch next group (depth + 1) { sofar with steps := sofar.steps.push step } heartbeats
  | .ok ((.error fault, _), _) | .error fault =>
    let fault := { fault with place := fault.place.getD start }
    group.forM (batch.answer · { sofar with fault })

end

def runBatch (scheduler : Scheduler) (table : StateTable) (reply : Reply) (request : RunRequest) :
    IO Unit := do
  let state ← table.get request.state
  let batch : Batch := { request, reply, scheduler, table
                         unanswered := ← IO.mkRef request.candidates.size }
  scheduler.submit do
    batch.branch state (← request.candidates.mapIdxM (Candidate.parse state)) 0 {}
      (request.heartbeats * 1000)

end Proofgrove
