import ProofgroveWorker.Induction
import ProofgroveWorker.Libraries
import ProofgroveWorker.State
import ProofgroveWorker.Terms

/-! The structure of a goal. `engine/lean/shape.py` declares and describes the same records. -/

namespace Proofgrove
open Lean Meta

structure Binder where
  name : String
  kind : String
  head : String
  isRecursive : Bool := false
  deriving ToJson

structure Constructor where
  name : String
  fields : Array Binder
  deriving ToJson

structure Hypothesis extends Binder where
  type : Nat
  value : Option Nat
  core : String
  inTarget : Bool
  constructors : Array Constructor
  isStructure : Bool
  deriving ToJson

structure Definition where
  name : String
  isRecursive : Bool
  loops : Bool
  isType : Bool
  isLocal : Bool
  inTarget : Bool
  deriving ToJson

structure Shape where
  target : Nat
  core : String
  carrier : String
  binders : Array Binder
  hypotheses : Array Hypothesis
  definitions : Array Definition
  symbols : Array String
  branches : Bool
  reserved : Array String
  deriving ToJson

def unfolded (type : Expr) : MetaM Expr := withCurrHeartbeats do
  withTheReader Core.Context ({ · with maxHeartbeats := 200000 }) do
    tryCatchRuntimeEx (whnfD type) fun _ => pure type

def binderOf (declaration : LocalDecl) : MetaM Binder := do
  let (env, name) := (← getEnv, declaration.userName)
  let head := headOf (← instantiateMVars declaration.type)
  let (isInstance, isProof) := ((← isClass? declaration.type).isSome, ← isProp declaration.type)
  let kind := if isInstance then "instance" else if isProof then "proof"
    else if declaration.isLet then "let" else if head == "Sort" then "type" else "variable"
  return { name := if name.hasMacroScopes then "" else quoted env name, kind, head }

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

/-- Whether `simp` would unfold it without end, as no pattern restricts its recursive equation. -/
def unfoldsForever (env : Environment) (name : Name) : Bool :=
  (Elab.WF.eqnInfoExt.find? env name).any fun info =>
    let rec isMatch : Expr → Bool
      | .lam _ _ body _ | .mdata _ body => isMatch body
      | body => (isMatcherAppCore? env body).any fun matcher =>
        (body.getAppArgs.extract matcher.getFirstDiscrPos matcher.getFirstAltPos).any (·.isBVar)
    !isMatch info.value

def definesType (type : Expr) : Bool := type.getForallBody.isSort && !type.getForallBody.isProp

/-- Plain definitions that a proof might unfold, leaving out instances, projections and matchers. -/
private def definitionsOf (target : Expr) (facts : Array Expr) : MetaM (Array Definition) := do
  let env ← getEnv
  let inTarget := target.getUsedConstants
  (mkAppN target facts).getUsedConstants.filterMapM fun name => do
    let some (.defnInfo info) := env.find? name | return none
    if (privateToUserName name).isInternalDetail || env.isProjectionFn name
        || (← isInstance name) || (← isMatcher name) then
      return none
    return some { name := ← citableName name, isRecursive := ← isRecursiveDefinition name
                  loops := unfoldsForever env name, isType := definesType info.type
                  isLocal := (env.getModuleIdxFor? name).isNone, inTarget := inTarget.contains name }

/-- Whether Lean made the constant beside one that was written. -/
def isGenerated (env : Environment) (name : Name) : Bool :=
  (privateToUserName name).isInternalDetail || isReservedName env name || isAuxRecursor env name
    || isNoConfusion env name || isMatcherCore env name
    || (env.find? name.getPrefix matches some (.ctorInfo _)) || name.components.any [`ctorElim, `brecOn, `below].contains

def ownConstants (env : Environment) (term : Expr) : Array Name :=
  term.getUsedConstants.filter fun name => isUserDeclared env name && !isGenerated env name

def isBranch (env : Environment) (e : Expr) : Bool :=
  e.isIte || e.isDIte || e.isAppOf ``cond || isMatcherAppCore env e

/-- Equal goals get equal tables, so a later request can name a term by its number. -/
def shapeOf (goal : MVarId) : MetaM (Shape × Terms) := goal.withContext <| StateRefT'.run (s := {}) do
  let target := (← instantiateMVars (← goal.getType)).cleanupAnnotations.headBeta
  let targetNumber ← Terms.add target
  let locals := shownIn (← getLCtx)
  let (inductiveNames, inductiveVariables) ← inductionHypotheses
  let env ← getEnv
  let hypotheses ← locals.mapM fun declaration => do
    let binder ← binderOf declaration
    let isProof := binder.kind == "proof"
    let isInductive := inductiveNames.contains declaration.userName
      || inductiveVariables.contains declaration.toExpr
    let mut core := ""
    if isProof || binder.kind == "variable" then core := headOf (← unfolded declaration.type)
    return { head := binder.head, name := ← nameInScope declaration, core
             kind := if isProof && isInductive then "induction hypothesis" else binder.kind
             type := ← Terms.add declaration.type, value := ← declaration.value?.mapM Terms.add
             inTarget := target.containsFVar declaration.fvarId
             isStructure := isStructure env (← whnfR declaration.type).getAppFn.constName
             constructors := ← constructorsOf declaration.type : Hypothesis }
  let facts ← (← locals.filterM (isProp ·.type)).mapM (instantiateMVars ·.type)
  let core ← unfolded target
  let subject := if core.isAppOf ``Exists then core else target
  let carrier ← subject.getAppArgs[0]?.mapM (whnfR ·)
  return {
    target := targetNumber, core := headOf core, hypotheses, carrier := carrier.elim "" headOf
    reserved := shortKeywords env ++ locals.map (toString ·.userName.eraseMacroScopes)
    binders := ← forallTelescope core fun binders _ => binders.mapM fun binder => do
      binderOf (← binder.fvarId!.getDecl)
    definitions := ← definitionsOf target facts
    symbols := (ownConstants env (mkAppN target (← locals.mapM (instantiateMVars ·.type)))).map toString
    branches := (target.find? (isBranch env)).isSome }

end Proofgrove
