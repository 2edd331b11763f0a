import ProofgroveWorker.State

/-! What a proof term rests on, and whether the kernel accepts it. -/

namespace Proofgrove
open Lean Meta

/-- Axioms that stand for an unchecked claim, so that citing one is no proof of anything. -/
private def bypassAxioms : List Name := [`Lean.ofReduceBool, `Lean.ofReduceNat, `Lean.trustCompiler]

structure Dependencies where
  /-- Those in the term, and in the bodies of the command's own constants that it uses. -/
  sorries : Array Expr := #[]
  /-- The lines of other sorries there, which the hole's goals mention. -/
  givenLines : List Nat := []
  newAxioms : Array Name := #[]
  /-- Cited constants that rest on a sorry, a failed proof or another axiom. -/
  depends : Array Name := #[]

/-- Looks through the constants that the hole's command made, and asks Lean about the others. -/
def dependenciesOf (ctx : HoleContext) (term : Expr) (settle := true) : MetaM Dependencies := do
  let env := (← getEnv).setExporting false
  let mut deps : Dependencies := {}
  let mut seen : NameSet := {}
  let mut pending := #[term]
  while let some next := pending.back? do
    pending := pending.pop
    for name in next.getUsedConstants do
      if name == ``sorryAx then
        let (given, own) := (sorriesIn next).partition fun e =>
          (labelOfSorry? e).any ctx.preceding.givenSorries.contains
        deps := { deps with
          sorries := deps.sorries ++ own
          givenLines := deps.givenLines ++ (given.filterMap placeOfSorry?).toList.map (·.line) }
      else if !seen.contains name then
        seen := seen.insert name
        if bypassAxioms.contains name then
          deps := { deps with newAxioms := deps.newAxioms.push name }
        else if ctx.preceding.env.contains name then
          if ← ctx.preceding.restsOn .unproved name settle then
            deps := { deps with depends := deps.depends.push name }
        else match env.find? name with
          | none | some (.axiomInfo _) =>
            deps := { deps with newAxioms := deps.newAxioms.push name }
          | some info => pending := pending.push ((info.value? (allowOpaque := true)).getD info.type)
  return deps

def Dependencies.dependsOn (deps : Dependencies) (ctx : HoleContext) : Array String :=
  deps.depends.map ctx.nameOf ++ deps.givenLines.eraseDups.map (s!"sorry on line {·}")

def Dependencies.fault? (deps : Dependencies) : Option Fault :=
  if !deps.sorries.isEmpty then
    some { kind := "sorry", message := "the proof contains `sorry`" }
  else deps.newAxioms[0]?.map fun name =>
    { kind := "axiom", message := s!"the proof rests on the new axiom `{(privateToUserName name).eraseMacroScopes}`" }

/-- What the gate needs to know of a finished proof. -/
structure Audit where
  fault : Option Fault := none
  depends : Array String := #[]
  /-- The cited constants that rest on a failed proof. -/
  failed : Array String := #[]
  deriving ToJson

def Audit.reject (kind message : String) : Audit := { fault := some { kind, message } }

instance : Append Audit where
  append a b := { fault := a.fault <|> b.fault
                  depends := a.depends ++ b.depends.filter (!a.depends.contains ·)
                  failed := a.failed ++ b.failed.filter (!a.failed.contains ·) }

def auditCited (ctx : HoleContext) (names : Array Name) : CoreM Audit := do
  let unproved ← names.filterM (ctx.preceding.restsOn .unproved ·)
  let failed ← unproved.filterM (ctx.preceding.restsOn .failed ·)
  return { depends := unproved.map ctx.nameOf, failed := failed.map ctx.nameOf }

def Dependencies.audit (deps : Dependencies) (ctx : HoleContext) : CoreM Audit :=
  return { ← auditCited ctx deps.depends with depends := deps.dependsOn ctx }

/--
Judges the term assigned to `goal` on its own, with its hypotheses given. The kernel sees it here
even if an error elsewhere keeps the declaration from the kernel, or the file turned the kernel off.
The axioms in `apart` stand for parts of the term that are judged by themselves.
-/
def auditGoal (ctx : HoleContext) (goal : MVarId) (apart : List Name := []) :
    MetaM Audit := goal.withContext do
  let term ← instantiateMVars (.mvar goal)
  let deps ← dependenciesOf ctx term
  let deps := { deps with newAxioms := deps.newAxioms.filter (!apart.contains ·) }
  if let some fault := deps.fault? then return { fault }
  let mentioned ← goal.getMVarDependencies
  unless (← getMVars term).all mentioned.contains do
    return .reject "goals" "the proof leaves a metavariable unassigned"
  try
    let closed ← Closure.mkValueTypeClosure (← goal.getType) term (zetaDelta := true)
    withoutModifyingEnv <| withOptions (debug.skipKernelTC.set · false) <| addDecl <| .thmDecl {
      name := mkPrivateName (← getEnv) `_proofgrove_fill, levelParams := closed.levelParams.toList
      type := closed.type, value := closed.value }
  catch error => return .reject "lean" (← error.toMessageData.toString)
  deps.audit ctx

end Proofgrove
