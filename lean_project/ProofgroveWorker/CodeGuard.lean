import ProofgroveWorker.Compat
import ProofgroveWorker.Libraries
import ProofgroveWorker.Registry
import ProofgroveWorker.Wire

/-!
Keeps a candidate from running code of its own, however it is spelled. Lean must compile a term
before it can run it, so the guard stands in the compiler's first pass.
-/

namespace Proofgrove
open Lean Compiler.LCNF

private initialize guards : Registry (IO.Ref (Option Fault)) ← Registry.new

private def guardOption := `proofgrove.guard

/--
Tactics compile their configuration to read it. That is a structure made of constructors, instances,
a library's ready-made structures, and what its own defaults are made of.
-/
private def isConfiguration (env : Environment) (info : ConstantInfo) : Bool := Id.run do
  let some type := info.type.constName?.filter (isStructure env) | return false
  let defaults := (getStructureFieldsFlattened env type).flatMap fun field =>
    let value? := (getEffectiveDefaultFnForField? env type field).bind (env.find? ·) |>.bind (·.value?)
    value?.elim #[] (·.getUsedConstants)
  return info.value?.any fun value => value.getUsedConstants.all fun name =>
    env.isProjectionFn name || Compat.isInstance env name
      || defaults.contains name || (env.find? name).any fun used =>
        (used matches .inductInfo _ | .ctorInfo _)
          || (used.type.constName?.any (isStructure env) && !isUserDeclared env name)

private def checkCompilation (names : Array Name) : CoreM Unit := do
  let id : Nat := (← getOptions).get guardOption 0
  let env ← getEnv
  if id == 0 || names.all fun name => (env.find? name).any (isConfiguration env) then return
  let message := "the proof runs code outside Lean's kernel, as `native_decide` does"
  if let some refusal := (← guards.entries)[id]? then
    refusal.modify fun _ => some { kind := "refused", message }
  throwError message

private def guardPass (pass : Pass) : Pass :=
  { pass with run := fun declarations => do
      checkCompilation (declarations.map (·.name))
      pass.run declarations }

/-- Must come before the imports, because Lean compiles some terms in the imported environment. -/
unsafe def installCodeGuard : IO Unit :=
  persistentEnvExtensionsRef.modify (·.map fun extension =>
    if extension.name != passManagerExt.name then extension
    else unsafeCast { passManagerExt with addImportedFn := fun entries => do
      let (installers, manager) ← passManagerExt.addImportedFn entries
      return (installers, { manager with basePasses := manager.basePasses.modify 0 guardPass }) })

/--
Sets `refusal` if `action` tries to run code, even where it catches the error and goes on. The
kernel checks the lemmas that `action` makes, even if the file turned it off.
-/
def guardingCode (refusal : IO.Ref (Option Fault)) (action : Elab.Tactic.TacticM α) :
    Elab.Tactic.TacticM α :=
  guards.during refusal fun id =>
    withOptions (fun options => debug.skipKernelTC.set (options.set guardOption id) false) action

end Proofgrove
