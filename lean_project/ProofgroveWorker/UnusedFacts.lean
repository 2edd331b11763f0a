import Lean

/-! Reads off a finished proof which of its facts it could have done without. -/

namespace Proofgrove
open Lean

/-- The names of the `have`s in a proof term that the rest of it does not need. -/
partial def unusedFacts (proof : Expr) : Array Name :=
  (prune proof |>.run (#[], {})).2.1
where
  prune (e : Expr) : StateM (Array Name × Std.HashMap Expr Expr) Expr := do
    if let some known := (← get).2[e]? then return known
    let pruned ← match e with
      | .letE name type value body isHave => do
        let body ← prune body
        if body.hasLooseBVar 0 then pure (.letE name type (← prune value) body isHave) else
          modify fun (names, seen) => (names.push name, seen)
          pure (body.lowerLooseBVars 1 1)
      | .lam _ domain body _ => e.updateLambdaE! domain <$> prune body
      | .app function argument => e.updateApp! <$> prune function <*> prune argument
      | .mdata _ inner => prune inner
      | _ => pure e
    modify fun (names, seen) => (names, seen.insert e pruned)
    return pruned

end Proofgrove
