import ProofgroveWorker.Libraries

/-! The `rcases` pattern that takes a proposition apart. `engine/lean/schemes.py` describes it. -/

namespace Proofgrove
open Lean Meta

structure Pattern where
  text : String
  wishes : Array String
  deriving ToJson

/-- A plain definition of the user's is looked through, if a connective stands behind it. -/
private partial def exposed (claim : Expr) : MetaM Expr := do
  let (env, claim) := (← getEnv, claim.cleanupAnnotations.headBeta)
  let some name := claim.getAppFn.constName? | return claim
  unless isUserDeclared env name && !(← isRecursiveDefinition name) && !(← isIrreducible name) do
    return claim
  let some body ← unfoldDefinition? claim | return claim
  let body ← exposed body
  return if [``And, ``Or, ``Exists].any body.isAppOf then body else claim

private abbrev PatternM := StateRefT (Array String × Array Expr) MetaM

/-- The state holds the wishes, and the variables that an earlier `rfl` has touched. -/
private partial def patternText (claim : Expr) : PatternM String := do
  let named (wish : String) : PatternM String := modifyGet fun (wishes, used) => ("{}", (wishes.push wish, used))
  let rec parts (claim : Expr) : PatternM (List String) := do
    let claim ← exposed claim
    if let some (left, right) := claim.and? then return (← enclosed left) :: (← parts right)
    if let some (_, body@(.lam name ..)) := claim.app2? ``Exists then
      let first ← named (toString name.eraseMacroScopes)
      return first :: (← lambdaBoundedTelescope body 1 fun _ rest => parts rest)
    return [← enclosed claim],
  enclosed (claim : Expr) : PatternM String := do
    let text ← patternText claim
    return if (← exposed claim).isAppOf ``Or then s!"({text})" else text
  let claim ← exposed claim
  if let some (left, right) := claim.app2? ``Or then
    let used := (← get).2
    let first ← enclosed left
    modify fun (wishes, _) => (wishes, used)
    return s!"{first} | {← patternText right}"
  if claim.and?.isSome || (claim.app2? ``Exists).any (·.2.isLambda) then
    return s!"⟨{", ".intercalate (← parts claim)}⟩"
  if let some (_, left, right) := claim.eq? then
    let (used, context) := ((← get).2, ← getLCtx)
    let defines (one other : Expr) := one.isFVar && (context.findFVar? one).any (!·.isLet)
      && !one.occurs other && !used.any (·.occurs claim)
    if defines left right || defines right left then
      modify fun (wishes, used) => (wishes, used ++ #[left, right].filter (·.isFVar))
      return "rfl"
  named "h"

/-- Nothing where there is nothing to take apart. An equation for a variable is substituted. -/
def patternOf? (claim : Expr) : MetaM (Option Pattern) := do
  let (text, wishes, _) ← (patternText claim).run (#[], #[])
  return if text == "{}" then none else some { text, wishes }

end Proofgrove
