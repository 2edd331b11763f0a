import ProofgroveWorker.Invention.Equations
import ProofgroveWorker.Invention.Generalization
import ProofgroveWorker.Invention.Invariants
import ProofgroveWorker.Terms

/-! Tested statements that may help with a goal. `engine/lean/testing.py` describes the same records. -/

namespace Proofgrove
open Lean Meta Elab

structure Conjecture where
  kind : String
  binders : Array (String × String) := #[]
  claim : String := ""
  key : String
  words : Array String
  call : String := ""
  initial : Array String := #[]
  premises : Nat := 0
  deriving ToJson

structure Conjectures where
  found : Array Conjecture := #[]
  considered : Array String := #[]
  wrappers : Array String := #[]
  deriving ToJson

/-- Lean would print a bound variable that hides another as `i_1`. -/
private partial def withDistinctBinders (e : Expr) : MetaM Expr :=
  Meta.transform e (skipConstInApp := true) (pre := fun e => do
    unless (e.isForall || e.isLambda) && e.bindingBody!.hasLooseBVar 0 do return .continue
    unless (← getLCtx).usesUserName e.bindingName! do return .continue
    let name ← variableName .anonymous e.bindingDomain!
    let binder := if e.isForall then Expr.forallE else Expr.lam
    return .continue (some (binder name e.bindingDomain! e.bindingBody! e.binderInfo)))

/-- Text that reads back as the term. Nothing if only a print that nobody would keep does. -/
private def spelled (e : Expr) : OptionT TermElabM Spelling := OptionT.mk do
  -- In `(forIn …).run`, Lean cannot tell the monad.
  let hasLoop := e.getUsedConstants.contains ``ForIn.forIn
  #[false, true].findSomeM? fun withTypes =>
    withOptions (·.setBool `pp.fieldNotation (!hasLoop) |>.setBool `pp.piBinderTypes withTypes) do
      let spelling? ← Terms.spell { sources := #[(e, ← getLCtx, ← getLocalInstances)] } 0
      return spelling?.filter fun spelling => spelling.bare.length < 700 && (spelling.bare.splitOn "@").length < 3

/-- Prints the first `count` binders, or those before the first premise, under names that hide nothing. -/
private partial def stated (conjecture : Conjecture) (statement : Expr) (count : Option Nat := none)
    (call? : Option Expr := none) : OptionT TermElabM Conjecture := do
  if let .forallE wish type body _ := statement then
    if ← count.elim (pure body.hasLooseBVars) fun count => pure (conjecture.binders.size < count) then
      let name ← variableName (if (← getLCtx).usesUserName wish then .anonymous else wish) type
      let binders := conjecture.binders.push (quoted (← getEnv) name, (← spelled type).bare)
      return ← withLocalDeclD name type fun x =>
        stated { conjecture with binders } (body.instantiate1 x) count (call?.map (·.beta #[x]))
  let call ← call?.mapM spelled
  return { conjecture with claim := (← spelled (← withDistinctBinders statement)).bare, call := call.elim "" (·.bare) }

/-- The same for statements that differ in the names of their variables, or of the context's types. -/
private def keyOf (statement : Expr) : MetaM String :=
  return toString (statement.abstract (← variablesNeeded #[statement])).hash

/-- The functions on the left of an equation, or in any other conclusion, outermost first. -/
private def wordsOf (statement : Expr) : MetaM (Array String) := do
  let (env, claim) := (← getEnv, statement.getForallBody)
  let heads := (subtermsOf (claim.eq?.elim claim (·.2.1)) (withLoose := true)).filterMap fun e =>
    e.getAppFn.constName?.filter fun name =>
      e.isApp && !Compat.isInstance env name && !(env.find? name).any (isTypeVariable ·.type.getForallBody)
  return distinct (heads.map fun name => toString name.componentsRev.head!)

/-- A cut array reads better as a list, and automation does better with it too. -/
private def asLists (claim : Expr) : MetaM Expr := do
  unless claim.getUsedConstants.contains ``List.toArray do return claim
  let names := #[`List.mem_toArray, `List.size_toArray, `List.foldl_toArray', `List.toList_toArray, `List.all_toArray',
    `List.any_toArray', `List.count_toArray, `List.countP_toArray, `List.contains_toArray, `List.sum_toArray]
  let theorems ← (names.filter (← getEnv).contains).foldlM (·.addConst ·) ({} : SimpTheorems)
  return (← simp claim (← Simp.mkContext {} #[theorems] (← getSimpCongrTheorems))).1.expr

/-- `do` blocks and `simp` give a loop's variables names that nobody would choose. -/
private def withPlainNames (e : Expr) : Expr := e.replace fun part => do
  let (position, first, second) ← if part.isAppOfArity ``List.foldl 5 then some (2, `s, `x)
    else if part.isAppOf ``ForIn.forIn then some (part.getAppNumArgs - 1, `x, `s) else none
  let .lam _ a (.lam _ b body _) _ := part.getArg! position | none
  mkAppN part.getAppFn (part.getAppArgs.set! position (.lam first a (.lam second b body .default) .default))

private def loopConjectures (target call : Expr) (model : Model) (literals : Array Nat) :
    TermElabM (Array Conjecture) := do
  let goal ← withLocalDeclD `result (← typeOf call) fun result =>
    mkLambdaFVars #[result] (replacing target call result)
  unless ← isTypeCorrect goal do return #[]
  let found ← EvalM.run (steps := 6000000) (literals := literals) <| withLoop call fun loop => do
    let sets ← lambdaTelescope goal fun results body => findInvariants loop model body results[0]!
    sets.mapM fun invariants => do
      let premises ← invariants.mapM (asLists ·)
      let statement ← mkForallFVars loop.state (implication premises (goal.beta #[loop.call]))
      return (loop, invariants.size, withPlainNames statement, ← mkLambdaFVars loop.state loop.call)
  found.filterMapM fun (loop, premises, statement, general) => OptionT.run do
    let initial ← loop.initial.mapM fun e => do
      if ← isProof e then pure "?_" else if e.isAppOf ``List.nil then pure "[]" else return (← spelled e).argument
    let words := #[toString call.getAppFn.constName.componentsRev.head!]
    stated { kind := loop.kind, key := ← keyOf statement, words, initial, premises } statement loop.state.size
      (if loop.kind == "calls" then some general else none)

/-- Loops that only `simp` can turn into loops over a list. -/
private def isHiddenLoop (name : Name) : Bool := name == ``ForIn.forIn || name == ``Array.foldl

/-- `known` holds the keys of statements, of left sides and of loops that need no second look. -/
def conjecturesFor (goal : MVarId) (wanted : String) (known : Array String) :
    TermElabM Conjectures := goal.withContext do
  let (env, whole) := (← getEnv, ← instantiateMVars (← goal.getType))
  if whole.hasExprMVar then return {}
  let variables ← localVariables
  let facts ← (← variables.filterM (isProof ·)).mapM (typeOf ·)
  let literals ← literalsIn (facts.push whole)
  let considered ← IO.mkRef #[]
  let isNew (key : String) : MetaM Bool :=
    considered.modifyGet fun keys => (!known.contains key && !keys.contains key, keys.push key)
  let found ← if wanted == "invariants" then do
      let some model := (← Model.all variables 1)[0]? | pure #[]
      let target ← exposeCalls whole
      let calls ← (subtermsOf target).filterM fun e => pure (isRecursion env e.getAppFn.constName) <&&> isData e
      (calls.extract 0 3).flatMapM fun call => do
        if known.contains (toString call.getAppFn.constName.componentsRev.head!) then pure #[]
        else loopConjectures target call model literals
    else do
      let statements ← forallTelescope (← unfoldPlain whole) fun binders target => do
        let facts ← (facts ++ (← (← binders.filterM (isProof ·)).mapM (typeOf ·))).mapM (unfoldPlain ·)
        -- The goal itself is no lemma.
        for same in #[target] ++ (target.eq?.map fun (type, a, b) => mkApp3 target.getAppFn type b a).toArray do
          discard <| isNew (← keyOf (← closeOver #[] same))
        let statements ← EvalM.run (steps := 2000000) (literals := literals) <|
          if wanted == "equations" then guessEquations target (keyOf · >>= isNew) else generalizations target facts
        statements.filterM fun statement => do isNew (← keyOf statement)
      statements.filterMapM fun statement => do
        (stated { kind := wanted, key := ← keyOf statement, words := ← wordsOf statement } statement).run
  let wrappers := (ownDefinitionsIn env #[whole]).filter fun name =>
    (recursiveBody? env name).isNone && leadsTo env isHiddenLoop name
  return { found, considered := ← considered.get, wrappers := ← wrappers.mapM (citableName ·) }

end Proofgrove
