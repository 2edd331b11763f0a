import ProofgroveWorker.Erasure
import ProofgroveWorker.Audit

/-! Compares all that a command declares, without and with a fill. Only proofs may differ. -/

namespace Proofgrove
open Lean Meta

/-- The environment after a command, and the constants that the command added. -/
structure Declared where
  env : Environment
  added : Array ConstantInfo

def Declared.between (before after : Environment) : Declared :=
  { env := after.setExporting false, added := addedBetween before after }

private def isAuxiliary (env : Environment) (name : Name) : Bool :=
  (privateToUserName name).isInternalDetail || isReservedName env name

/--
The constants that users name, and apart from them those that are declared beneath another, such as
`where` helpers. These take whichever local variables they use, so their types may change.
-/
private def Declared.named (declared : Declared) : Array ConstantInfo × Array ConstantInfo :=
  let names := declared.added.map (privateToUserName ·.name)
  (declared.added.filter (!isAuxiliary declared.env ·.name)).partition fun info =>
    let name := privateToUserName info.name
    !names.any fun other => other != name && other.isPrefixOf name

/-- Auxiliary definitions are numbered as they come, so they are compared by their values. -/
private def Declared.erase (declared : Declared) (term : Expr) : MetaM Expr := withEnv declared.env do
  withoutProofs term fun name => isAuxiliary declared.env name &&
    declared.added.any fun info => info.name == name && info matches .defnInfo _

private def binderNames : Expr → List Name
  | .forallE name _ body _ => name :: binderNames body
  | _ => []

/-- How a tactic would name the section variables in scope that `type` does not take. -/
private def spareVariables (type : Expr) : Elab.TermElabM (Array String) := do
  let sectionVariables := (← read).sectionFVars.toList.map (·.2)
  (← getLCtx).getFVars.filterMapM fun local_ => do
    let declaration ← local_.fvarId!.getDecl
    if !sectionVariables.contains local_ || (binderNames type).contains declaration.userName then
      return none
    if declaration.userName.hasMacroScopes then return s!"‹{← ppExpr declaration.type}›"
    return quoted (← getEnv) declaration.userName

/-- With `keepsValues`, definitions must keep their data as well as their types. -/
def signatureFault? (original edited : Declared) (keepsValues : Bool) :
    Elab.TermElabM (Option Fault) := do
  let isSame (old new : Expr) : MetaM Bool :=
    pure (old == new) <||> return (← original.erase old) == (← edited.erase new)
  let keepsType (old : ConstantInfo) := (edited.added.find? (·.name == old.name)).toList.anyM fun new =>
    pure (old.levelParams == new.levelParams) <&&> isSame old.type new.type
  let (outer, inner) := original.named
  for old in outer do
    unless ← keepsType old do
      return some { kind := "signature", names := ← spareVariables old.type, message :=
        s!"the fill changes the type of `{userName edited.env old.name}`, as using a section variable or a universe does" }
  let isDefinition (info : ConstantInfo) := info matches .defnInfo _
  unless ← pure keepsValues <&&> (inner.filter isDefinition).allM (keepsType ·) do return none
  for old in (outer ++ inner).filter isDefinition do
    let new? := (edited.added.find? (·.name == old.name)).bind (·.value?)
    unless ← new?.toList.anyM (isSame old.value! ·) do
      return some { kind := "signature", message := s!"the fill changes the data in `{userName edited.env old.name}`" }
  return none

/-- What the declarations rest on only with the fill. `isFill` tells the places in the fill. -/
def auditAdditions (ctx : HoleContext) (original edited : Declared) (isFill : Place → Bool) :
    MetaM Audit := do
  let (old, new) := (termsOf original.added, termsOf edited.added)
  let places := (sorriesIn new).map placeOfSorry?
  if places.any (·.any isFill) || (places.contains none && (sorriesIn old).all (placeOfSorry? · |>.isSome)) then
    return .reject "sorry" "the proof contains `sorry`"
  let axioms (declared : Declared) := declared.added.filter (· matches .axiomInfo _)
  if (axioms original).size < (axioms edited).size then
    return .reject "axiom" "the proof adds an axiom"
  let known := old.getUsedConstantsAsSet
  auditCited ctx <| new.getUsedConstants.filter fun name =>
    !known.contains name && name != ``sorryAx && ctx.preceding.env.contains name

end Proofgrove
