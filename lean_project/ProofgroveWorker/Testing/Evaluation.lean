import ProofgroveWorker.Testing.Meaning

/-!
Evaluates terms by need, from their definitions. No code of the user's is compiled or run, and
steps, depth and the size of numbers are limited, so a slow or huge function only gets stuck.
-/

namespace Proofgrove
open Lean Meta

structure Evaluator where
  meanings : IO.Ref (Std.HashMap Name Meaning)
  /-- Terms without loose variables, mostly instances, are evaluated once. -/
  closed : IO.Ref (Std.HashMap Expr Value)
  steps : IO.Ref Nat
  /-- The count of `steps` at which evaluation gets stuck. -/
  limit : Nat
  random : IO.Ref StdGen
  /-- Numbers that the goal mentions, which make good samples. -/
  literals : Array Nat

abbrev EvalM := ReaderT Evaluator MetaM

/-- It starts from the same seed each time, so a goal always gets the same answer. -/
def EvalM.run (action : EvalM α) (steps : Nat) (literals : Array Nat) : MetaM α := do
  action { meanings := ← IO.mkRef {}, closed := ← IO.mkRef {}, steps := ← IO.mkRef 0, limit := steps
           random := ← IO.mkRef (mkStdGen 1), literals }

private initialize stuckId : InternalExceptionId ← registerInternalExceptionId `proofgroveStuck

def stuck : EvalM α := throw (.internal stuckId)

def unlessStuck (action : EvalM α) : EvalM (Option α) :=
  catchInternalId stuckId (some <$> action) fun _ => pure none

def withSteps (steps : Nat) (action : EvalM α) : EvalM α := do
  let limit := (← (← read).steps.get) + steps
  withReader (fun evaluator => { evaluator with limit := min limit evaluator.limit }) action

/-- One run of a function on small values, or one test of a proposition. -/
def attempt (action : EvalM α) : EvalM (Option α) := withSteps 40000 (unlessStuck action)

def hasSteps : EvalM Bool := return (← (← read).steps.get) < (← read).limit

def countStep : EvalM Unit := do
  let count ← (← read).steps.modifyGet fun count => (count, count + 1)
  if count ≥ (← read).limit then stuck
  if count % 4096 == 0 then Core.checkInterrupted

def meaning (name : Name) : EvalM Meaning := do
  let meanings := (← read).meanings
  if let some known := (← meanings.get)[name]? then return known
  let found ← meaningOf name
  meanings.modify (·.insert name found)
  return found

def delay (environment : List Value) : Expr → EvalM Value
  | .bvar index => pure (environment.getD index .unknown)
  | .lit (.natVal n) => pure (.nat n)
  | term => do
    if term.hasLooseBVars then return .lazy (← Cell.new (.suspended environment term))
    if let some known := (← (← read).closed.get)[term]? then return known
    let value := Value.lazy (← Cell.new (.suspended [] term))
    (← read).closed.modify (·.insert term value)
    return value

/-- Keeps the stack of a thread from overflowing. -/
private def maxDepth := 3000

private def Meaning.arity : Meaning → Nat
  | .primitive function => function.arity
  | .length => 2
  | .constructor info _ => info.numParams + info.numFields
  | .cases info => info.numParams + info.numIndices + info.numCtors + 2
  | .recursor info _ => info.getMajorIdx + 1
  | .quotient .ctor => 3
  | .quotient .lift => 6
  | _ => 0

mutual

/-- Evaluates as far as the outermost constructor or binder. -/
partial def evaluate (environment : List Value) (term : Expr) (depth := 0) : EvalM Value := do
  countStep
  if depth > maxDepth then stuck
  match term with
  | .bvar index => force (environment.getD index .unknown) (depth + 1)
  | .lit (.natVal n) => return .nat n
  | .lit (.strVal text) => return .string text
  | .sort level => return .sort level.isZero
  | .lam .. | .forallE .. => return .closure environment term
  | .mdata _ inner => evaluate environment inner (depth + 1)
  | .letE _ _ value body _ => evaluate ((← delay environment value) :: environment) body (depth + 1)
  | .proj _ index whole =>
    match ← evaluate environment whole (depth + 1) with
    | .built _ _ fields => force (fields.getD index .unknown) (depth + 1)
    | .proof => return .proof
    | _ => stuck
  | .const name _ => call name #[] (depth + 1)
  | .app .. =>
    let arguments ← term.getAppArgs.mapM (delay environment ·)
    match term.getAppFn with
    | .const name _ => call name arguments (depth + 1)
    | function => apply (← evaluate environment function (depth + 1)) arguments 0 (depth + 1)
  | .fvar _ | .mvar _ => stuck

partial def force (value : Value) (depth := 0) : EvalM Value := do
  match value with
  | .unknown => stuck
  | .lazy cell =>
    let .suspended environment term ← cell.ref.get | force (← cell.ref.get) depth
    let result ← evaluate environment term depth
    cell.ref.set result
    return result
  | _ => return value

/-- Evaluates the fields of data too. -/
partial def forceAll (value : Value) (depth := 0) : EvalM Value := do
  let value ← force value depth
  let .built name index fields := value | return value
  countStep
  if depth > maxDepth then stuck
  return .built name index (← fields.mapM (forceAll · (depth + 1)))

/-- Applies a function to the arguments from `start` on. -/
partial def apply (function : Value) (arguments : Array Value) (start := 0) (depth := 0) : EvalM Value := do
  let function ← force function depth
  let some argument := arguments[start]? | return function
  match function with
  | .closure environment (.lam _ _ body _) =>
    let mut (environment, body, next) := (argument :: environment, body, start + 1)
    while next < arguments.size && body.isLambda do
      (environment, body, next) := (arguments[next]! :: environment, body.bindingBody!, next + 1)
    apply (← evaluate environment body depth) arguments next depth
  | .applied name earlier => call name (earlier ++ arguments.extract start arguments.size) depth
  | .table _ entries otherwise =>
    let key ← forceAll argument (depth + 1)
    unless key == key do stuck
    apply ((entries.find? (·.1 == key)).elim otherwise (·.2)) arguments (start + 1) depth
  | .proof => return .proof
  | _ => stuck

private partial def call (name : Name) (arguments : Array Value) (depth : Nat) : EvalM Value := do
  let meant ← meaning name
  let arity := meant.arity
  if arguments.size < arity then return .applied name arguments
  let splitAt (position : Nat) : EvalM (Nat × Array Value) := do
    (← force arguments[position]! depth).split?.getDM stuck
  let rest := arguments.extract arity arguments.size
  match meant with
  | .value value => apply value arguments 0 depth
  | .type .. | .quotient .type => return .applied name arguments
  | .primitive primitive => (primitive.run (← arguments.mapM (forceAll · depth))).getDM stuck
  | .length => return .nat (← elementsOf arguments[1]! #[] depth).size
  | .constructor info proofs =>
    return .built name info.cidx <| proofs.mapIdx fun position isProof =>
      if isProof then .proof else arguments[info.numParams + position]!
  | .cases info =>
    let major := info.numParams + info.numIndices + 1
    let (index, fields) ← splitAt major
    apply arguments[major + 1 + index]! (fields ++ rest) 0 depth
  | .recursor info onProof =>
    -- A proof that yields data has one constructor, so it need not be looked at.
    let (index, fields) ← if onProof then pure (0, #[]) else splitAt info.getMajorIdx
    let some rule := info.rules[index]? | stuck
    let fields := if onProof then .replicate rule.nfields .proof else fields
    let given := arguments.extract 0 info.getFirstIndexIdx
    apply (← evaluate [] rule.rhs depth) (given ++ fields ++ rest) 0 depth
  | .quotient .ctor => return .built name 0 #[arguments[1]!, arguments[2]!]
  | .quotient .lift => apply arguments[3]! (#[(← splitAt 5).2.back!] ++ rest) 0 depth
  | .quotient .ind => return .proof

/-- The elements of a list, which stay unevaluated. -/
partial def elementsOf (list : Value) (found : Array Value := #[]) (depth := 0) : EvalM (Array Value) := do
  let .built _ _ #[head, tail] ← force list depth | return found
  countStep
  elementsOf tail (found.push head) depth

end

/-- The type of a binder's variable. -/
def Value.domain : Value → EvalM Value
  | .closure environment binder => evaluate environment binder.bindingDomain!
  | .table domain .. => pure domain
  | _ => stuck

/-- What a `∀` says of one value. -/
def Value.at : Value → Value → EvalM Value
  | .closure environment (.forallE _ _ body _), argument => evaluate (argument :: environment) body
  | _, _ => stuck

/-- The type of a constructor, from its first field on. -/
def fieldTypes (info : ConstructorVal) (arguments : Array Value) : EvalM Value := do
  (arguments.extract 0 info.numParams).foldlM Value.at (← evaluate [] info.type)

end Proofgrove
