import Lean

/-!
Each use of Lean that is spelled differently in some supported release. The variants stand newest
first, and the first that elaborates is compiled.
-/

namespace Proofgrove.Compat
open Lean Elab

/-- The first of the terms that elaborates without an error. -/
scoped elab "first_that_compiles% " "[" variants:term,+ "]" : term <= expected => do
  -- With this variable, tests compile the older variants that their Lean still accepts.
  let order := if (← IO.getEnv "PROOFGROVE_OLDEST_VARIANTS").isSome then Array.reverse else id
  let mut errors := #[]
  for variant in order variants.getElems do
    let saved ← saveState
    try
      return ← Term.withoutErrToSorry <| Term.withSynthesize <|
        Term.elabTermEnsuringType variant expected
    catch error =>
      errors := errors.push error.toMessageData
      saved.restore
  throwError "no variant fits this release of Lean:{indentD (.joinSep errors.toList "\n")}"

/-- A variant that compiles on releases before 4.`minor` too, but is wrong there. -/
scoped elab "since% " minor:num variant:term : term <= expected => do
  if Lean.version.minor < minor.getNat then throwError "this release is too old"
  Term.elabTerm variant expected

def importAll (setup : ModuleSetup) (imports : Array Import) (isModule : Bool) (options : Options)
    (input : Parser.InputContext) : IO (Environment × MessageLog) :=
  let (imports, isModule) := (setup.imports?.getD imports, setup.isModule || isModule)
  first_that_compiles% [
    processHeaderCore 0 imports isModule options {} input (plugins := setup.plugins) (leakEnv := true)
      (mainModule := setup.name) (arts := setup.importArts) (package? := setup.package?),
    processHeaderCore 0 imports isModule options {} input (plugins := setup.plugins) (leakEnv := true)
      (mainModule := setup.name) (arts := setup.importArts)]

def isInstance (env : Environment) (name : Name) : Bool :=
  first_that_compiles% [Meta.isInstanceCore env name,
    (Meta.instanceExtension.getState env).instanceNames.contains name]

private def countEdits (source target : String) : Nat :=
  let letters := target.toList.toArray
  Array.back! <| source.foldl (init := Array.range (letters.size + 1)) fun above letter =>
    letters.zipIdx.foldl (init := #[above[0]! + 1]) fun row (other, index) =>
      row.push <| min (min above[index + 1]! row.back! + 1) (above[index]! + (letter != other).toNat)

/-- It may give nothing for a distance beyond `limit`. -/
def editDistance (source target : String) (limit : Nat) : Option Nat :=
  first_that_compiles% [EditDistance.levenshtein source target limit, some (countEdits source target)]

/-- Ends the process without waiting for its threads. -/
def exit (status : UInt8) : IO UInt32 :=
  first_that_compiles% [IO.Process.forceExit status, IO.Process.exit status]

/-- The constants that a name may stand for, each with the fields that follow it. Logs nothing. -/
def resolveName (name : Name) : MetaM (List (Name × List String)) :=
  first_that_compiles% [resolveGlobalName name (enableLog := false), resolveGlobalName name]

end Proofgrove.Compat
