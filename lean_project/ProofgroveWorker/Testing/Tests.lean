import ProofgroveWorker.Testing.Cases
import ProofgroveWorker.Testing.Printing

/-!
Tests a statement on small values. A test only steers: what is called proved or refuted has passed
the kernel. `engine/lean/testing.py` declares and describes the same records.
-/

namespace Proofgrove
open Lean Meta

structure Argument where
  name : String
  kind : String
  text : String := ""
  deriving ToJson

structure TestReport where
  verdict : String := "untested"
  cases : Nat := 0
  counterexamples : Array (Array Argument) := #[]
  deriving ToJson

private def argumentsOf (model : Model) (case : TestCase) : EvalM (Array Argument) :=
  (model.variables.zip case.environment.reverse.toArray).filterMapM fun (x, value) => do
    let (env, declaration) := (← getEnv, ← x.fvarId!.getDecl)
    if (← x.fvarId!.getValue?).isSome then return none
    let name := if declaration.userName.hasMacroScopes then "" else quoted env declaration.userName
    if ← isProp declaration.type then return some { name, kind := "proof" }
    if (← isClass? declaration.type).isSome then return some { name, kind := "instance" }
    return some { name, kind := if isTypeVariable declaration.type then "type" else "variable"
                  text := ← value.print (declaration.type.cleanupAnnotations.isAppOf `Set) }

/-- How a case can fail to bear a statement out, the gravest first. -/
inductive Failure where
  | certain
  /-- The claim is false, but a hypothesis was tried on only some values. -/
  | doubtful
  /-- The claim lacks a witness, which may just be large. -/
  | unwitnessed
  | unevaluated
  deriving BEq

structure Tally where
  passed : Nat := 0
  failed : Array (Failure × TestCase) := #[]

private def gravestFirst (failures : Array (Failure × α)) : Array (Failure × α) :=
  #[Failure.certain, .doubtful, .unwitnessed, .unevaluated].flatMap fun kind => failures.filter (·.1 == kind)

private def failureOf (case : TestCase) (truth : Truth) : Option Failure :=
  if truth.seemsTrue then none
  else if truth == .unknown || case.truth == .unknown then some .unevaluated
  else if truth == .unlikely then some .unwitnessed
  else if case.truth == .yes then some .certain else some .doubtful

/-- A case that fails in the same way, and in which no variable can be made smaller. -/
private partial def Model.shrink (model : Model) (claim : Expr) (failure : Failure) (case : TestCase) :
    EvalM TestCase := do
  let values := case.environment.reverse.toArray
  for (slot, place) in model.slots.zipIdx do
    for smaller in if slot matches .random _ then values[place]!.smaller else #[] do
      let some other ← model.assign (fun at_ _ => pure (values.set! place smaller)[at_]!) | continue
      if failureOf other (← truthIn other.environment claim) == some failure then
        return ← model.shrink claim failure other
  return case

/-- Stops at `count` cases, once `enough` of them have failed, or if nothing can be evaluated. -/
def Model.test (model : Model) (claim : Expr) (count : Nat) (enough := 1) : EvalM Tally := do
  let (claim, tally) := (claim.abstract model.variables, ← IO.mkRef ({} : Tally))
  discard <| unlessStuck <| model.forCases count fun case => do
    let { passed, failed } ← tally.get
    if (failed.filter (·.1 != .unevaluated)).size ≥ enough || failed.size ≥ passed + 24 then stuck
    match failureOf case (← truthIn case.environment claim) with
    | none => tally.set { passed := passed + case.truth.seemsTrue.toNat, failed }
    | some failure => if ← hasSteps then tally.set { passed, failed := failed.push (failure, case) }
    return true
  tally.get

/-- The opposite of the claim, with a `∀` at its head for each leading `∃`. -/
private partial def denial (claim : Expr) : MetaM Expr := do
  let core ← whnfD claim
  if let some (denied, .const ``False _) := core.arrow? then return ← whnfD denied
  let some (type, predicate) := core.app2? ``Exists | return mkNot claim
  withLocalDeclD (if predicate.isLambda then predicate.bindingName! else `x) type fun x => do
    let body := predicate.beta #[x]
    mkForallFVars #[x] (← (if body.isAppOf ``Exists then denial body else pure (mkNot body)))

/--
Tests a goal in its first `models` models, and gives its gravest `examples` failures. If it is
`denied`, these are examples that bear out a closed `∃` or `¬ ∀`, whatever the hypotheses.
-/
def testGoal (goal : MVarId) (steps count models examples : Nat) (denied := false) :
    MetaM TestReport := goal.withContext do
  let target ← instantiateMVars (← goal.getType)
  if target.hasExprMVar || !(← isProp target) || (denied && target.hasFVar) then return {}
  let tested ← if denied then denial target else pure target
  forallTelescope tested.cleanupAnnotations fun binders claim => do
    let variables ← if denied then pure binders else localVariables
    let literals ← literalsIn ((← variables.mapM inferType).push claim)
    let models ← Model.all variables models
    let (passed, failures) ← models.foldlM (init := (0, #[])) fun (passed, failures) model =>
      EvalM.run (steps := 2 * steps) (literals := literals) do
        let tally ← withSteps steps (model.test claim count examples)
        let gravest := (gravestFirst tally.failed).extract 0 examples
        let shrunk ← ((gravest.extract 0 1).filter (·.1 != .unevaluated)).mapM fun (failure, case) =>
          return (failure, ← withSteps (steps / 2) (model.shrink (claim.abstract variables) failure case))
        let printed ← (shrunk ++ gravest).filterMapM fun (failure, case) =>
          attempt (return (failure, ← argumentsOf model case))
        return (passed + tally.passed, gravestFirst (failures ++ printed))
    let verdict := match failures[0]?.map (·.1) with
      | some .certain => "false"
      | some .doubtful => "doubtful"
      | some .unwitnessed => "untested"
      | _ => if passed > 0 then "passed" else "untested"
    return { verdict, cases := passed, counterexamples := (failures.extract 0 examples).map (·.2) }

end Proofgrove
