import ProofgroveWorker.Compat

/-!
Ranks theorems by the features that they share with a goal: the constants in a statement, and the
words in a name. A feature weighs more the fewer theorems have it, and a theorem loses for those
that the goal lacks.
-/

namespace Proofgrove
open Lean Meta

/-- The imported theorems. Those of the file itself change with each edit, and are read live. -/
structure PremiseIndex where
  names : Array Name := #[]
  mentions : Std.HashMap Name (Array Nat) := {}
  /-- The summed weight of each theorem's features. -/
  totals : FloatArray := .empty
  deriving Inhabited

/-- Instances and classes differ between a general lemma and its use, so they tell little. -/
def isTelling (env : Environment) (symbol : Name) : Bool :=
  !Compat.isInstance env symbol && !isClass env symbol

private def wordsOf (name : Name) : Array Name :=
  let last := if let .str _ last := name.eraseMacroScopes then last else ""
  (last.splitOn "_").toArray.map (.str `_word)

private def PremiseIndex.weight (index : PremiseIndex) (feature : Name) : Float :=
  let users := (index.mentions.getD feature #[]).size
  let share := if feature.getPrefix == `_word then 0.6 else 1
  share * Float.log ((index.names.size + 2).toFloat / (users + 1).toFloat)

/-- Under `module`, imported theorems appear as axioms. -/
private def isLemma (info : ConstantInfo) : Bool :=
  (info matches .thmInfo _ | .axiomInfo _) && !(privateToUserName info.name).isInternalDetail

private def featuresOf (info : ConstantInfo) : Array Name :=
  info.type.getUsedConstants ++ wordsOf info.name

def PremiseIndex.weighed (names : Array Name) (mentions : Std.HashMap Name (Array Nat)) :
    PremiseIndex := Id.run do
  let index : PremiseIndex := { names, mentions }
  let mut totals := FloatArray.mk (.replicate names.size 0)
  for (feature, users) in mentions do
    let weight := index.weight feature
    for user in users do
      totals := totals.set! user (totals[user]! + weight)
  return { index with totals }

def PremiseIndex.build (env : Environment) : PremiseIndex := Id.run do
  let mut names := #[]
  let mut mentions : Std.HashMap Name (Array Nat) := {}
  for (name, info) in env.constants.map₁ do
    if name.getRoot != `Lean && !isPrivateName name && isLemma info then
      for feature in featuresOf info do
        mentions := mentions.alter feature fun known => some ((known.getD #[]).push names.size)
      names := names.push name
  return .weighed names (mentions.filter fun key _ => isTelling env key)

/-- The features of a goal, each with the share of its weight that counts. -/
abbrev Features := Std.HashMap Name Float

/-- The target counts in full; hypotheses, and the name of the theorem being proved, count less. -/
def featuresOfGoal (goal : MVarId) (declaration : Name) : MetaM Features := goal.withContext do
  let mut features : Features := {}
  let add (features : Features) (share : Float) (names : Array Name) :=
    names.foldl (·.insert · share) features
  let symbols (type : Expr) : MetaM (Array Name) :=
    return (← instantiateMVars type).getUsedConstants.filter (isTelling (← getEnv))
  for hypothesis in ← getLCtx do
    unless hypothesis.isImplementationDetail do
      features := add features 0.6 (← symbols hypothesis.type)
  let target ← symbols (← goal.getType)
  return add (add (add features 0.7 (target.flatMap wordsOf)) 0.8 (wordsOf declaration)) 1 target

private def score (shared total : Float) : Float := shared - 0.35 * (total - shared)

/-- The best `count` theorems, best first. -/
def PremiseIndex.rank (index : PremiseIndex) (env : Environment) (features : Features)
    (count : Nat) : Array Name := Id.run do
  let mut shared := FloatArray.mk (.replicate index.names.size 0)
  for (feature, share) in features do
    let weight := share * index.weight feature
    for user in index.mentions.getD feature #[] do
      shared := shared.set! user (shared[user]! + weight)
  let best (ranked : Array (Float × Name)) :=
    (ranked.qsort fun a b => a.1 > b.1 || (a.1 == b.1 && a.2.quickLt b.2)).extract 0 count
  let mut ranked := #[]
  let mut floor := -4.0
  for user in [0:index.names.size] do
    let value := score shared[user]! index.totals[user]!
    if shared[user]! > 0 && value > floor then
      ranked := ranked.push (value, index.names[user]!)
      if ranked.size > 4 * count then
        ranked := best ranked
        floor := (ranked.back?.map (·.1)).getD floor
  for (name, info) in env.constants.map₂ do
    if isLemma info && !isReservedName env name then
      let own := (featuresOf info).filter (isTelling env)
      let common := (own.map fun feature => features.getD feature 0 * index.weight feature).sum
      -- A lemma that stands above the hole is likely to be there for it.
      if common > 0 then
        ranked := ranked.push (score common (own.map index.weight).sum + 0.2 * common, name)
  return (best ranked).map (·.2)

end Proofgrove
