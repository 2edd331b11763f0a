import ProofgroveWorker.Wire

/-! The sorries in a term, and the constants that a command declared. -/

namespace Proofgrove
open Lean

/-- Each use of `sorryAx`, with its arguments. -/
partial def sorriesIn (term : Expr) : Array Expr :=
  if (term.find? (·.isConstOf ``sorryAx)).isSome then (visit term ({}, #[])).2.2 else #[]
where
  visit (e : Expr) : StateM (Std.HashSet Expr × Array Expr) Unit := do
    if ← modifyGet fun (seen, found) => (seen.contains e, seen.insert e, found) then return
    if e.isAppOf ``sorryAx then
      modify fun (seen, found) => (seen, found.push e)
      return ← e.getAppArgs.forM visit
    match e with
    | .app a b | .lam _ a b _ | .forallE _ a b _ => visit a; visit b
    | .letE _ type value body _ => visit type; visit value; visit body
    | .mdata _ inner | .proj _ _ inner => visit inner
    | _ => pure ()

/-- Where a sorry was written. One that is spelled `sorryAx` does not say. -/
def placeOfSorry? (e : Expr) : Option Place :=
  ((Meta.isLabeledSorry? e).bind (·.module?)).map (.of ·.range.pos)

/-- Tells a written sorry from every other. -/
def labelOfSorry? (e : Expr) : Option Expr := (placeOfSorry? e).map fun _ => e.getArg! 2

/--
The kernel's tables are compared, since only they list the equation lemmas that earlier proofs made
in the background.
-/
def addedBetween (before after : Environment) : Array ConstantInfo :=
  let known := (before.setExporting false).constants
  (after.setExporting false).constants.map₂.foldl (init := #[]) fun added name info =>
    if known.contains name then added else added.push info

/-- The types and values of the constants, as one term to search. -/
def termsOf (constants : Array ConstantInfo) : Expr :=
  mkAppN (.sort 0) <| constants.flatMap fun info =>
    #[info.type] ++ (info.value? (allowOpaque := true)).toArray

end Proofgrove
