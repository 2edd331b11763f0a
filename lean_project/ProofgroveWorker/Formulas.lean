import ProofgroveWorker.Libraries
import ProofgroveWorker.Shape

/-!
The logic of a goal: its target and its facts with the predicates unfolded that hide a quantifier
or a connective. `engine/lean/formulas.py` declares and describes the same records.
-/

namespace Proofgrove
open Lean Meta

structure Statement where
  name : String
  type : Nat
  unfolded : Nat
  deriving ToJson

structure Formulas where
  shape : Shape
  target : Nat
  variables : Array Nat
  facts : Array Statement
  lemmas : Array Statement
  deriving ToJson

private def isConnective (e : Expr) : Bool :=
  e.isForall || [``Exists, ``And, ``Or, ``Iff].any e.isAppOf

/-- A definition of a proposition that says more once unfolded, as `Not` and `≥` do not. -/
private def isPredicate (name : Name) : MetaM Bool := do
  let env ← getEnv
  let some (.defnInfo info) := env.find? name | return false
  if [``Not, ``Ne, ``GE.ge, ``GT.gt].contains name || env.isProjectionFn name
      || (privateToUserName name).isInternalDetail then return false
  pure info.type.getForallBody.isProp <&&> (not <$> isRecursiveDefinition name)
    <&&> (not <$> isIrreducible name)

/-- Premises stay as they are stated, since that is how the facts that meet them are stated. -/
private def exposed (fuel : Nat) (e : Expr) : MetaM Expr := do
  let e := e.cleanupAnnotations.headBeta
  let fuel + 1 := fuel | return e
  if let .forallE name domain body info := e then
    return ← withLocalDecl name info domain fun bound => do
      mkForallFVars #[bound] (← exposed fuel (body.instantiate1 bound))
  if e.isAppOfArity ``Exists 2 then
    let name := if e.appArg!.isLambda then e.appArg!.bindingName! else `x
    return ← withLocalDeclD name e.appFn!.appArg! fun bound => do
      return .app e.appFn! (← mkLambdaFVars #[bound] (← exposed fuel (e.appArg!.beta #[bound])))
  if isConnective e then return mkAppN e.getAppFn (← e.getAppArgs.mapM (exposed fuel))
  let some name := e.getAppFn.constName? | return e
  if ← isPredicate name then
    let some body ← withDefault (unfoldDefinition? e) | return e
    return ← exposed fuel body
  -- Notation such as `⊆`, `∣` and `∈` stands for whatever its instance says.
  unless (← getEnv).isProjectionFn name do return e
  let core ← unfolded e
  let isNegation := core.isForall && core.bindingBody!.isFalse
  if isConnective core && !isNegation && name != ``LT.lt then exposed fuel core else return e

/-- The proofs that a hypothesis or a variable holds as fields, such as `h.symm` or `x.property`. -/
private def proofFields (name : String) (value : Expr) : MetaM (Array (String × Expr)) := do
  let env ← getEnv
  let type ← unfolded (← inferType value)
  let kind := type.getAppFn.constName
  let isTelling := isUserDeclared env kind || [``Subtype, ``Equivalence, `Equiv].contains kind
  unless isTelling && isStructure env kind do return #[]
  (getStructureFieldsFlattened env kind (includeSubobjectFields := false)).filterMapM fun field => do
    let some proof ← observing? (mkProjection value field) | return none
    unless ← isProof proof do return none
    return some (s!"{name}.{quoted env field}", ← inferType proof)

private def statementFor (name : String) (type : Expr) : StateRefT Terms MetaM Statement := do
  let type ← instantiateMVars type
  return { name, type := ← Terms.add type, unfolded := ← Terms.add (← exposed 24 type) }

/-- The table goes on from that of the shape, and the lemmas' terms come last in it. -/
def formulasOf (goal : MVarId) (lemmas : Array String) : MetaM (Formulas × Terms) := do
  let (shape, terms) ← shapeOf goal
  goal.withContext <| StateRefT'.run (s := terms) do
    let target ← instantiateMVars (← goal.getType)
    let target ← Terms.add (← exposed 24 target)
    let mut known : Array (String × Expr) := #[]
    let mut variables := #[]
    for declaration in ← getLCtx do
      let name ← nameInScope declaration
      if name.isEmpty || declaration.isImplementationDetail then continue
      if ← isProp declaration.type then known := known.push (name, declaration.type)
      else variables := variables.push (← Terms.add declaration.toExpr)
      known := known ++ (← proofFields name declaration.toExpr)
    let facts ← known.mapM fun (name, type) => statementFor name type
    let lemmas ← lemmas.filterMapM fun name => do
      let some (found, _) := (← resolveGlobalName name.toName).find? (·.2.isEmpty) | return none
      return some (← statementFor name (← getConstInfo found).type)
    return { shape, target, variables, facts, lemmas }

end Proofgrove
