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
  isGeneral : Bool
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

private def symbolOf (info : ConstantInfo) : MetaM (OwnSymbol × Array Name) := do
  let (env, name) := (← getEnv, info.name)
  let isProposition := info.type.getForallBody.isProp
  let mut (kind, parts, constructors) := ("other", #[info.type], (#[] : Array Name))
  match info with
  | .defnInfo { value, .. } =>
    unless env.isProjectionFn name || (← isProp info.type) do
      let written := recursiveBody? env name
      parts := #[written.getD value, info.type]
      unless Compat.isInstance env name || definesType info.type do
        let isAbbreviation ← isReducible name
        kind := if unfoldsForever env name then "looping"
          else if written.isSome then "recursive" else if isAbbreviation then "abbreviation" else "plain"
  | .inductInfo { ctors, .. } =>
    if isProposition && !isClass env name then
      (kind, constructors) := ("predicate", ctors.toArray)
      parts ← constructors.mapM fun name => return (← getConstInfo name).type
  | _ => pure ()
  let uses := (ownConstants env (mkAppN (.sort 0) parts)).erase name
  return ({ name := ← citableName name, fullName := toString name, kind, isProposition
            uses := uses.map toString, constructors := ← constructors.mapM citableName }, uses)

/-- The head of the type that a statement `… → motive x` is a principle for. -/
private def principleFor (statement : Expr) : MetaM String := do
  unless statement.getForallBody.getAppFn.isBVar do return ""
  forallTelescope statement fun _ conclusion => do
    let some subject := conclusion.getAppArgs.back?.filter (·.isFVar) | return ""
    return headOf (← inferType subject)

/-- The `f` of a statement `f x y = …` or `f x y ↔ …` that could serve as its definition. -/
private def restated (statement : Expr) : MetaM String :=
  forallTelescope statement fun binders claim => do
    let some (left, right) := claim.eq?.map (·.2) <|> claim.iff? | return ""
    let some name := left.getAppFn.constName? | return ""
    let variables := (left.getAppArgs.filter (·.hasFVar)).map (·.cleanupAnnotations.eta)
    let isDefinition := isUserDeclared (← getEnv) name && variables.all (·.isFVar) && variables.allDiff
      && !variables.isEmpty && !right.getUsedConstants.contains name
    let isConditional ← binders.anyM fun binder => pure (!variables.contains binder) <&&> isProof binder
    return if isDefinition && !isConditional then toString name else ""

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
    if isGenerated env info.name || env.isProjectionFn info.name then continue
    let isLocal := (env.getModuleIdxFor? info.name).isNone
    if isPrivateName info.name && !isLocal then continue
    unless isPrinciple || info.type.getUsedConstants.any reached.contains
      || isLocal && (ownConstants env info.type).isEmpty do continue
    let line ← if isLocal then (·.elim 0 (·.range.pos.line)) <$> findDeclarationRanges? info.name else pure 0
    found := found.push (line, found.size, info)
  let nearest := (found.qsort fun a b => a.1 > b.1 || a.1 == b.1 && a.2.1 > b.2.1).extract 0 mostLemmas
  let lemmas ← nearest.filterMapM fun (_, _, info) => do
    let principleFor ← principleFor info.type
    if principleFor.isEmpty && !(← isProp info.type) then return none
    return some { name := ← citableName info.name, symbols := (ownConstants env info.type).map toString
                  restates := ← restated info.type, isGeneral := info.type.isForall
                  principleFor, caseSplit := ← caseSplit? info.type
                  isUnproved := ← preceding.restsOn .unproved info.name (settle := false) }
  return { symbols, lemmas }

end Proofgrove
