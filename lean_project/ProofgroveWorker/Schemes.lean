import ProofgroveWorker.Patterns
import ProofgroveWorker.Premises

/-!
How a goal's functions recurse and its hypotheses were derived, and the cases of a principle.
`engine/lean/schemes.py` declares and describes the same records.
-/

namespace Proofgrove
open Lean Meta Elab

structure Field extends Binder where
  isExplicit : Bool
  deriving ToJson

structure Case where
  name : String
  fields : Array Field
  deriving ToJson

structure Call where
  function : String
  text : String
  kind : String
  isOwn : Bool
  inTarget : Bool
  decreasing : String
  varying : Array String
  changing : Array String
  variables : Array String
  isGeneral : Bool
  deriving ToJson, BEq

structure Index where
  text : String
  isVariable : Bool
  isConstructed : Bool
  variables : Array String
  deriving ToJson

structure Derivation where
  name : String
  isOwn : Bool
  isOrder : Bool
  parameters : Array String
  indices : Array Index
  cases : Array Case
  possible : Option (Array Case)
  deriving ToJson

structure Schemes where
  calls : Array Call
  derivations : Array Derivation
  patterns : Array (String × Pattern)
  specializations : Array String
  unifiable : Array String
  branching : Array String
  conditions : Array String
  deriving ToJson

private partial def fieldsOf (motive : Expr) (type : Expr) : MetaM (Array Field) :=
  let continued (body field : Expr) : MetaM (Array Field) := do
    let declaration ← field.fvarId!.getDecl
    let isRecursive := declaration.type.getForallBody.getAppFn == motive
    let first := { ← binderOf declaration with isRecursive, isExplicit := declaration.binderInfo.isExplicit }
    return #[first] ++ (← fieldsOf motive (body.instantiate1 field))
  match type with
  | .forallE name domain body info => withLocalDecl name info domain (continued body)
  | .letE name domain value body _ => withLetDecl name domain value (continued body)
  | _ => pure #[]

/-- The arms that `induction … using` expects, if the constant is an eliminator. -/
private def casesOf (eliminator : Name) : MetaM (Array Case) := do
  let some info ← observing? (getElimInfo eliminator) | return #[]
  let env ← getEnv
  forallTelescopeReducing info.elimType fun premises conclusion => do
    (premises.extract (info.motivePos + 1) premises.size).filterMapM fun premise => do
      let declaration ← premise.fvarId!.getDecl
      let isCase := declaration.binderInfo.isExplicit && !conclusion.getAppArgs.contains premise
      unless isCase do return none
      let name := if declaration.userName.hasMacroScopes then "_" else quoted env declaration.userName
      return some { name, fields := ← fieldsOf conclusion.getAppFn declaration.type }

/-- `use` is `using` for a principle, and `fun_induction` or `fun_cases` for a function. -/
def casesOfPrinciple (name use : String) : MetaM (Array Case) := do
  let some constant ← constantNamed name | return #[]
  if use == "using" then return ← casesOf constant
  let some principle ← getFunInduct? (unfolding := true) (cases := use == "fun_cases") constant
    | return #[]
  casesOf principle

private def variablesIn (terms : Array Expr) : MetaM (Array String) := do
  let names ← (terms.foldl collectFVars {}).fvarIds.filterMapM fun id => do
    let declaration ← id.getDecl
    if (← binderOf declaration).kind == "variable" then some <$> nameInScope declaration else pure none
  return names.filter (!·.isEmpty)

/-- `fun_induction` does not read `l.f` as a call of `f`. -/
private def textOfCall (function : Expr) (arguments : Array Expr) : TermElabM String := do
  -- A proof has no text that a person would write, so the tactic is left to find the call.
  if ← arguments.anyM fun a => pure (!a.isFVar && !a.hasLooseBVars) <&&> isProof a then
    return ← citableName function.constName!
  withOptions (·.setBool `pp.fieldNotation false) (textOf (mkAppN function arguments))

/-- The kind of recursion, whether each parameter changes in it, and the one that gets smaller. -/
private def recursionOf (env : Environment) (name : Name) : Option (String × Array Bool × Option Nat) :=
  let changes (group : Array Name) (fixed : FixedParamPerms) :=
    (fixed.perms.getD (group.idxOf name) #[]).map (·.isNone)
  if let some info := Structural.eqnInfoExt.find? env name then
    some ("structural", changes info.declNames info.fixedParamPerms, info.recArgPos)
  else if let some info := WF.eqnInfoExt.find? env name then
    some ("well-founded", changes info.declNames info.fixedParamPerms, none)
  else if let some (.inductInfo info) := env.find? name then
    if info.numIndices == 0 || !isUserDeclared env name then none
    else some ("predicate", .replicate info.numParams false ++ .replicate info.numIndices true, none)
  else none

/-- Arithmetic is left to the tactics that decide it. -/
private def arithmetic := [``Nat.add, ``Nat.sub, ``Nat.mul, ``Nat.div, ``Nat.mod, ``Nat.beq, ``Nat.ble]

private structure Visit where
  seen : Std.HashSet Expr := {}
  calls : Array Call := #[]

/--
Looks through notation, and through the user's plain definitions to a `depth` of 3. Only a call at
depth 0 stands in the goal as it is, and so has a text.
-/
private partial def visit (inTarget : Bool) (depth : Nat) (e : Expr) : StateRefT Visit TermElabM Unit := do
  if (← get).seen.contains e || (← get).seen.size > 3000 then return
  modify fun visit => { visit with seen := visit.seen.insert e }
  let below := visit inTarget depth
  match e with
  | .forallE _ domain body _ | .lam _ domain body _ => below domain; below body
  | .letE _ _ value body _ => below value; below (body.instantiate1 value)
  | .mdata _ inner | .proj _ _ inner => below inner
  | .app .. =>
    let (env, arguments) := (← getEnv, e.getAppArgs)
    arguments.forM below
    let .const name levels := e.getAppFn | below e.getAppFn
    let isOwn := isUserDeclared env name
    let record (kind : String) (changes : Array Bool) (smaller : Option Nat) : StateRefT Visit TermElabM Unit := do
      let changing := (arguments.zip changes).filterMap fun (a, changes) => if changes then some a else none
      let data ← changing.filterM fun a => pure a.hasLooseBVars <||> (!·) <$> isProof a
      let isWritten := depth == 0 && kind != "predicate" && arguments.size ≥ changes.size
      let call : Call := {
        function := ← citableName name, kind, isOwn, inTarget
        text := ← (if isWritten then textOfCall e.getAppFn (arguments.extract 0 changes.size) else pure "")
        decreasing := (← variablesIn ((smaller.bind (arguments[·]?)).filter (·.isFVar)).toArray).getD 0 ""
        varying := ← variablesIn (data.filter (·.isFVar)), changing := ← variablesIn data
        variables := ← variablesIn arguments
        isGeneral := data.all (·.isFVar) && data.allDiff }
      modify fun visit => { visit with calls := visit.calls.push call }
    if let some (kind, changes, smaller) := recursionOf env name then
      unless arithmetic.contains name do record kind changes smaller
    else if (← getProjectionFnInfo? name).any (·.fromClass) then
      unless e.hasLooseBVars do
        if let some inner ← unfoldProjInst? e then visit inTarget (max depth 1) inner.headBeta
    else if let some (.defnInfo info) := env.find? name then
      if isOwn && depth < 3 && !isMatcherCore env name && !env.isProjectionFn name then
        let body := (info.value.instantiateLevelParams info.levelParams levels).beta arguments
        if depth == 0 && !body.isLambda && (body.find? (isBranch env)).isSome then
          record "plain" (.replicate arguments.size false) none
        visit inTarget (depth + 1) body
  | _ => pure ()

/-- The cases that the indices leave. A field that they determine is of the kind `instance`. -/
private def possibleCases (goal : MVarId) (fact : FVarId) (cases : Array Case) : MetaM (Option (Array Case)) :=
  withoutModifyingState <| observing? do
    let env ← getEnv
    (← goal.cases fact).filterMapM fun subgoal => subgoal.mvarId.withContext do
      let constructor : Option Name := subgoal.ctorName
      let name := quoted env (constructor.getD .anonymous).componentsRev.head!
      let some case := cases.find? (·.name == name) | return none
      let context ← getLCtx
      let fields := ((case.fields.filter (!·.isRecursive)).zip subgoal.fields).map fun (field, value) =>
        let isNew := value.isFVar && (context.findFVar? value).all (·.userName.hasMacroScopes)
        if isNew then field else { field with kind := "instance" }
      return some { case with fields }

private def derivation? (goal : MVarId) (fact : LocalDecl) : TermElabM (Option Derivation) := do
  let (env, name) := (← getEnv, ← nameInScope fact)
  if name.isEmpty || !(← isProp fact.type) then return none
  let type ← unfolded (← instantiateMVars fact.type)
  let some (.inductInfo info) := type.getAppFn.constName?.bind (env.find? ·) | return none
  let isOwn := isUserDeclared env info.name
  if isStructure env info.name || !(isOwn || info.isRec) then return none
  let arguments := type.getAppArgs
  let indices ← (arguments.zipIdx.extract info.numParams arguments.size).mapM fun (index, place) => do
    let isRepeated := (arguments.extract 0 place).any (index.occurs ·)
    return { text := ← textOf index, isVariable := index.isFVar && !isRepeated
             isConstructed := (← isConstructorApp' index) || index.nat?.isSome
             variables := ← variablesIn #[index] : Index }
  let cases ← casesOf (mkRecName info.name)
  let possible ← if isOwn then possibleCases goal fact.fvarId (← casesOf (mkCasesOnName info.name)) else pure none
  return some { name, isOwn, isOrder := info.name == ``Nat.le, indices, possible
                parameters := ← variablesIn (arguments.extract 0 info.numParams)
                cases := if info.all.length == 1 then cases else #[] }

private def isUnifiable (claim : Expr) : MetaM Bool := do
  let some (_, left, right) := claim.eq? | return false
  pure (left != right) <&&> isConstructorApp left <&&> isConstructorApp right

/-- The fact, applied to the variables that its binders name and to proofs that are at hand. -/
private def specialization? (fact : LocalDecl) : MetaM (Option String) := withNewMCtxDepth do
  let mut (words, claim, isExplicit) := (#[← nameInScope fact], ← instantiateMVars fact.type, true)
  while claim.isForall do
    let domain := claim.bindingDomain!
    let found ← if ← isProp domain then withReducible (findLocalDeclWithType? domain)
      else pure (((← getLCtx).findFromUserName? claim.bindingName!).map (·.fvarId))
    let some argument := found | return none
    unless ← withReducible (isDefEq (← argument.getType) domain) do return none
    words := words.push (← nameInScope (← argument.getDecl))
    isExplicit := isExplicit && claim.bindingInfo!.isExplicit
    claim := claim.bindingBody!.instantiate1 (.fvar argument)
  if words.size == 1 || words.contains "" || (← patternOf? claim).isNone then return none
  return some ((if isExplicit then "" else "@") ++ " ".intercalate words.toList)

/-- The tests that decide which constructor of the user's predicate can prove a part of the target. -/
private partial def conditionsOf (claim : Expr) : MetaM (Array Expr) := do
  let (env, claim) := (← getEnv, claim.cleanupAnnotations)
  if let some (type, predicate) := claim.app2? ``Exists then
    return ← conditionsOf (predicate.beta #[← mkFreshExprMVar type])
  if claim.isAppOfArity ``And 2 || claim.isAppOfArity ``Or 2 then return ← claim.getAppArgs.flatMapM conditionsOf
  let some (.inductInfo info) := env.find? claim.getAppFn.constName | return #[]
  unless isUserDeclared env info.name && info.numCtors > 1 do return #[]
  info.ctors.toArray.flatMapM fun name => withoutModifyingState do
    let (fields, _, conclusion) ← forallMetaTelescope (← inferType (← mkConstWithFreshMVarLevels name))
    unless ← withReducible (isDefEq conclusion claim) do return #[]
    fields.filterMapM fun field => do
      let some (_, test, value) := (← instantiateMVars (← inferType field)).eq? | return none
      return if value.isConstOf ``Bool.true && test.hasFVar && !test.hasExprMVar then some test else none

def schemesOf (goal : MVarId) : TermElabM Schemes := goal.withContext do
  let facts ← (shownIn (← getLCtx)).filterM (isProp ·.type)
  let visitAll : StateRefT Visit TermElabM Unit := do
    visit true 0 (← instantiateMVars (← goal.getType))
    for fact in facts do visit false 0 (← instantiateMVars fact.type)
  let env ← getEnv
  let patterns ← facts.filterMapM fun fact => do
    let name ← nameInScope fact
    if name.isEmpty then return none
    return (← patternOf? (← instantiateMVars fact.type)).map (name, ·)
  let namesOf (test : Expr → MetaM Bool) : MetaM (Array String) := do
    let chosen ← facts.filterM fun fact => do test (← instantiateMVars fact.type).cleanupAnnotations
    return (← chosen.mapM (nameInScope ·)).filter (!·.isEmpty)
  return { calls := (← visitAll.run {}).2.calls, derivations := ← facts.filterMapM (derivation? goal)
           patterns, specializations := ← facts.filterMapM (specialization? ·)
           conditions := ← (← conditionsOf (← instantiateMVars (← goal.getType))).mapM textOf
           unifiable := ← namesOf isUnifiable
           branching := ← namesOf fun type => pure (type.find? fun e => isBranch env e && !e.hasLooseBVars).isSome }

end Proofgrove
