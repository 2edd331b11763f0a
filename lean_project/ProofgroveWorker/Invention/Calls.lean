import ProofgroveWorker.Compat
import ProofgroveWorker.Libraries
import ProofgroveWorker.Testing.Meaning

/-! The calls of recursive functions in a goal, and how those functions recurse. -/

namespace Proofgrove
open Lean Meta

/-- Outermost first. Those that mention a variable bound inside `e` come only `withLoose`. -/
partial def subtermsOf (e : Expr) (withLoose := false) : Array Expr := (visit e |>.run ({}, #[])).2.2
where visit (e : Expr) : StateM (Std.HashSet Expr × Array Expr) Unit := do
  if (← get).1.contains e || (← get).2.size > 2000 then return
  modify fun (seen, found) =>
    (seen.insert e, if e.isMData || (e.hasLooseBVars && !withLoose) then found else found.push e)
  match e with
  | .app .. => (if e.getAppFn.isConst then pure () else visit e.getAppFn) *> e.getAppArgs.forM visit
  | .lam _ a b _ | .forallE _ a b _ | .letE _ _ a b _ => visit a *> visit b
  | .mdata _ inner | .proj _ _ inner => visit inner
  | _ => pure ()

def termSize (e : Expr) : Nat := (subtermsOf e (withLoose := true)).size

def distinct [BEq α] (items : Array α) : Array α :=
  items.foldl (fun found item => if found.contains item then found else found.push item) #[]

def replacing (e old new : Expr) : Expr := e.replace fun part => if part == old then some new else none

def typeOf (e : Expr) : MetaM Expr := return (← instantiateMVars (← inferType e)).cleanupAnnotations

/-- Data that can be sampled and compared: no type, function, proposition, proof or instance. -/
def isDataType (type : Expr) : MetaM Bool := do
  let type ← whnfR type
  pure (!type.isSort && !type.isForall) <&&> notM (isProp type) <&&> (return (← isClass? type).isNone)

def isData (e : Expr) : MetaM Bool := do isDataType (← inferType e)

def isOwnDefinition (env : Environment) (name : Name) : Bool :=
  isUserDeclared env name && (env.find? name matches some (.defnInfo _)) && !env.isProjectionFn name
    && !isMatcherCore env name && !isAuxRecursor env name && !Compat.isInstance env name

/-- A recursive function of the user's, or a loop of the library's that runs the user's code. -/
def isRecursion (env : Environment) (name : Name) : Bool :=
  name == ``List.foldl || name == ``ForIn.forIn || (isOwnDefinition env name && (recursiveBody? env name).isSome)

/-- What the call's definition says, with its arguments put in. -/
def bodyOf? (call : Expr) : MetaM (Option Expr) := do
  let .const name levels := call.getAppFn | return none
  let some (.defnInfo info) := (← getEnv).find? name | return none
  let body := (recursiveBody? (← getEnv) name).getD info.value
  return (body.instantiateLevelParams info.levelParams levels).beta call.getAppArgs

/-- Unfolds the user's plain definitions that `opens` accepts, and all `let`s. -/
def unfoldPlain (e : Expr) (opens : Name → Bool := fun _ => true) : MetaM Expr := do
  let env ← getEnv
  Core.transform e (pre := fun e => do
    match e with
    | .mdata _ inner => return .visit inner
    | .letE _ _ value body _ => return .visit (body.instantiate1 value)
    | _ =>
      if e.isHeadBetaTarget then return .visit e.headBeta
      let name := e.getAppFn.constName
      unless isOwnDefinition env name && (recursiveBody? env name).isNone && opens name do return .continue
      return (← bodyOf? e).elim .continue .visit)

def constantsInBody (env : Environment) (name : Name) : Array Name :=
  (recursiveBody? env name <|> (env.find? name).bind (·.value?)).elim #[] (·.getUsedConstants)

/-- The user's definitions that the terms use, directly or through each other. -/
def ownDefinitionsIn (env : Environment) (terms : Array Expr) : Array Name := Id.run do
  let mut found := distinct ((terms.flatMap (·.getUsedConstants)).filter (isOwnDefinition env))
  for position in [0:64] do
    let some name := found[position]? | break
    found := distinct (found ++ (constantsInBody env name).filter (isOwnDefinition env))
  return found

/-- Whether a definition uses a constant of that kind, directly or through the user's others. -/
def leadsTo (env : Environment) (isSought : Name → Bool) (name : Name) : Bool :=
  (ownDefinitionsIn env #[mkConst name]).any fun used => (constantsInBody env used).any isSought

/-- Shows the recursive calls that programs hide, and leaves predicates and other helpers folded. -/
def exposeCalls (e : Expr) : MetaM Expr := do
  let env ← getEnv
  unfoldPlain e fun name => (env.find? name).any (!·.type.getForallBody.isProp)
    && leadsTo env (fun used => isRecursion env used && used != ``ForIn.forIn) name

/-- The positions of the arguments that change in a recursive call. Nothing if some are missing. -/
def changingPositions? (call : Expr) : MetaM (Option (Array Nat)) := do
  let name := call.getAppFn.constName
  if name == ``ForIn.forIn then
    let count := call.getAppNumArgs
    return if count == (← getConstInfo name).type.getForallArity then some #[count - 3, count - 2] else none
  let some body := recursiveBody? (← getEnv) name | return none
  lambdaTelescope body fun parameters body => do
    if parameters.size != call.getAppNumArgs then return none
    let calls := (subtermsOf body (withLoose := true)).filter (·.isAppOf name)
    return (Array.range parameters.size).filter fun position =>
      calls.any (·.getAppArgs[position]? != parameters[position]?)

/-- A name that no variable in scope has: the wish, or else a letter that suits the type. -/
def variableName (wish : Name) (type : Expr) : MetaM Name := do
  let letters := match type.getAppFn.constName with
    | ``Nat | ``Int => #[`n, `m, `k, `j, `a, `b]
    | ``List => #[`xs, `ys, `zs, `l]
    | ``Array => #[`xs, `ys]
    | .str _ word => #[.mkSimple (toString word.front.toLower), `x, `y]
    | _ => #[`x, `y, `z]
  let wishes := if wish.hasMacroScopes || wish.isAnonymous then letters else #[wish, wish.appendAfter "'"] ++ letters
  let context ← getLCtx
  return (wishes.find? (!context.usesUserName ·)).getD (context.getUnusedName wishes[0]!)

/-- The call as a function of its arguments at `positions`. -/
partial def generalizedAt (call : Expr) (positions : Array Nat) : MetaM Expr :=
  go call.getAppFn #[] call.getAppArgs.toList
where go (function : Expr) (variables : Array Expr) : List Expr → MetaM Expr
  | [] => mkLambdaFVars variables function
  | argument :: later => do
    unless positions.contains function.getAppNumArgs do return ← go (.app function argument) variables later
    let .forallE name type .. ← whnf (← inferType function) | throwError "too many arguments"
    let isOwn := isUserDeclared (← getEnv) call.getAppFn.constName
    let type := type.cleanupAnnotations
    let isStart := name == `init || name == `b || (!argument.hasFVar && type == (← typeOf call))
    let wish := if isOwn && !name.hasMacroScopes then name else if isStart then `acc else .anonymous
    withLocalDeclD (← variableName wish type) type fun x => go (.app function x) (variables.push x) later

end Proofgrove
