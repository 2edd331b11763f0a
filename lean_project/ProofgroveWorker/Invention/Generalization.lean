import ProofgroveWorker.Invention.Statement

/-!
Makes a lemma of a stuck induction step, after Boyer and Moore: a call that the induction hypothesis
speaks of becomes a variable, and the hypotheses that are not needed are dropped.
-/

namespace Proofgrove
open Lean Meta

/-- The target, and what each equation among the facts makes of one of its sides. -/
private def rewritings (target : Expr) (facts : Array Expr) : Array Expr :=
  let pairs := facts.filterMap fun fact => fact.eq?.map (·.2) <|> fact.iff?
  distinct <| #[target] ++ (pairs ++ pairs.map Prod.swap).flatMap fun (old, new) =>
    match target with
    | .app (.app relation left) right =>
      #[mkApp2 relation left (replacing right old new), mkApp2 relation (replacing left old new) right]
    | _ => #[replacing target old new]

/-- Whether the part is an argument in two different places. -/
private def standsTwice (part e : Expr) : Bool :=
  ((subtermsOf e (withLoose := true)).flatMap (·.getAppArgs)).count part > 1

private def withVariablesFor (terms : Array Expr) (action : Array Expr → EvalM α) : List Expr → EvalM α
  | [] => action terms
  | call :: later => do
    let type ← typeOf call
    withLocalDeclD (← variableName .anonymous type) type fun x =>
      withVariablesFor (terms.map (replacing · call x)) action later

/-- The claim under as few of the premises as the tests allow. -/
private def withFewestPremises? (premises : Array Expr) (claim : Expr) : EvalM (Option Expr) := do
  let passes (premises : Array Expr) : EvalM Bool := do
    let statement ← closeOver premises claim
    isTypeCorrect statement <&&> passesTests statement
  if ← passes #[] then return ← closeOver #[] claim
  unless ← pure !premises.isEmpty <&&> passes premises do return none
  let needed ← premises.foldlM (init := premises) fun kept premise => do
    return if ← pure (kept.size != 1) <&&> passes (kept.erase premise) then kept.erase premise else kept
  some <$> closeOver needed claim

/-- The two smallest that pass their tests. -/
def generalizations (target : Expr) (facts : Array Expr) : EvalM (Array Expr) := do
  let env ← getEnv
  let mut found := #[]
  for claim in rewritings target facts do
    let repeated ← (subtermsOf claim).filterM fun e => do
      pure (isRecursion env e.getAppFn.constName && e.hasFVar
        && (facts.any e.occurs || standsTwice e claim)) <&&> isData e
    let outermost := repeated.filter fun call => repeated.all fun other => other == call || !call.occurs other
    let innermost := repeated.filter fun call => repeated.all fun other => other == call || !other.occurs call
    for calls in distinct #[outermost, innermost] do
      if calls.isEmpty || !(← hasSteps) then continue
      let statement? ← withVariablesFor (facts.push claim) (action := fun terms => do
        let claim := terms.back!
        -- What is left must still be about the user's functions, or automation would have proved it.
        unless claim.getUsedConstants.any (isRecursion env) do return none
        let mentioned ← variablesNeeded #[claim]
        -- An equation that says what a variable is would only undo the generalisation.
        let premises ← terms.pop.filterM fun fact =>
          return fact != claim && !fact.eq?.any (fun (_, a, b) => a.isFVar || b.isFVar)
            && (← variablesNeeded #[fact]).all mentioned.contains
        withFewestPremises? premises claim) calls.toList
      found := found ++ statement?.toArray
  return ((distinct found).insertionSort (termSize · < termSize ·)).extract 0 2

end Proofgrove
