import ProofgroveWorker.Registry
import ProofgroveWorker.Wire

/-!
Runs candidates on threads of their own, and stops those that are late or cancelled. Lean's task
pool is left to the tactics: `try?` waits for tasks that must not queue behind other candidates.
-/

namespace Proofgrove
open Lean

/-- Work under way, which the watchdog stops at `deadline` or when its request is cancelled. -/
private structure RunningJob where
  reply : Reply
  /-- The candidates of the request that wait for this work. -/
  indices : Array Nat
  deadline : Nat
  token : IO.CancelToken
  stoppedAt : IO.Ref (Option Nat)

structure Scheduler where
  private queue : Std.Mutex (Std.Queue (BaseIO Unit))
  private filled : Std.Condvar
  private running : Registry RunningJob
  private live : IO.Ref (Std.HashSet Nat)

/-- How long stopped work may go on before the engine is told to restart the worker. -/
private def graceMs := 1500

/--
Work that is cancelled within its limit gets this much more. The first `exact?` indexes the imports
for some seconds without a pause, and a restart would make the next one begin again.
-/
private def cancelledMs := 4500

private def Scheduler.work (scheduler : Scheduler) : BaseIO Unit := do
  repeat
    let job ← scheduler.queue.atomicallyOnce scheduler.filled (return !(← get).isEmpty) do
      modifyGet fun queue => queue.dequeue?.getD (pure (), queue)
    job

private def Scheduler.enforceLimits (scheduler : Scheduler) : BaseIO Unit := do
  repeat
    IO.sleep 20
    let now ← IO.monoMsNow
    for (_, job) in ← scheduler.running.entries do
      if let some stoppedAt ← job.stoppedAt.get then
        -- Lean's runtime can lose a write to a reference that another thread is reading.
        job.token.set
        if now > max stoppedAt (min job.deadline (stoppedAt + cancelledMs)) + graceMs then
          job.stoppedAt.set now
          job.reply.write "stuck" (toJson job.indices)
      else if now ≥ job.deadline || !(← scheduler.live.get).contains job.reply.id then
        job.stoppedAt.set now
        job.token.set

def Scheduler.start (threads : Nat) : BaseIO Scheduler := do
  let scheduler : Scheduler := {
    queue := ← Std.Mutex.new .empty, filled := ← Std.Condvar.new
    running := ← Registry.new, live := ← IO.mkRef {} }
  for _ in [0:threads] do
    discard <| BaseIO.asTask scheduler.work .dedicated
  discard <| BaseIO.asTask scheduler.enforceLimits .dedicated
  return scheduler

def Scheduler.submit (scheduler : Scheduler) (job : BaseIO Unit) : BaseIO Unit := do
  scheduler.queue.atomically (modify (·.enqueue job))
  scheduler.filled.notifyOne

def Scheduler.openRequest (scheduler : Scheduler) (request : Nat) : BaseIO Unit :=
  scheduler.live.modify (·.insert request)

/-- Ends a request, because it is answered or to cancel what is left of it. -/
def Scheduler.closeRequest (scheduler : Scheduler) (request : Nat) : BaseIO Unit :=
  scheduler.live.modify (·.erase request)

/-- Runs `action` for at most `millis`. Work that was stopped gives a fault, whatever it returned. -/
def Scheduler.limited (scheduler : Scheduler) (reply : Reply) (indices : Array Nat) (millis : Nat)
    (action : IO.CancelToken → IO α) : BaseIO (Except Fault α) := do
  let cancelled : Fault := { kind := "cancelled", message := "cancelled" }
  unless (← scheduler.live.get).contains reply.id do return .error cancelled
  let job : RunningJob := { reply, indices, deadline := (← IO.monoMsNow) + millis
                            token := ← IO.CancelToken.new, stoppedAt := ← IO.mkRef none }
  let result ← scheduler.running.during job fun _ => (action job.token).toBaseIO
  if let some stoppedAt ← job.stoppedAt.get then
    return .error <| if stoppedAt < job.deadline then cancelled
      else { kind := "timeout", message := "ran out of time" }
  return result.mapError fun error => { kind := "lean", message := toString error }

end Proofgrove
