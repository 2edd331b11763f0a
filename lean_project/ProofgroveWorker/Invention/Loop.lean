import ProofgroveWorker.Invention.Statement

/-! A tail-recursive call, a fold or a `for` loop, seen as a state and a step from it to the next. -/

namespace Proofgrove
open Lean Meta

/-- Where a state variable gets its next value. -/
inductive Update where
  /-- From this one of the recursive call's changing arguments. -/
  | argument (index : Nat)
  | term (term : Expr)

structure Loop where
  /-- `calls` follows a function's own recursion. `list` and `range` take one element a step. -/
  kind : String
  state : Array Expr
  initial : Array Expr
  /-- The call on `state`. -/
  call : Expr
  positions : Array Nat
  updates : Array Update
  /-- The first state variables once an element is passed over without running the body. -/
  skipped : Array Expr := #[]
  /-- What holds of each state by construction. -/
  given : Array Expr := #[]
  /-- For a loop over a list, that list and the variable for the part that has been seen. -/
  seen? : Option (Expr × Expr) := none

private def listPosition? (call : Expr) (positions : Array Nat) : MetaM (Option Nat) := do
  let (env, name) := (← getEnv, call.getAppFn.constName)
  let candidates := if name == ``ForIn.forIn then positions.extract 0 1
    else if name == ``List.foldl then positions.extract 1 2
    else positions.filter ((Elab.Structural.eqnInfoExt.find? env name).map (·.recArgPos) == some ·)
  candidates.findM? fun position => return (← typeOf (call.getArg! position)).isAppOf ``List

/-- What a body returns in each of its branches. -/
partial def leavesOf (body : Expr) : MetaM (Array Expr) := do
  if body.isIte || body.isDIte then return ← (body.getAppArgs.extract 3 5).flatMapM (leavesOf ·.getLambdaBody)
  if body.isAppOfArity ``Bool.and 2 || body.isAppOfArity ``Bool.or 2 then return ← body.getAppArgs.flatMapM leavesOf
  let some matcher ← matchMatcherApp? body | return #[body]
  matcher.alts.flatMapM (leavesOf ·.getLambdaBody)

private def isTailRecursive (call : Expr) : MetaM Bool := do
  let some body ← if call.isAppOf ``ForIn.forIn then pure none else bodyOf? call | return true
  let function := call.getAppFn
  return (← leavesOf (← unfoldPlain body)).all fun leaf => !leaf.getAppArgs.any function.occurs

/-- Runs `action` with the loop's state variables in scope. -/
def withLoop (call : Expr) (action : Loop → EvalM (Array α)) : EvalM (Array α) := do
  let some positions ← changingPositions? call | return #[]
  unless ← isTailRecursive call do return #[]
  let list? ← listPosition? call positions
  if call.isAppOf ``ForIn.forIn && (list?.isNone || !(call.getArg! 0).isConstOf ``Id) then return #[]
  let others := positions.filter (list? != some ·)
  let (starts, updates) := (others.map (call.getArg! ·), others.map (Update.argument <| positions.idxOf ·))
  lambdaTelescope (← generalizedAt call others) fun state general => do
    let some position := list?
      | action { kind := "calls", state, initial := starts, call := general, positions, updates }
    let (whole, nat, one) := (call.getArg! position, mkConst ``Nat, mkNatLit 1)
    let on (list : Expr) := mkAppN general.getAppFn (general.getAppArgs.set! position list)
    if whole.isAppOfArity ``List.range' 3 && (whole.getArg! 2).nat? == some 1 then
      let (first, count) := (whole.getArg! 0, whole.getArg! 1)
      withLocalDeclD (← variableName `n nat) nat fun n => do withLocalDeclD (← variableName `i nat) nat fun i => do
        let skipped := #[mkNatSub n one, mkNatAdd i one]
        action { kind := "range", state := #[n, i] ++ state, initial := #[count, first] ++ starts, positions
                 call := on (mkApp3 whole.getAppFn i n one)
                 updates := skipped.map .term ++ updates, skipped
                 given := #[← mkEq (mkNatAdd i n) (if first.nat? == some 0 then count else mkNatAdd first count)] }
    else
      let type ← typeOf whole
      withLocalDeclD (← variableName `rest type) type fun rest => do
      withLocalDeclD (← variableName `seen type) type fun seen => do
        let append (a b : Expr) : MetaM Expr := mkAppM ``HAppend.hAppend #[a, b]
        let longer ← append seen (← mkAppM ``List.take #[one, rest])
        action { kind := "list", state := #[rest, seen] ++ state
                 initial := #[whole, ← mkListLit type.appArg! []] ++ starts
                 call := on rest, positions, updates := #[.argument (positions.idxOf position), .term longer] ++ updates
                 given := #[← mkEq (← append seen rest) whole], seen? := some (whole, seen)
                 skipped := #[← mkAppM ``List.tail #[rest], longer] }

/-- One round of the loop. For a `for` loop, it is a function of the element and the state. -/
def Loop.body (loop : Loop) : MetaM Expr := do
  if loop.call.isAppOf ``ForIn.forIn then return loop.call.appArg!
  unfoldPlain ((← bodyOf? loop.call).getD loop.call)

/--
A function from a state's environment to the next one's, or to nothing where the loop ends.
`variables` are those of the context, and then the state.
-/
def Loop.stepper (loop : Loop) (variables : Array Expr) : MetaM (List Value → EvalM (Option (List Value))) := do
  let (function, anyType) := (loop.call.getAppFn, mkConst ``Unit)
  -- A recursive call is replaced by `PSum.inl` of its changing arguments. Evaluation ignores types.
  let body := (← loop.body).replace fun e =>
    if e.getAppFn == function && e.getAppNumArgs == loop.call.getAppNumArgs then
      some <| mkApp3 (mkConst ``PSum.inl) anyType anyType <| loop.positions.foldr
        (mkApp3 (mkConst ``List.cons) anyType <| e.getArg! ·) (.app (mkConst ``List.nil) anyType)
    else none
  let body := body.abstract variables
  let arguments := loop.positions.map fun position => (loop.call.getArg! position).abstract variables
  let nextArguments (environment : List Value) : EvalM (Option (Array Value)) := do
    unless function.isConstOf ``ForIn.forIn do
      let .built ``PSum.inl _ #[list] ← evaluate environment body | return none
      return some (← elementsOf list)
    let .built _ _ #[head, tail] ← evaluate environment arguments[0]! | return none
    let outcome ← apply (← evaluate environment body) #[head, ← delay environment arguments[1]!]
    let .built ``ForInStep.yield _ #[next] := outcome | return none
    return some #[tail, next]
  return fun environment => do
    let some next ← nextArguments environment | return none
    let state ← loop.updates.mapM fun
      | .argument index => forceAll next[index]!
      | .term term => do forceAll (← evaluate environment (term.abstract variables))
    return some (state.toList.reverse ++ environment.drop state.size)

end Proofgrove
