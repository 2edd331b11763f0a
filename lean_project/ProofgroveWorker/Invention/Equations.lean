import ProofgroveWorker.Invention.Enumeration

/-!
Guesses what a stuck call is equal to, once it is stated for any arguments: `sumAcc n acc` for
`sumAcc n 0`, and `rev (xs ++ ys)` for `rev (rev l ++ [a])`.
-/

namespace Proofgrove
open Lean Meta

private def explicitData (call : Expr) : MetaM (Array Nat) := do
  let parameters := (← getFunInfoNArgs call.getAppFn call.getAppNumArgs).paramInfo
  (Array.range call.getAppNumArgs).filterM fun position =>
    pure (parameters[position]?.any (·.isExplicit) && call.nat?.isNone) <&&> isData (call.getArg! position)

/-- The functions by which the call's definition joins two of its results, as `compile` does by `++`. -/
private def joinsOf (call : Expr) : MetaM (Array Expr) := do
  let (env, type) := (← getEnv, ← typeOf call)
  unless isRecursion env call.getAppFn.constName do return #[]
  (← operatorsIn (← bodyOf? call).toArray).filterM fun join => do
    pure (!(env.find? join.getLambdaBody.getAppFn.constName).any (·.isCtor))
      <&&> isDefEq (← typeOf join) (← mkArrowN #[type, type] type)

/-- The left sides that generalise the call, each as a function of its new variables. -/
private def leftSides (call : Expr) : MetaM (Array Expr) := do
  let env ← getEnv
  let some changing ← changingPositions? call | return #[]
  let compound := (← explicitData call).filter fun position => !(call.getArg! position).isFVar
  -- The function on any arguments, such as an accumulator from any start.
  let mut found := #[← generalizedAt call compound]
  -- The function on what another returns, and on that with anything after it.
  for position in if call.isAppOf ``List.foldl then #[] else compound do
    let inner := call.getArg! position
    let name := inner.getAppFn.constName
    let isBuilder := (env.find? name).any (·.isCtor) || #[``HAppend.hAppend, ``HAdd.hAdd].contains name
      || name.getPrefix == ``List || (inner.nat?.any (· ≤ 1) && changing.size == 1)
    unless isBuilder || (isRecursion env name && changing.contains position) do continue
    found := found ++ (← lambdaTelescope (← generalizedAt call (compound.erase position)) fun others outer => do
      lambdaTelescope (← generalizedAt inner (← explicitData inner)) fun variables inner => do
        let around (argument : Expr) := mkAppN outer.getAppFn (outer.getAppArgs.set! position argument)
        let type ← typeOf inner
        let continued ← (← joinsOf inner).mapM fun join => do
          withLocalDeclD (← variableName `rest type) type fun rest =>
            mkLambdaFVars (others ++ variables.push rest) (around (join.beta #[inner, rest]))
        return continued.push (← mkLambdaFVars (others ++ variables) (around inner)))
  return found

private def equationFor? (call left : Expr) (shared : Array Expr) : EvalM (Option Expr) := do
  let atoms ← (← variablesNeeded #[left]).filterM (isData ·)
  let inner := left.getAppArgs.filter fun e => e.isApp && e.getAppArgs.any atoms.contains
  let standard ← (distinct (← (atoms.push left).mapM (typeOf ·))).flatMapM (standardOperators ·)
  -- With only variables for arguments, the function may be explained by its own start, not by itself.
  let isGeneral := (← explicitData left).all fun position => (left.getArg! position).isFVar
  let own := shared.filter (!isGeneral || ·.getLambdaBody.getAppFn != left.getAppFn)
  let start ← mkLambdaFVars (distinct (call.getAppArgs.filter atoms.contains)) call
  let operators := distinct (atoms ++ own ++ standard ++ (#[start].filter fun _ => isGeneral))
  let statement (right : Expr) : MetaM Expr := do closeOver #[] (← mkEq left right)
  -- On the right, the function may stand only with a variable where the left has more.
  let data ← explicitData left
  let compound := data.filter fun position => !(left.getArg! position).isFVar
  let isSimpler (right : Expr) := (subtermsOf right).all fun e =>
    let each (test : Expr → Bool) := data.all (e.getAppArgs[·]?.any test)
    e.getAppFn != left.getAppFn || if isGeneral then each fun e => e.isFVar || !e.hasFVar
      else compound.any (e.getAppArgs[·]?.any (·.isFVar)) && each (·.hasFVar)
  let right? ← findEqual? left operators inner fun right => do
    pure (!left.occurs right && isSimpler right) <&&> passesTests (← statement right)
  right?.mapM (statement ·)

/-- Which elements a list that the call returns has, in terms of its arguments. -/
private def membership? (general : Expr) : EvalM (Option Expr) := do
  let .app (.const ``List _) element ← typeOf general | return none
  withLocalDeclD (← variableName `x element) element fun x => do
    let member (list : Expr) : MetaM Expr := mkAppM ``Membership.mem #[list, x]
    let arguments := (← explicitData general).map (general.getArg! ·)
    let lists ← (← arguments.filterM fun e => return (← typeOf e) == (← typeOf general)).mapM (member ·)
    let elements ← (← arguments.filterM fun e => return (← typeOf e) == element).mapM (mkEq x ·)
    let sources := (distinct #[elements ++ lists, lists]).filterMap fun ways =>
      ways.back?.map (ways.pop.foldr mkOr ·)
    let left ← member general
    let statements ← (sources.map (mkIff left) ++ sources.reverse.map (implication #[left])).mapM (closeOver #[] ·)
    statements.findM? passesTests

/-- Tested equations for the calls in the target. `isNew` is asked about each left side. -/
def guessEquations (target : Expr) (isNew : Expr → MetaM Bool) : EvalM (Array Expr) := do
  let env ← getEnv
  let calls ← (subtermsOf target).filterM fun e =>
    pure (isRecursion env e.getAppFn.constName && !e.isAppOf ``ForIn.forIn) <&&> isData e
  let bodies ← (calls.filter (!·.isAppOf ``List.foldl)).filterMapM fun call => do
    (← bodyOf? call).mapM (unfoldPlain ·)
  let shared ← operatorsIn (#[target] ++ bodies)
  let isAboutElements := target.getUsedConstants.any
    #[``Membership.mem, ``List.Pairwise, ``List.Nodup, ``List.all, ``List.any, ``List.contains].contains
  let members ← (calls.filter fun call => isAboutElements && !call.isAppOf ``List.foldl).filterMapM fun call => do
    lambdaTelescope (← generalizedAt call (← explicitData call)) fun _ general => do
      let isFirst ← isTypeCorrect general <&&> do isNew (← closeOver #[] (mkNot (← mkEq general general)))
      if isFirst then membership? general else pure none
  let sides ← calls.flatMapM fun call => return (← leftSides call).map (call, ·)
  (members ++ ·) <$> sides.filterMapM fun (call, general) => lambdaTelescope general fun _ left => do
    unless (← hasSteps) && (← isTypeCorrect left) do return none
    unless ← isNew (← closeOver #[] (← mkEq left left)) do return none
    let isByDefinition := hasSmartUnfoldingDecl env left.getAppFn.constName && (← unfoldDefinition? left).isSome
    if isByDefinition then return none
    withSteps (if left == call then 150000 else 500000) (equationFor? call left shared)

end Proofgrove
