import ProofgroveWorker.State

/-! Poses the negation of a goal, so that a proof of it refutes the goal. -/

namespace Proofgrove
open Lean Meta Elab Tactic

/-- A claim about all universes is refuted in one: that in which its types can be `Nat`. -/
def inLowestUniverse (claim : Expr) : Expr :=
  let names := (collectLevelParams {} claim).params.toList
  claim.instantiateLevelParams names <| names.map fun name =>
    if (claim.find? (· == .sort (.param name))).isSome then .succ .zero else .zero

/-- The state `⊢ ¬ ∀ hypotheses, target` for the first goal, in an empty context. -/
def ProofState.negate (state : ProofState) : IO (Goal × ProofState) := do
  let (goal, negated) ← state.resume <| withMainContext do
    -- A goal that is false without a hidden hypothesis may be true with it.
    if ← (← getLCtx).anyM fun local_ => pure (local_.isImplementationDetail && !local_.isAuxDecl)
        <&&> isProp local_.type then
      throwError "the goal has a hidden hypothesis"
    let claim ← instantiateMVars (← mkForallFVars (← localVariables) (← getMainTarget))
    if claim.hasExprMVar || claim.hasFVar then throwError "the goal does not stand on its own"
    let goal := (← mkFreshExprMVarAt {} #[] (mkNot (inLowestUniverse claim)) .syntheticOpaque).mvarId!
    setGoals [goal]
    Goal.of goal
  return (goal, { negated with roots := negated.goals })

end Proofgrove
