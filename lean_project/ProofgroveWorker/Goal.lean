import ProofgroveWorker.Names

/-! A goal as a search sees it: its print, and an identity that does not depend on the print. -/

namespace Proofgrove
open Lean Meta

structure Goal where
  /-- A hash of its terms, and of the names by which a tactic can cite its hypotheses. -/
  key : String
  printed : String
  head : String
  has_metavariables : Bool
  is_data : Bool
  deriving ToJson

private partial def withoutAnnotations (term : Expr) : Expr :=
  term.replace fun e => if let .mdata _ inner := e then some (withoutAnnotations inner) else none

def Goal.of (goal : MVarId) : MetaM Goal := do
  let declaration ← goal.getDecl
  let locals := shownIn declaration.lctx
  let variables := locals.map (·.toExpr)
  let target ← instantiateMVars declaration.type
  let terms ← (locals.flatMap fun local_ => #[local_.type] ++ local_.value?.toArray).mapM instantiateMVars
  let terms := terms.push target
  let names := locals.map fun local_ => if local_.userName.hasMacroScopes then .anonymous else local_.userName
  let key := hash (names, terms.map fun term => (withoutAnnotations term).abstract variables)
  return { key := toString key, printed := ← showGoal goal, has_metavariables := terms.any (·.hasExprMVar)
           is_data := !(← goal.withContext (isProp target))
           head := toString target.cleanupAnnotations.getAppFn.constName }

end Proofgrove
