import ProofgroveWorker.Negation
import ProofgroveWorker.Testing.Truth

/-! Test cases: values for a context's variables under which its hypotheses hold. -/

namespace Proofgrove
open Lean Meta

/-- How a variable gets its value. Each term's loose variables are the variables before it. -/
inductive Slot where
  | defined (term : Expr)
  | hypothesis (claim : Expr)
  | random (type : Expr)

/-- Variables in the order of their context, with one small type standing for all type variables. -/
structure Model where
  variables : Array Expr
  slots : Array Slot

structure TestCase where
  /-- The last variable's value comes first. -/
  environment : List Value
  /-- Of all the hypotheses together. -/
  truth : Truth := .yes
  deriving Inhabited

/-- Infinite and finite, and between them an instance of most classes of numbers and orders. -/
def smallTypes : Array Expr :=
  let fin (n : Nat) := mkApp (mkConst ``Fin) (mkNatLit n)
  #[mkConst ``Nat, mkConst ``Int, fin 2, fin 3, mkConst `Rat]

def isTypeVariable (type : Expr) : Bool := type.isSort && !type.isProp

/-- `e`, if some hypothesis says `x = e` and `e` mentions only `earlier` variables. -/
private def solved? (x : Expr) (earlier types : Array Expr) : Option Expr :=
  types.findSome? fun type => do
    let (_, left, right) ← type.cleanupAnnotations.eq?
    let other ← if left == x then some right else if right == x then some left else none
    Option.guard (!·.hasFVar) (other.abstract earlier)

/-- Nothing if the type lacks an instance that the context assumes. -/
def Model.of? (variables : Array Expr) (small : Expr) : MetaM (Option Model) := do
  let types ← variables.mapM fun x => do instantiateMVars (← inferType x)
  if types.any (·.hasExprMVar) || !(← getEnv).contains small.getAppFn.constName then return none
  let mut (replaced, replacements, slots) := (#[], #[], #[])
  for (x, type) in variables.zip types do
    let earlier := variables.extract 0 slots.size
    let concrete := inLowestUniverse (mkAppN type types) |>.getBoundedAppFn types.size
      |>.replaceFVars replaced replacements
    if let some value ← x.fvarId!.getValue? then
      slots := slots.push (.defined ((← instantiateMVars value).abstract earlier))
    else if isTypeVariable type || ((← isClass? type).isSome && !concrete.hasFVar) then
      let .some term ← if isTypeVariable type then pure (LOption.some small)
        else tryCatchRuntimeEx (trySynthInstance concrete) fun _ => pure .none
        | return none
      (replaced, replacements, slots) := (replaced.push x, replacements.push term, slots.push (.defined term))
    else if ← isProp type then slots := slots.push (.hypothesis (type.abstract earlier))
    else slots := slots.push ((solved? x earlier types).elim (.random (type.abstract earlier)) .defined)
  return some { variables, slots }

/-- The first `count` models that the context has. One without type variables has just one. -/
def Model.all (variables : Array Expr) (count : Nat) : MetaM (Array Model) := do
  let count := if ← variables.anyM (isTypeVariable <$> inferType ·) then count else 1
  smallTypes.foldlM (init := #[]) fun found small => do
    if found.size ≥ count then return found
    return found ++ (← Model.of? variables small).toArray

/-- `choose` gets a variable's place and type. Nothing if a hypothesis fails on its choices. -/
def Model.assign (model : Model) (choose : Nat → Value → EvalM Value) :
    EvalM (Option TestCase) := withSteps 40000 do
  let mut case : TestCase := { environment := [] }
  for (slot, place) in model.slots.zipIdx do
    let mut value := Value.proof
    match slot with
    | .defined term => value ← delay case.environment term
    | .hypothesis claim =>
      case := { case with truth := min case.truth (← truthOf (← delay case.environment claim)) }
      if case.truth.seemsFalse then return none
    | .random type =>
      let some drawn ← unlessStuck (choose place (← delay case.environment type)) | return none
      value := drawn
    case := { case with environment := value :: case.environment }
  return some case

/-- Draws cases, the smallest first, until `visit` has said `count` times that one counts. -/
def Model.forCases (model : Model) (count : Nat) (visit : TestCase → EvalM Bool) : EvalM Nat := do
  let count := if model.slots.any (· matches .random _) then count else 1
  let mut counted := 0
  for turn in [0:20 * count] do
    unless counted < count && (← hasSteps) do break
    let size := if turn < 20 then turn / 4 else 1 + turn % 5
    if let some case ← model.assign fun _ type => sample seemsTrue type size then
      if ← visit case then counted := counted + 1
  return counted

/-- Cases whose hypotheses seem to hold. -/
def Model.cases (model : Model) (count : Nat) : EvalM (Array TestCase) := do
  let found ← IO.mkRef #[]
  discard <| model.forCases count fun case => do
    if case.truth.seemsTrue then found.modify (·.push case)
    return case.truth.seemsTrue
  found.get

/-- The term's loose variables stand for the environment. -/
def truthIn (environment : List Value) (claim : Expr) : EvalM Truth :=
  withSteps 40000 do truthOf (← delay environment claim)

def valueIn (environment : List Value) (term : Expr) : EvalM (Option Value) :=
  attempt do forceAll (← evaluate environment term)

/-- The numbers and characters that the terms mention, and the file's definitions behind them. -/
def literalsIn (terms : Array Expr) : MetaM (Array Nat) := do
  let env ← getEnv
  let mut (pending, seen, found) := (terms, ({} : NameSet), #[])
  while let some term := pending.back? do
    pending := pending.pop
    let collected ← IO.mkRef found
    term.forEach fun e => do
      if let .lit (.natVal n) := e then
        collected.modify fun found => if n > 3 && !found.contains n then found.push n else found
    found ← collected.get
    for name in term.getUsedConstants do
      if (env.getModuleIdxFor? name).isSome || seen.contains name then continue
      if let some (.defnInfo info) := env.find? name then
        seen := seen.insert name
        unless name.isInternalDetail && !isPrivateName name do
          pending := pending.push ((recursiveBody? env name).getD info.value)
  return found

end Proofgrove
