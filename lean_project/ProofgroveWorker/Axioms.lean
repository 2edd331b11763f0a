import ProofgroveWorker.Compat
import ProofgroveWorker.Libraries
import Std.Sync.Mutex

/-! The axioms that an imported constant rests on. -/

namespace Proofgrove
open Lean Compat

def allowedAxioms : List Name := [``propext, ``Classical.choice, ``Quot.sound]

/-- `root`, and what it uses by way of the constants that `opens` lets one look into. -/
private def reachable (env : Environment) (root : Name) (opens : Name → Bool) : Array Name := Id.run do
  let mut (found, seen, next) := (#[root], NameSet.empty.insert root, 0)
  while next < found.size do
    if let some info := (env.find? found[next]!).filter (opens ·.name) then
      for used in info.getUsedConstantsAsSet do
        unless seen.contains used do
          (found, seen) := (found.push used, seen.insert used)
    next := next + 1
  return found

private def visibleAxioms (env : Environment) (root : Name) : Array Name :=
  (reachable env root fun _ => true).filter fun name => env.find? name matches some (.axiomInfo _)

/-- Before 4.30, the axioms of a theorem that a `module` imports are not recorded with it. -/
private def recordedAxioms (name : Name) : CoreM (Array Name) :=
  first_that_compiles% [since% 30 collectAxioms name, (visibleAxioms · name) <$> getEnv]

private partial def firstPath? : Json → Option String
  | .str path => path
  | .arr parts => parts.findSome? firstPath?
  | _ => none

/-- The folders under which the compiled modules that Lake names in `setup` lie. -/
def importRoots (setup : Json) : List System.FilePath :=
  let modules := (setup.getObjValAs? (NameMap Json) "importArts").toOption.getD {}
  List.eraseDups <| modules.toList.filterMap fun (name, files) =>
    name.components.foldl (fun path _ => path.bind (·.parent)) ((firstPath? files).map .mk)

/-- The imports with their private parts, once they have been needed. -/
private initialize privateImports : Std.Mutex (Option Environment) ← Std.Mutex.new none

private def importPrivately (env : Environment) : IO Environment := privateImports.atomically do
  let imports := env.header.imports.map ({ module := ·.module })
  let loaded ← (← get).getDM (importModules imports {} (leakEnv := true))
  set (some loaded)
  return loaded

/-- Imported constants that rest on the allowed axioms alone. A worker's imports never change. -/
private initialize knownSound : IO.Ref NameSet ← IO.mkRef {}

def restsOnOtherAxiom (name : Name) : CoreM Bool := do
  let (env, sound) := (← getEnv, ← knownSound.get)
  if sound.contains name then return false
  if (← recordedAxioms name).contains ``sorryAx then return true
  -- Lean's record can miss what the constructors of a type rest on, so the user's own are opened.
  let used := reachable env name fun used => isUserDeclared env used && !sound.contains used
  let used := used.filter (!sound.contains ·)
  let others := (← used.flatMapM recordedAxioms).filter (!allowedAxioms.contains ·)
  if others.isEmpty then knownSound.modify (used.foldl (·.insert ·) ·)
  if others.isEmpty || !env.header.isModule || others.contains ``sorryAx then return !others.isEmpty
  -- In a `module`, a theorem whose proof is hidden looks like an axiom.
  let .ok full ← (importPrivately env).toBaseIO | return true
  return !full.contains name || (visibleAxioms full name).any (!allowedAxioms.contains ·)

end Proofgrove
