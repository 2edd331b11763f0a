import ProofgroveWorker.Ranking

/-!
The premise index as a file, for imports that are slow to index. The worker can only read files, so
the engine writes what the worker gives it.
-/

namespace Proofgrove
open Lean

structure StoredIndex where
  names : Array Name
  /-- Each theorem's number is one character, counted from the first beyond the surrogates. -/
  mentions : Array (Name × String)
  deriving ToJson, FromJson

private def firstCharacter := 0xE000
/-- Fewer theorems are indexed about as fast as their file is read. -/
private def leastTheorems := 40000
/-- Keeps the reply well within the engine's limit. -/
private def mostMentions := 8000000

structure ObtainedIndex where
  index : PremiseIndex
  /-- Set if the engine should store it under this number. -/
  wantedAs : Option Nat := none
  deriving Inhabited

/-- `stem` is the start of the file's path. It changes whenever an import is built again. -/
def obtainIndex (env : Environment) (stem : String) : IO ObtainedIndex := do
  let key := (hash (env.header.isModule, (toJson env.header.imports).compress)).toNat
  let read : IO StoredIndex := do
    IO.ofExcept (Json.parse (← IO.FS.readFile s!"{stem}{key}.json") >>= fromJson?)
  if let .ok stored ← read.toBaseIO then
    let mentions := stored.mentions.foldl (init := {}) fun mentions (feature, users) =>
      mentions.insert feature (users.foldl (·.push <| ·.toNat - firstCharacter) #[])
    return { index := .weighed stored.names mentions }
  let index := PremiseIndex.build env
  let mentions := index.mentions.fold (fun sum _ users => sum + users.size) 0
  let isWanted := leastTheorems ≤ index.names.size && mentions < mostMentions
  return { index, wantedAs := if isWanted then some key else none }

def PremiseIndex.stored (index : PremiseIndex) : StoredIndex where
  names := index.names
  mentions := index.mentions.toArray.map fun (feature, users) =>
    (feature, users.foldl (·.push <| .ofNat <| · + firstCharacter) "")

end Proofgrove
