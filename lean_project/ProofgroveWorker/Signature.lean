import ProofgroveWorker.Trust

/-! Whether a fill changed what its command declares. -/

namespace Proofgrove
open Lean Meta

/--
The constants that users name. What is declared beneath one of them (constructors, `where` helpers,
auxiliary lemmas) takes whichever local variables it uses, so it is left out. The kernel's tables
are compared, since only they list the equation lemmas that earlier proofs made in the background.
-/
private def declaredBetween (before after : Environment) : Array ConstantInfo :=
  let added := after.constants.map₂.foldl (init := #[]) fun added name info =>
    if before.constants.contains name then added else added.push info
  let names := added.map (privateToUserName ·.name)
  added.filter fun info =>
    let name := privateToUserName info.name
    !name.isInternalDetail && !isReservedName after info.name
      && !names.any fun other => other != name && other.isPrefixOf name

/-- A hole inside a statement changes a proof in it, which does not change what is stated. -/
private def withoutProofs (env : Environment) (type : Expr) : MetaM Expr := withEnv env do
  transform type (skipConstInApp := true) fun e =>
    return if ← isProof e then .done (.const `proof []) else .continue

def signatureFault? (before original edited : Environment) : MetaM (Option Fault) := do
  let (original, edited) := (original.setExporting false, edited.setExporting false)
  for old in declaredBetween (before.setExporting false) original do
    let unchanged ← (edited.toKernelEnv.find? old.name).toList.anyM fun new =>
      pure (old.levelParams == new.levelParams) <&&> (pure (old.type == new.type) <||>
        return (← withoutProofs original old.type) == (← withoutProofs edited new.type))
    unless unchanged do
      return some { kind := "signature", message :=
        s!"the fill changes the type of `{userName old.name}`, as using a section variable does" }
  return none

end Proofgrove
