import ProofgroveWorker.Invention.Statement

/-!
Finds a small term that equals a given one. Terms are built bottom up, and of those that agree on a
few test cases only the first is built upon.
-/

namespace Proofgrove
open Lean Meta

/-- The application as a function of its explicit data. Nothing if the rest mentions a bound variable. -/
private partial def asFunction? (function : Expr) (variables : Array Expr) : List Expr → MetaM (Option Expr)
  | [] => do if ← isData function then some <$> mkLambdaFVars variables function else pure none
  | argument :: later => do
    let .forallE name type body info ← whnf (← inferType function) | return none
    if ← pure (info.isExplicit && !body.hasLooseBVars) <&&> isDataType type then
      withLocalDeclD name type.cleanupAnnotations fun x => asFunction? (.app function x) (variables.push x) later
    else if argument.hasLooseBVars || (← isProp type) then return none
    else asFunction? (.app function argument) variables later

/-- The functions and constants that the terms apply. -/
def operatorsIn (terms : Array Expr) : MetaM (Array Expr) := do
  let env ← getEnv
  distinct <$> (terms.flatMap (subtermsOf · (withLoose := true))).filterMapM fun e => do
    let .const name _ := e.getAppFn | return none
    if name == ``ite || name == ``cond || name == ``Unit.unit || isMatcherCore env name then return none
    if e.nat?.isSome then return if e.hasLooseBVars then none else some e
    asFunction? e.getAppFn #[] e.getAppArgs.toList

/-- What any program over the type might be explained by. -/
def standardOperators (type : Expr) : MetaM (Array Expr) :=
  withLocalDeclD `a type fun a => withLocalDeclD `b type fun b => do
    let (unary, binary) := match type.getAppFn.constName with
      | ``Nat | ``Int => (#[], #[``HAdd.hAdd, ``HMul.hMul, ``Max.max, ``Min.min])
      | ``List => (#[``List.reverse, ``List.length], #[``HAppend.hAppend])
      | ``Array | ``String => (#[], #[``HAppend.hAppend])
      | ``Bool => (#[``Bool.not], #[``Bool.and, ``Bool.or])
      | _ => (#[], #[])
    let mut found ← (unary.map (·, #[a]) ++ binary.map (·, #[a, b])).mapM fun (name, arguments) => do
      mkLambdaFVars arguments (← mkAppM name arguments)
    if type.isConstOf ``Nat || type.isConstOf ``Int then found := found.push (← mkNumeral type 1)
    if let .app (.const ``List _) element := type then
      let cons ← withLocalDeclD `x element fun x => do mkLambdaFVars #[x, a] (← mkAppM ``List.cons #[x, a])
      found := found ++ #[← mkListLit element [], cons]
    return found

private structure Operator where
  function : Expr
  parameters : List Expr
  result : Expr
  /-- The function in each case. -/
  values : Array Value

private structure Built where
  term : Expr
  type : Expr
  values : Array Value

/-- The ways to choose an argument of each type, with sizes that add up to `size`. -/
private def choices (levels : Array (Array Built)) : List Expr → Nat → Array (List Built)
  | [], size => if size == 0 then #[[]] else #[]
  | type :: types, size => (Array.range size).flatMap fun own =>
    let firsts := (levels.getD own #[]).filter (·.type == type)
    let rests := if firsts.isEmpty then #[] else choices levels types (size - own - 1)
    firsts.flatMap fun first => rests.map (first :: ·)

private def maxSize := 7
private def perLevel := 120

/-- A few cases with the term's value in each. Those with different values tell the most terms apart. -/
private def tellingCases (model : Model) (term : Expr) : EvalM (Array (TestCase × Value)) := do
  let mut (varied, repeated) := (#[], #[])
  for case in (← model.cases 40).reverse do
    let some value ← valueIn case.environment (term.abstract model.variables) | continue
    if varied.any (·.2 == value) then repeated := repeated.push (case, value)
    else if value == value then varied := varied.push (case, value)
    if varied.size == 6 then return varied
  return (varied ++ repeated).extract 0 10

/--
The smallest term over `operators` that agrees with `left` on the test cases, and that `accepts`.
A term that equals one of `avoided` is not built upon.
-/
def findEqual? (left : Expr) (operators avoided : Array Expr) (accepts : Expr → EvalM Bool) :
    EvalM (Option Expr) := do
  let some model ← modelFor? (#[left] ++ operators) | return none
  let (cases, wanted) := (← tellingCases model left).unzip
  if cases.size < 4 then return none
  let wantedType ← typeOf left
  let operators ← operators.mapM fun function => do
    let (parameters, result) ← lambdaTelescope function fun parameters body =>
      return (← parameters.toList.mapM (typeOf ·), ← typeOf body)
    let values ← cases.mapM (delay ·.environment (function.abstract model.variables))
    return { function, parameters, result, values : Operator }
  let mut seen : Std.HashSet (Expr × Array Value) := {}
  for term in avoided do
    seen := seen.insert (← typeOf term, ← cases.filterMapM (valueIn ·.environment (term.abstract model.variables)))
  let mut levels : Array (Array Built) := #[]
  for size in [0:maxSize] do
    let mut level := #[]
    for operator in operators do
      let (isWanted, start) := (operator.result == wantedType, level.size)
      for arguments in choices levels operator.parameters size do
        let isKept := size + 1 < maxSize && (level.size < perLevel || level.size < start + 8)
        unless (isKept || isWanted) && (← hasSteps) do break
        let some values ← withSteps 8000 <| unlessStuck <| (Array.range cases.size).mapM fun case => do
            let value ← forceAll (← apply operator.values[case]! (arguments.toArray.map (·.values[case]!)))
            if isKept || value == wanted[case]! then pure value else stuck
          | continue
        let term := operator.function.beta (arguments.toArray.map (·.term))
        if ← pure (isWanted && values == wanted) <&&> accepts term then return term
        if isKept && !seen.contains (operator.result, values) then
          seen := seen.insert (operator.result, values)
          level := level.push { term, type := operator.result, values }
    levels := levels.push level
  return none

end Proofgrove
