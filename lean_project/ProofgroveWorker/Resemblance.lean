import ProofgroveWorker.Compat
import ProofgroveWorker.Names

/-! Finds the theorems that a misspelt or outdated name may stand for. -/

namespace Proofgrove
open Lean

private def lastPart (name : Name) : String :=
  if let .str _ part := name then part else ""

/-- Letters that differ in the last part weigh more than a different namespace. -/
def resembling (imported : Array Name) (env : Environment) (wanted : Name) (count : Nat) :
    MetaM (Array String) := do
  let part := lastPart wanted
  let own := env.constants.map₂.foldl (init := #[]) fun names name info =>
    if info matches .thmInfo _ then names.push name else names
  let near := (own ++ imported).filterMap fun name => do
    let other := lastPart name
    let limit := part.length / 3 + 1
    guard (other.length ≤ part.length + limit && part.length ≤ other.length + limit)
    let distance ← Compat.editDistance part other limit
    guard (distance ≤ limit)
    let elsewhere := (privateToUserName name).getPrefix != wanted.getPrefix
    return (2 * distance + elsewhere.toNat, name)
  let ranked := near.qsort fun a b => a.1 < b.1 || (a.1 == b.1 && a.2.lt b.2)
  (ranked.extract 0 count).mapM (citableName ·.2)

end Proofgrove
