import ProofgroveWorker.Frontend
import ProofgroveWorker.Sorries

/-!
What stands above a hole. Its theorems are stated with `sorry` for a proof, and a proof is
elaborated only when the gate needs to know what it rests on, or the file's errors are wanted.
-/

namespace Proofgrove
open Lean

/-- A command, or a run of them, whose proofs were left out. -/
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

/-- What a constant can rest on. -/
inductive Flaw where
  /-- A sorry, a failed proof or an axiom that is not allowed. -/
  | unproved
  /-- Of those, only a failed proof. -/
  | failed
  deriving BEq, Hashable

structure Above where
  /-- The environment before the hole's command. Constants outside it belong to that command. -/
  env : Environment
  /-- In file order. -/
  private deferred : Array Deferred
  /-- All the commands as one, for a constant that copies a deferred proof, as `to_additive` does. -/
  private whole : Deferred
  private flawed : IO.Ref (Std.HashMap (Flaw × Name) Bool)
  /-- Proved, unless a proof that has not been elaborated says otherwise. -/
  private presumed : IO.Ref NameSet
  /-- The labels of the sorries that the hole's goals mention. -/
  givenSorries : Array Expr := #[]

def Above.new (deferred : Array Deferred) (whole : Deferred) : BaseIO Above :=
  return { env := whole.after, deferred, whole, flawed := ← IO.mkRef {}, presumed := ← IO.mkRef {} }

/-- The target, and the types and values of the hypotheses, as one term to search. -/
def termsOfGoal (goal : MVarId) : MetaM Expr := do
  let declaration ← goal.getDecl
  instantiateMVars <| declaration.lctx.foldl (init := declaration.type) fun terms local_ =>
    if local_.isAuxDecl then terms else mkAppN terms (#[local_.type] ++ local_.value?.toArray)

def Above.withSorriesOf (above : Above) (goals : List MVarId) : MetaM Above := do
  let sorries ← goals.toArray.flatMapM fun goal => sorriesIn <$> termsOfGoal goal
  return { above with givenSorries := sorries.filterMap labelOfSorry? }

/-- The number of the deferred command that declares `name`. -/
private def Above.owner? (above : Above) (name : Name) : Option Nat := Id.run do
  if (above.env.getModuleIdxFor? name).isSome then return none
  let mut (low, high) := (0, above.deferred.size)
  while low < high do
    let middle := (low + high) / 2
    if above.deferred[middle]?.any (·.after.contains name) then high := middle else low := middle + 1
  return if above.deferred[low]?.any (!·.before.contains name) then some low else none

/-- The number after the last command's stands for `whole`. -/
private def Above.version (above : Above) (number : Nat) : Deferred :=
  above.deferred[number]?.getD above.whole

/-- The `sorry` for a proof that was left out has no label, unlike one that a user wrote. -/
private def lacksProof (info : ConstantInfo) : Bool :=
  (info.value? (allowOpaque := true)).any fun value =>
    value.hasNonSyntheticSorry && (value.find? (Meta.isLabeledSorry? · |>.isSome)).isNone

/--
Whether a constant rests on the flaw. Unless asked to `settle` it, this takes a proof that has not
been elaborated to be sound.
-/
def Above.restsOn (above : Above) (flaw : Flaw) (root : Name) (settle := true) : CoreM Bool := do
  if !settle && (← above.presumed.get).contains root then
    return (← above.flawed.get).getD (flaw, root) false
  -- An auxiliary name can mean another constant once the proofs are in, so each goes with the
  -- number of the version that declares it, or with none if it is meant as in `above.env`.
  let mut pending : Array (Name × Option Nat × Environment) := #[(root, none, above.env)]
  let mut seen : Std.HashSet (Name × Option Nat) := {(root, none)}
  let condemn : CoreM Bool := do above.flawed.modify (·.insert (flaw, root) true); return true
  while let some (name, home, env) := pending.back? do
    pending := pending.pop
    if let (none, some known) := (home, (← above.flawed.get)[(flaw, name)]?) then
      if known then return ← condemn else continue
    if (above.env.getModuleIdxFor? name).isSome then
      if flaw == .failed then continue
      let unproved ← restsOnOtherAxiom name
      above.flawed.modify (·.insert (flaw, name) unproved)
      if unproved then return ← condemn else continue
    -- The elaborator's copy of a theorem does not show that the kernel rejected it.
    let some info := env.toKernelEnv.find? name | return ← condemn
    if home != some above.deferred.size && lacksProof info then
      let number := ((above.owner? name).filter fun _ => home.isNone).getD above.deferred.size
      let some real ← (above.version number).env? settle | continue
      unless (real.toKernelEnv.find? name).any (·.type == info.type) do return ← condemn
      pending := pending.push (name, number, real)
      continue
    if info matches .axiomInfo _ && !allowedAxioms.contains name then
      if flaw == .unproved || !(env.find? name matches some (.axiomInfo _)) then return ← condemn
    if (termsOf #[info]).hasSyntheticSorry then return ← condemn
    for used in info.getUsedConstantsAsSet do
      let home := home.filter fun number => !(above.version number).before.contains used
      unless seen.contains (used, home) do
        seen := seen.insert (used, home)
        pending := pending.push (used, home, if home.isSome then env else above.env)
        if settle && home.isNone then
          (above.owner? used).forM fun number => discard (above.version number).start
  if settle then
    for (name, home) in seen do
      if home.isNone then above.flawed.modify (·.insert (flaw, name) false)
  else above.presumed.modify (·.insert root)
  return false

end Proofgrove
