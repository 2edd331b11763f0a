import ProofgroveWorker.Compat
import ProofgroveWorker.Ranking
import ProofgroveWorker.Shape

/-! The theorems that may help with a goal, and how each could be used on it. -/

namespace Proofgrove
open Lean Meta

structure PremiseRequest where
  /-- How many of the best ranked to give, whether they fit the goal or not. -/
  count : Nat
  /-- How far down the ranking to look for others that fit. -/
  depth : Nat
  /-- Names to examine whatever their rank. -/
  favoured : Array String
  statements : Bool
  deriving FromJson

structure Premise where
  name : String
  fullName : String
  /-- Empty for a theorem of this file. -/
  module : String
  statement : String
  /-- Absent for a favoured name that the ranking does not reach. -/
  rank : Option Nat
  isEquation : Bool
  /-- `apply`; `rw` or `←` where that side occurs; `simp` where its symbols all do. -/
  uses : Array String
  deriving ToJson

/-- The constant that a name stands for in this place. -/
def constantNamed (name : String) : MetaM (Option Name) := do
  let readings ← Compat.resolveName name.toName
  return (readings.find? (·.2.isEmpty)).map (·.1)

private def sidesOf? (conclusion : Expr) : Option (Expr × Expr) :=
  conclusion.eq?.map (·.2) <|> conclusion.iff?

/-- The symbols are compared first, as that rules most theorems out without any unification. -/
private def usesOf (target : Expr) (present : NameSet) (info : ConstantInfo) :
    MetaM (Array String) := do
  let env ← getEnv
  let isPresent (pattern : Expr) := pattern.getAppFn.isConst &&
    pattern.getUsedConstants.all fun symbol => present.contains symbol || !isTelling env symbol
  let fits (test : Expr → MetaM Bool) : MetaM Bool := withoutModifyingState do
    let statement ← inferType (← mkConstWithFreshMVarLevels info.name)
    let (_, _, conclusion) ← forallMetaTelescope statement
    tryCatchRuntimeEx (withReducibleAndInstances (test conclusion)) fun _ => pure false
  let occurs (side : Expr × Expr → Expr) := fits fun conclusion =>
    (sidesOf? conclusion).toList.anyM fun sides =>
      return (← kabstract target (side sides)).hasLooseBVars
  let conclusion := info.type.getForallBody
  let mut uses := #[]
  if conclusion.getAppFn.constName? == target.getAppFn.constName? then
    if ← fits (isDefEq · target) then uses := uses.push "apply"
  if let some (left, right) := sidesOf? conclusion then
    if isPresent left then uses := uses.push (if ← occurs (·.1) then "rw" else "simp")
    if ← pure (isPresent right) <&&> occurs (·.2) then uses := uses.push "←"
  return uses

private def isPureLogic (statement : Expr) : Bool :=
  statement.getUsedConstants.all [``Eq, ``Iff, ``And, ``Or, ``Not, ``Ne, ``Exists, ``True, ``False].contains

def PremiseIndex.retrieve (index : PremiseIndex) (ctx : HoleContext) (goal : MVarId)
    (request : PremiseRequest) : MetaM (Array Premise) := goal.withContext do
  let env ← getEnv
  let target := (← instantiateMVars (← goal.getType)).cleanupAnnotations.headBeta
  let present := target.getUsedConstants.foldl (·.insert ·) ({} : NameSet)
  let features ← featuresOfGoal goal (ctx.termContext.declName?.getD .anonymous)
  let ranked := index.rank ctx.preceding.env features (max request.depth (2 * request.count))
  let favoured ← request.favoured.filterMapM constantNamed
  let mut premises := #[]
  for name in ranked ++ favoured.filter (!ranked.contains ·) do
    let some info := env.find? name | continue
    if Linter.isDeprecated env name || isGenerated env name || name.getRoot == `Mathlib then continue
    -- Such a lemma fits any goal, and automation does all that it could.
    if isPureLogic info.type && !isPureLogic target && !favoured.contains name then continue
    let mut uses ← usesOf target present info
    -- A conclusion such as `a = b` fits by chance, so the lemma must be close to the goal too.
    let isBare := (sidesOf? info.type.getForallBody).any fun (left, right) => left.isBVar && right.isBVar
    if isBare && premises.size ≥ 6 && !favoured.contains name then uses := #[]
    unless premises.size < request.count || !uses.isEmpty || favoured.contains name do continue
    unless ← isProp info.type do continue
    let statement ← if request.statements then (·.pretty 1000) <$> ppExpr info.type else pure ""
    premises := premises.push {
      name := ← citableName name, fullName := toString (privateToUserName name), uses, statement
      module := (moduleOf? env name).elim "" toString
      rank := ranked.idxOf? name, isEquation := (sidesOf? info.type.getForallBody).isSome }
  return premises

/-- `theorem`, `definition`, `other`, or nothing for a name that means no constant here. -/
def kindOfName (name : String) : MetaM String := do
  let some constant ← constantNamed name | return ""
  let some info := (← getEnv).find? constant | return "theorem"
  if info.isCtor then return "other"
  return if ← isProp info.type then "theorem" else if info matches .defnInfo _ then "definition" else "other"

end Proofgrove
