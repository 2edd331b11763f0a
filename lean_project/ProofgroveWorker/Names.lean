import Lean

/-! Prints names and goals so that Lean reads them back, whatever the file has made a keyword. -/

namespace Proofgrove
open Lean Meta

def quoted (env : Environment) (name : Name) : String :=
  name.toStringWithToken (isToken := ((Parser.getTokenTable env).find? · |>.isSome))

/-- A constant's name as its author wrote it. One that Lean made goes by what it was made from. -/
def userName (env : Environment) (name : Name) : String :=
  let name := (privateToUserName name).eraseMacroScopes
  let isMade := name.isInternalDetail && !name.isAtomic && !name.getPrefix.isInternalDetail
  quoted env (if isMade then name.getPrefix else name)

/-- The shortest name by which a proof in this place can cite the constant, and not itself. -/
def citableName (name : Name) : MetaM String :=
  return quoted (← getEnv) (← unresolveNameGlobalAvoidingLocals name)

/-- The variables and hypotheses that a goal shows. -/
def shownIn (context : LocalContext) : Array LocalDecl :=
  context.decls.toArray.filterMap (·.filter (!·.isImplementationDetail))

def localVariables : MetaM (Array Expr) := return (shownIn (← getLCtx)).map (·.toExpr)

/-- The keywords that are short enough to be taken for a new variable's name. -/
def shortKeywords (env : Environment) : Array String :=
  (Parser.getTokenTable env).values.filter fun token => token.length ≤ 3 && token.any isIdFirst

/-- Lean's own print leaves the quotes off a hypothesis that is named like a keyword. -/
def showGoal (goal : MVarId) : MetaM String := withoutModifyingMCtx do
  let env ← getEnv
  for declaration in (← goal.getDecl).lctx do
    if let .str .anonymous word := declaration.userName then
      if ((Parser.getTokenTable env).find? word).isSome && word != "_" then
        goal.modifyLCtx (·.setUserName declaration.fvarId (.mkSimple s!"«{word}»"))
  return (← ppGoal goal).pretty 100

end Proofgrove
