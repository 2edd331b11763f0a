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
inductive Defect where
  /-- A sorry, a failed proof or an axiom that is not allowed. -/
  | unproved
  /-- Of those, only a failed proof. -/
  | failed
  deriving BEq, Hashable

structure Preceding where
  /-- The environment before the hole's command. Constants outside it belong to that command. -/
  env : Environment
  /-- In file order. -/
  private deferred : Array Deferred
  /-- All the commands as one, for a constant that copies a deferred proof, as `to_additive` does. -/
  private whole : Deferred
  private defects : IO.Ref (Std.HashMap (Defect × Name) Bool)
  /-- Proved, unless a proof that has not been elaborated says otherwise. -/
  private presumed : IO.Ref NameSet
  /-- The labels of the sorries that the hole's goals mention. -/
  givenSorries : Array Expr := #[]

def Preceding.new (deferred : Array Deferred) (whole : Deferred) : BaseIO Preceding :=
  return { env := whole.after, deferred, whole, defects := ← IO.mkRef {}, presumed := ← IO.mkRef {} }

/-- The target, and the types and values of the hypotheses, as one term to search. -/
def termsOfGoal (goal : MVarId) : MetaM Expr := do
  let declaration ← goal.getDecl
  instantiateMVars <| declaration.lctx.foldl (init := declaration.type) fun terms local_ =>
    if local_.isAuxDecl then terms else mkAppN terms (#[local_.type] ++ local_.value?.toArray)

def Preceding.withSorriesOf (preceding : Preceding) (goals : List MVarId) : MetaM Preceding := do
  let sorries ← goals.toArray.flatMapM fun goal => sorriesIn <$> termsOfGoal goal
  return { preceding with givenSorries := sorries.filterMap labelOfSorry? }

/-- The number of the deferred command that declares `name`. -/
private def Preceding.owner? (preceding : Preceding) (name : Name) : Option Nat := Id.run do
  if (preceding.env.getModuleIdxFor? name).isSome then return none
  let mut (low, high) := (0, preceding.deferred.size)
  while low < high do
    let middle := (low + high) / 2
    if preceding.deferred[middle]?.any (·.after.contains name) then high := middle else low := middle + 1
  return if preceding.deferred[low]?.any (!·.before.contains name) then some low else none

/-- The number after the last command's stands for `whole`. -/
private def Preceding.version (preceding : Preceding) (number : Nat) : Deferred :=
  preceding.deferred[number]?.getD preceding.whole

/-- The `sorry` for a proof that was left out has no label, unlike one that a user wrote. -/
private def lacksProof (info : ConstantInfo) : Bool :=
  (info.value? (allowOpaque := true)).any fun value =>
    value.hasNonSyntheticSorry && (value.find? (Meta.isLabeledSorry? · |>.isSome)).isNone

/--
Whether a constant rests on the defect. Unless asked to `settle` it, this takes a proof that has not
been elaborated to be sound.
-/
def Preceding.restsOn (preceding : Preceding) (defect : Defect) (root : Name) (settle := true) : CoreM Bool := do
  if !settle && (← preceding.presumed.get).contains root then
    return (← preceding.defects.get).getD (defect, root) false
  -- An auxiliary name can mean another constant once the proofs are in, so each goes with the
  -- number of the version that declares it, or with none if it is meant as in `preceding.env`.
  let mut pending : Array (Name × Option Nat × Environment) := #[(root, none, preceding.env)]
  let mut seen : Std.HashSet (Name × Option Nat) := {(root, none)}
  let recordDefect : CoreM Bool := do preceding.defects.modify (·.insert (defect, root) true); return true
  while let some (name, home, env) := pending.back? do
    pending := pending.pop
    if let (none, some known) := (home, (← preceding.defects.get)[(defect, name)]?) then
      if known then return ← recordDefect else continue
    if (preceding.env.getModuleIdxFor? name).isSome then
      if defect == .failed then continue
      let unproved ← restsOnOtherAxiom name
      preceding.defects.modify (·.insert (defect, name) unproved)
      if unproved then return ← recordDefect else continue
    -- The elaborator's copy of a theorem does not show that the kernel rejected it.
    let some info := env.toKernelEnv.find? name | return ← recordDefect
    if home != some preceding.deferred.size && lacksProof info then
      let number := ((preceding.owner? name).filter fun _ => home.isNone).getD preceding.deferred.size
      let some real ← (preceding.version number).env? settle | continue
      unless (real.toKernelEnv.find? name).any (·.type == info.type) do return ← recordDefect
      pending := pending.push (name, number, real)
      continue
    if info matches .axiomInfo _ && !allowedAxioms.contains name then
      if defect == .unproved || !(env.find? name matches some (.axiomInfo _)) then return ← recordDefect
    if (termsOf #[info]).hasSyntheticSorry then return ← recordDefect
    for used in info.getUsedConstantsAsSet do
      let home := home.filter fun number => !(preceding.version number).before.contains used
      unless seen.contains (used, home) do
        seen := seen.insert (used, home)
        pending := pending.push (used, home, if home.isSome then env else preceding.env)
        if settle && home.isNone then
          (preceding.owner? used).forM fun number => discard (preceding.version number).start
  if settle then
    for (name, home) in seen do
      if home.isNone then preceding.defects.modify (·.insert (defect, name) false)
  else preceding.presumed.modify (·.insert root)
  return false

end Proofgrove
