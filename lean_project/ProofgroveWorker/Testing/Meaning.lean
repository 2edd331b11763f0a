import ProofgroveWorker.Testing.Primitives

/-! How each constant is evaluated. -/

namespace Proofgrove
open Lean Meta

inductive Meaning where
  | value (value : Value)
  | primitive (primitive : Primitive)
  /-- Of a list. Each read of an array asks for it. -/
  | length
  /-- With whether each field is a proof. -/
  | constructor (info : ConstructorVal) (proofs : Array Bool)
  | type (info : InductiveVal) (isProp : Bool)
  | cases (info : InductiveVal)
  | recursor (info : RecursorVal) (onProof : Bool)
  | quotient (kind : QuotKind)
  deriving Inhabited

/-- A recursive definition as its author wrote it, with calls to itself. -/
def recursiveBody? (env : Environment) (name : Name) : Option Expr :=
  (Elab.Structural.eqnInfoExt.find? env name).map (·.value)
    <|> (Elab.WF.eqnInfoExt.find? env name).map (·.value)

private def isPredicate (info : InductiveVal) : MetaM Bool :=
  forallTelescopeReducing info.type fun _ sort => pure sort.isProp

/-- The reals are tested on the rationals: each of their instances is replaced by its like. -/
private def onRationals? (info : ConstantInfo) : MetaM (Option Expr) := do
  let rationals := mkConst `Rat
  if info.name == `Real then return rationals
  let .app class_ (.const `Real _) := info.type | return none
  unless (← isClass? info.type).isSome do return none
  return (← trySynthInstance (.app class_ rationals)).toOption

def meaningOf (name : Name) : MetaM Meaning := do
  if let some primitive := primitive? name then return .primitive primitive
  if name == ``List.length then return .length
  let env ← getEnv
  let defined (term : Expr) : MetaM Meaning := return .value (.lazy (← Cell.new (.suspended [] term)))
  let some info := env.find? name | return .value .unknown
  if let some term ← onRationals? info then return ← defined term
  match info with
  | .thmInfo _ => return .value .proof
  | .quotInfo info => return .quotient info.kind
  | .inductInfo info => return .type info (← isPredicate info)
  | .recInfo info => return .recursor info (← isPredicate (← getConstInfoInduct info.all.head!))
  | .ctorInfo info => forallTelescopeReducing info.type fun fields _ => do
    Meaning.constructor info <$> (fields.extract info.numParams fields.size).mapM isProof
  | .defnInfo info =>
    if isCasesOnRecursor env name then
      let type ← getConstInfoInduct name.getPrefix
      unless ← isPredicate type do return .cases type
    defined ((recursiveBody? env name).getD info.value)
  | _ => return .value .unknown

end Proofgrove
