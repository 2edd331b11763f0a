import ProofgroveWorker.State

/-! The structure of a goal, for a proposer that has no Lean of its own. -/

namespace Proofgrove
open Lean Meta

structure Binder where
  /-- Empty where the binder has no name that a proof could use. -/
  name : String
  /-- The head of the binder's type. -/
  head : String
  isProof : Bool
  isRecursive : Bool := false
  deriving ToJson

structure Constructor where
  name : String
  fields : Array Binder
  deriving ToJson

structure Hypothesis extends Binder where
  type : String
  /-- The head of a proposition once its definitions are unfolded. -/
  core : String
  isInstance : Bool
  hasValue : Bool
  inTarget : Bool
  /-- Of an inductive type that is no structure. -/
  constructors : Array Constructor
  isStructure : Bool
  deriving ToJson

structure Definition where
  name : String
  isRecursive : Bool
  /-- Declared in this file. -/
  isLocal : Bool
  inTarget : Bool
  deriving ToJson

structure Shape where
  head : String
  core : String
  /-- The head of the type that an equation, a relation or an `∃` is about. -/
  carrier : String
  binders : Array Binder
  hypotheses : Array Hypothesis
  definitions : Array Definition
  /-- Whether the target holds an `if` or a `match`. -/
  branches : Bool
  /-- The conditions of its `if`s. -/
  conditions : Array String
  /-- Short words that cannot name a variable here. -/
  keywords : Array String
  deriving ToJson

private def headOf (type : Expr) : String :=
  match type.cleanupAnnotations.headBeta.getAppFn with
  | .const name _ => toString name
  | .forallE .. => "∀"
  | .sort level => if level.isZero then "Prop" else "Sort"
  | _ => ""

private def unfolded (type : Expr) : MetaM Expr := withCurrHeartbeats do
  withTheReader Core.Context ({ · with maxHeartbeats := 200000 }) do
    tryCatchRuntimeEx (whnfD type) fun _ => pure type

private def binderOf (declaration : LocalDecl) (accessible := true) : MetaM Binder := do
  let (env, name) := (← getEnv, declaration.userName)
  return { name := if accessible && !name.hasMacroScopes then quoted env name else ""
           head := headOf (← instantiateMVars declaration.type), isProof := ← isProp declaration.type }

private def constructorsOf (type : Expr) : MetaM (Array Constructor) := do
  let .const typeName _ := (← whnfR type).getAppFn | return #[]
  let env ← getEnv
  let some (.inductInfo info) := env.find? typeName | return #[]
  if isStructure env typeName then return #[]
  info.ctors.toArray.mapM fun name => do
    forallTelescope (← getConstInfo name).type fun arguments _ => do
      let fields ← (arguments.extract info.numParams arguments.size).filterMapM fun field => do
        let declaration ← field.fvarId!.getDecl
        unless declaration.binderInfo.isExplicit do return none
        let isRecursive := declaration.type.getForallBody.isAppOf typeName
        return some { ← binderOf declaration with isRecursive }
      return { name := quoted env name.componentsRev.head!, fields }

/-- Plain definitions that a proof might unfold, leaving out instances, projections and matchers. -/
private def definitionsOf (target : Expr) (facts : Array Expr) : MetaM (Array Definition) := do
  let env ← getEnv
  let inTarget := target.getUsedConstants
  (mkAppN target facts).getUsedConstants.filterMapM fun name => do
    let some (.defnInfo _) := env.find? name | return none
    if (privateToUserName name).isInternalDetail || env.isProjectionFn name
        || (← isInstance name) || (← isMatcher name) then
      return none
    return some { name := ← citableName name, isRecursive := ← isRecursiveDefinition name
                  isLocal := (env.getModuleIdxFor? name).isNone, inTarget := inTarget.contains name }

private def conditionsOf (target : Expr) : Array Expr := runST fun σ => do
  let found ← ST.mkRef (σ := σ) #[]
  target.forEach (ω := σ) fun e => do
    if (e.isIte || e.isDIte) && !(e.getArg! 1).hasLooseBVars then found.modify (·.push (e.getArg! 1))
  found.get

def shapeOf (goal : MVarId) : MetaM Shape := goal.withContext do
  let target := (← instantiateMVars (← goal.getType)).cleanupAnnotations.headBeta
  let context ← getLCtx
  let locals := context.decls.toArray.filterMap (·.filter (!·.isImplementationDetail))
  let hypotheses ← locals.mapM fun declaration => do
    let visible := (context.findFromUserName? declaration.userName).any (·.index == declaration.index)
    let binder ← binderOf declaration visible
    let core ← if binder.isProof then headOf <$> unfolded declaration.type else pure ""
    return { toBinder := binder, core
             type := (← ppExpr declaration.type).pretty 1000
             isInstance := (← isClass? declaration.type).isSome, hasValue := declaration.isLet
             inTarget := target.containsFVar declaration.fvarId
             isStructure := isStructure (← getEnv) (← whnfR declaration.type).getAppFn.constName
             constructors := ← constructorsOf declaration.type : Hypothesis }
  let facts ← (← locals.filterM (isProp ·.type)).mapM (instantiateMVars ·.type)
  let env ← getEnv
  let isBranch (e : Expr) := e.isIte || e.isDIte || e.isAppOf ``cond || isMatcherAppCore env e
  let core ← unfolded target
  let subject := if core.isAppOf ``Exists then core else target
  return {
    head := headOf target, core := headOf core, hypotheses, keywords := shortKeywords env
    carrier := ← subject.getAppArgs[0]?.elim (pure "") (headOf <$> whnfR ·)
    binders := ← forallTelescope core fun binders _ => binders.mapM fun binder => do
      binderOf (← binder.fvarId!.getDecl)
    definitions := ← definitionsOf target facts
    branches := (target.find? isBranch).isSome
    conditions := ← (conditionsOf target).mapM fun e => return (← ppExpr e).pretty 1000 }

end Proofgrove
