import Lean

/-! Tells the common libraries, whose macros and axioms are known, from all other code. -/

namespace Proofgrove
open Lean

private def libraries : List Name :=
  [`Init, `Std, `Lean, `Mathlib, `Batteries, `Aesop, `Qq, `Plausible, `ProofWidgets, `ImportGraph,
   `LeanSearchClient]

/-- Nothing for a constant of the file. `header.moduleNames` would copy all names at each call. -/
def moduleOf? (env : Environment) (name : Name) : Option Name :=
  env.getModuleIdxFor? name >>= (env.header.modules[·.toNat]?) |>.map (·.module)

/-- Whether the constant comes from the file, or from a package other than the common libraries. -/
def isUserDeclared (env : Environment) (name : Name) : Bool :=
  match moduleOf? env name with
  | some module => !libraries.contains module.getRoot
  | none => env.contains name

/-- The constants of the file, and of the packages other than the common libraries. -/
def userConstants (env : Environment) : Array ConstantInfo :=
  let imported := (env.header.moduleNames.zip env.header.moduleData).flatMap fun (name, data) =>
    if libraries.contains name.getRoot then #[] else data.constants
  (env.setExporting false).constants.map₂.foldl (fun found _ info => found.push info) imported

def importsUserModule (env : Environment) : Bool :=
  env.header.moduleNames.any (!libraries.contains ·.getRoot)

end Proofgrove
