import ProofgroveWorker.Frontend

/-!
What stands above a hole. Its theorems are stated with `sorry` for a proof, and a proof is
elaborated only when the gate needs to know what it rests on, or the file's errors are wanted.
-/

namespace Proofgrove
open Lean

def allowedAxioms : List Name := [``propext, ``Classical.choice, ``Quot.sound]

/-- A command whose proofs were left out. -/
structure Deferred where
  before : Environment
  after : Environment
  private inFull : BaseIO Elaborated
  private task : Std.Mutex (Option (Task Elaborated))

def Deferred.new (before after : Environment) (inFull : BaseIO Elaborated) : BaseIO Deferred :=
  return { before := before.setExporting false, after := after.setExporting false
           inFull, task := ← Std.Mutex.new none }

/-- The command's elaboration with its proofs, which the first call starts. -/
def Deferred.start (deferred : Deferred) : BaseIO (Task Elaborated) := deferred.task.atomically do
  let task ← (← get).getDM (BaseIO.asTask deferred.inFull)
  set (some task)
  return task

/-- With `wait`, only a cancellation keeps the environment with the real proofs from coming. -/
private def Deferred.env? (deferred : Deferred) (wait : Bool) : CoreM (Option Environment) := do
  let some task ← if wait then some <$> deferred.start else deferred.task.atomically get
    | return none
  while !(← IO.hasFinished task) do
    unless wait do return none
    Core.checkInterrupted
    IO.sleep 1
  return task.get.after.env.setExporting false

structure Above where
  /-- The environment before the hole's command. Constants outside it belong to that command. -/
  env : Environment
  /-- In file order. -/
  private deferred : Array Deferred
  private unproved : IO.Ref (Std.HashMap Name Bool)
  /-- Proved, unless a proof that has not been elaborated says otherwise. -/
  private presumed : IO.Ref NameSet

def Above.new (env : Environment) (deferred : Array Deferred) : BaseIO Above :=
  return { env := env.setExporting false, deferred
           unproved := ← IO.mkRef {}, presumed := ← IO.mkRef {} }

/-- The deferred command that declares `name`. -/
private def Above.owner? (above : Above) (name : Name) : Option Deferred := Id.run do
  if (above.env.getModuleIdxFor? name).isSome then return none
  let mut (low, high) := (0, above.deferred.size)
  while low < high do
    let middle := (low + high) / 2
    if above.deferred[middle]?.any (·.after.contains name) then high := middle else low := middle + 1
  return above.deferred[low]?.filter (!·.before.contains name)

/--
Whether a constant rests on a sorry, a failed proof or an axiom that is not allowed. Unless asked
to `settle` it, this takes a proof that has not been elaborated to be sound.
-/
def Above.isUnproved (above : Above) (root : Name) (settle : Bool) : CoreM Bool := do
  if !settle && (← above.presumed.get).contains root then
    return (← above.unproved.get).getD root false
  let mut pending := #[(root, above.env)]
  let mut seen := NameSet.empty.insert root
  let condemn : CoreM Bool := do above.unproved.modify (·.insert root true); return true
  while let some (name, citing) := pending.back? do
    pending := pending.pop
    if let some known := (← above.unproved.get)[name]? then
      if known then return ← condemn else continue
    if (above.env.getModuleIdxFor? name).isSome then
      let unproved := (← collectAxioms name).any (!allowedAxioms.contains ·)
      above.unproved.modify (·.insert name unproved)
      if unproved then return ← condemn else continue
    let some env ← (above.owner? name).elim (pure (some citing)) (·.env? settle) | continue
    -- The elaborator's copy of a theorem does not show that the kernel rejected it.
    let some info := env.toKernelEnv.find? name | return ← condemn
    let isRestated := (citing.toKernelEnv.find? name).any fun stated => stated.type != info.type
    if isRestated || (info matches .axiomInfo _ && !allowedAxioms.contains name) then
      return ← condemn
    for used in info.getUsedConstantsAsSet do
      unless seen.contains used do
        seen := seen.insert used
        pending := pending.push (used, env)
        if settle then (above.owner? used).forM (discard ·.start)
  if settle then above.unproved.modify fun known => seen.foldl (·.insert · false) known
  else above.presumed.modify (·.insert root)
  return false

end Proofgrove
