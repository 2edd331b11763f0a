import ProofgroveWorker.Compat
import ProofgroveWorker.Patterns
import ProofgroveWorker.Shape
import ProofgroveWorker.Testing.Meaning

/-!
What the user has declared about the things that a goal speaks of. `engine/lean/theory.py` declares
and describes the same records.
-/

namespace Proofgrove
open Lean Meta Elab

structure OwnSymbol where
  name : String
  fullName : String
  kind : String
  uses : Array String
  constructors : Array String
  wrappers : Array String
  position : Nat
  isProposition : Bool
  deriving ToJson

structure CaseSplit where
  pattern : Pattern
  subjects : Array String
  deriving ToJson

structure OwnLemma where
  name : String
  symbols : Array String
  restates : String
  conclusion : String
  premises : Array String
  isCase : Bool
  isGeneral : Bool
  isForward : Bool
  isUnproved : Bool
  principleFor : String
  caseSplit : Option CaseSplit
  deriving ToJson

structure Theory where
  symbols : Array OwnSymbol
  lemmas : Array OwnLemma
  deriving ToJson

private def mostSymbols := 150
private def mostLemmas := 300

/-- It grows with the order in which the user's constants were declared. -/
private def positionOf (name : Name) : MetaM Nat := do
  let env ← getEnv
  let module := (env.getModuleIdxFor? name).elim env.header.modules.size (·.toNat)
  return module * 1000000 + (← findDeclarationRanges? name).elim 0 (·.range.pos.line)

private def symbolOf (info : ConstantInfo) : MetaM (OwnSymbol × Array Name) := do
  let (env, name) := (← getEnv, info.name)
  let isProposition := info.type.getForallBody.isProp
  let mut (kind, parts, constructors) := ("other", #[info.type], (#[] : Array Name))
  match info with
  | .defnInfo { value, .. } =>
    if (env.getProjectionFnInfo? name).any (·.fromClass) then kind := "method"
    unless env.isProjectionFn name || (← isProp info.type) do
      let written := recursiveBody? env name
      parts := #[written.getD value, info.type]
      if Compat.isInstance env name then kind := "instance"
      else if definesType info.type then kind := "type"
      else if (WF.eqnInfoExt.find? env name).isSome || !(← isIrreducible name) then
        let isAbbreviation ← isReducible name
        kind := if unfoldsForever env name then "looping"
          else if written.isSome then "recursive" else if isAbbreviation then "abbreviation" else "plain"
  | .inductInfo { ctors, .. } =>
    if isProposition && !isClass env name then
      (kind, constructors) := ("predicate", ctors.toArray)
      parts ← constructors.mapM fun name => return (← getConstInfo name).type
  | _ => pure ()
  let uses := (ownConstants env (mkAppN (.sort 0) parts)).erase name
  let wrappers := (mkAppN (.sort 0) parts).getUsedConstants.filter fun used =>
    (toString used).endsWith "!" && !isUserDeclared env used && !env.isProjectionFn used
  return ({ name := ← citableName name, fullName := toString name, kind, isProposition
            wrappers := wrappers.map toString, position := ← positionOf name
            uses := uses.map toString, constructors := ← constructors.mapM citableName }, uses)

/-- The head of the type that a statement `… → motive x` is a principle for. -/
private def principleFor (statement : Expr) : MetaM String := do
  unless statement.getForallBody.getAppFn.isBVar do return ""
  forallTelescope statement fun _ conclusion => do
    let some subject := conclusion.getAppArgs.back?.filter (·.isFVar) | return ""
    return headOf (← inferType subject)

/--
The symbol that an equation explains: the latest on its left side, if all on the right are earlier,
or if it recurses on a constructor. So rewriting with any number of such equations comes to an end.
-/
private def restated (statement : Expr) : MetaM String :=
  forallTelescope statement fun binders claim => do
    let env ← getEnv
    let some (left, right) := claim.eq?.map (·.2) <|> claim.iff? | return ""
    let isFixed (binder : Expr) : MetaM Bool := pure (binder.occurs left) <||> isProof binder
      <||> return (← binder.fvarId!.getBinderInfo).isInstImplicit
    unless left.isApp && left.hasFVar && (← binders.allM isFixed) do return ""
    let operations := (ownConstants env left).filter fun name =>
      (env.find? name).any fun info => !info.isCtor && !definesType info.type
    let placed ← operations.mapM fun name => return (← positionOf name, name)
    let some (latest, name) := placed.getMax? (·.1 < ·.1) | return ""
    let recurses ← left.getAppArgs.anyM fun argument =>
      pure (argument.hasFVar && !argument.occurs right) <&&> isConstructorApp argument
    let isLatest ← (ownConstants env right).allM fun other =>
      return (← positionOf other) < latest || (recurses && other == name)
    return if isLatest then toString name else ""

private def isCaseOfFunction (statement : Expr) : MetaM Bool :=
  forallTelescope statement fun _ claim => do
    let some (_, left, _) := claim.eq? | return false
    let (env, name) := (← getEnv, left.getAppFn.constName)
    pure (recursiveBody? env name).isSome <&&> notM (isIrreducible name)
      <&&> left.getAppArgs.anyM (isConstructorApp ·)

private def premisesOf (statement : Expr) : MetaM (Array String) :=
  forallTelescope statement fun binders _ => do (← binders.filterM (isProof ·)).mapM (headOf <$> inferType ·)

/-- Whether the premises mention all the variables, so that facts can set the lemma off. -/
private def isForward (statement : Expr) : MetaM Bool :=
  forallTelescope statement fun binders claim => do
    let premises ← (← binders.filterM (isProof ·)).mapM (inferType ·)
    let types ← binders.mapM (inferType ·)
    return premises.any (!·.isForall) && binders.all fun binder => types.any binder.occurs || !binder.occurs claim

/-- For a statement that says, of any one or two values, which forms they can have. -/
private def caseSplit? (statement : Expr) : MetaM (Option CaseSplit) := do
  unless statement.getForallBody.isAppOf ``Or || statement.getForallBody.isAppOf ``Exists do
    return none
  forallTelescope statement fun binders claim => do
    let subjects ← binders.filterM fun binder => return (← binder.fvarId!.getBinderInfo).isExplicit
    if subjects.isEmpty || subjects.size > 2 || (← subjects.anyM isProof) then return none
    let some pattern ← patternOf? claim | return none
    return some { pattern, subjects := ← subjects.mapM (headOf <$> inferType ·) }

/-- The lemmas come nearest first: those of the file from the hole upwards, then imported ones. -/
def theoryOf (preceding : Preceding) (goal : MVarId) : MetaM Theory := goal.withContext do
  let env ← getEnv
  let mut names := ownConstants env (← termsOfGoal goal)
  let mut symbols := #[]
  while symbols.size < min names.size mostSymbols do
    let (symbol, uses) ← symbolOf (← getConstInfo names[symbols.size]!)
    symbols := symbols.push symbol
    names := names ++ uses.filter (!names.contains ·)
  let reached := names.foldl (·.insert ·) ({} : NameSet)
  let mut found := #[]
  for info in userConstants preceding.env do
    let isPrinciple := info.type.getForallBody.getAppFn.isBVar
    unless info matches .thmInfo _ | .axiomInfo _ || isPrinciple && info matches .defnInfo _ do continue
    let isLocal := (env.getModuleIdxFor? info.name).isNone
    if isPrivateName info.name && !isLocal then continue
    unless isPrinciple || info.type.getUsedConstants.any reached.contains
      || isLocal && (ownConstants env info.type).isEmpty do continue
    if env.isProjectionFn info.name || isGenerated env info.name then continue
    found := found.push (← positionOf info.name, found.size, info)
  let nearest := (found.qsort fun a b => a.1 > b.1 || a.1 == b.1 && a.2.1 > b.2.1).extract 0 mostLemmas
  -- Of theorems with one statement, the first is the one that is meant to be used.
  let first := nearest.foldl (fun first (_, _, info) => first.insert info.type info.name) ({} : Std.HashMap Expr Name)
  let lemmas ← nearest.filterMapM fun (_, _, info) => do
    if first[info.type]? != some info.name then return none
    let principleFor ← principleFor info.type
    if principleFor.isEmpty && !(← isProp info.type) then return none
    let isCase ← isCaseOfFunction info.type
    return some { name := ← citableName info.name, symbols := (ownConstants env info.type).map toString
                  conclusion := headOf info.type.getForallBody, premises := ← premisesOf info.type
                  restates := ← (if isCase then pure "" else restated info.type)
                  isCase, isGeneral := info.type.isForall
                  isForward := ← isForward info.type, principleFor, caseSplit := ← caseSplit? info.type
                  isUnproved := ← preceding.restsOn .unproved info.name (settle := false) }
  return { symbols, lemmas }

end Proofgrove
