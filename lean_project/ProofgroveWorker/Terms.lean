import ProofgroveWorker.Names

/-!
The subterms of a goal as a table in which each stands once, after its type and its arguments.
Nothing is printed until `Terms.spell` is asked for one term. `engine/lean/terms.py` reads the rows.
-/

namespace Proofgrove
open Lean Meta

structure Terms where
  /-- Each is `[head, name, literal, isClosed, type, arguments, binder]`. -/
  rows : Array Json := #[]
  /-- Each term, with the context in which it has a meaning. -/
  sources : Array (Expr × LocalContext × LocalInstances) := #[]
  numbers : Std.HashMap ExprStructEq Nat := {}

def headOf (type : Expr) : String :=
  match type.cleanupAnnotations.headBeta.getAppFn with
  | .const name _ => toString name
  | .forallE .. => "∀"
  | .lam .. => "fun"
  | .sort level => if level.isZero then "Prop" else "Sort"
  | _ => ""

/-- Empty where a proof could not cite the variable. -/
def nameInScope (declaration : LocalDecl) : MetaM String := do
  let (env, name) := (← getEnv, declaration.userName)
  let isVisible := ((← getLCtx).findFromUserName? name).any (·.index == declaration.index)
  return if isVisible && !name.hasMacroScopes then quoted env name else ""

/-- `25`, or `25e-1` for a decimal. Empty for a numeral that is too large to compute with. -/
private def literalOf (e : Expr) : String :=
  let digits (e : Expr) (bound : Nat) := (e.nat? <|> e.rawNatLit?).filter (· < bound) |>.map toString
  let decimal : Option String := do
    guard (e.isAppOfArity ``OfScientific.ofScientific 5)
    let sign := if (e.getArg! 3).isConstOf ``Bool.true then "-" else ""
    return s!"{← digits (e.getArg! 2) (10 ^ 100)}e{sign}{← digits (e.getArg! 4) 100}"
  (digits e (10 ^ 100) <|> decimal).getD ""

/-- A function that is no constant counts as the first argument. -/
private def explicitArguments (e : Expr) : MetaM (Array Expr) := do
  let (function, arguments) := (e.getAppFn, e.getAppArgs)
  let parameters := (← getFunInfoNArgs function arguments.size).paramInfo
  let explicit := arguments.zipIdx.filterMap fun (argument, index) =>
    if parameters[index]?.all (·.binderInfo.isExplicit) then some argument else none
  return if function.isConst then explicit else #[function] ++ explicit

private partial def visit (outer : LocalContext × LocalInstances) (limit depth : Nat) (e : Expr) :
    StateRefT Terms MetaM Nat := do
  let e := e.cleanupAnnotations.headBeta.cleanupAnnotations
  if let some number := (← get).numbers[ExprStructEq.mk e]? then return number
  let hasRoom := (← get).rows.size < limit && depth < 64
  let below := visit outer limit (depth + 1)
  let literal := literalOf e
  let mut type : Option Nat := none
  let mut arguments : Array Nat := #[]
  let mut binder : Option (Nat × Bool) := none
  if hasRoom && !e.isSort then
    type := some (← below (← instantiateMVars (← inferType e)))
    if literal.isEmpty && !(← isProof e) then
      match e with
      | .forallE name domain body info | .lam name domain body info =>
        let first ← below domain
        let (bound, second) ← withLocalDecl name info domain fun bound =>
          return (← below bound, ← below (body.instantiate1 bound))
        arguments := #[first, second]
        binder := some (bound, info.isExplicit)
      | .letE _ _ value body _ => arguments ← #[value, body.instantiate1 value].mapM below
      | .proj _ _ whole => arguments := #[← below whole]
      | .app .. => arguments ← (← explicitArguments e).mapM below
      | _ => pure ()
  let isClosed := !e.hasAnyFVar (!outer.1.contains ·)
  let inner := (← getLCtx, ← getLocalInstances)
  let context := if isClosed then outer else inner
  let mut name := ""
  if let .fvar id := e then name ← withLCtx context.1 context.2 do nameInScope (← id.getDecl)
  let row := Json.arr #[toJson (headOf e), toJson name, toJson literal, toJson isClosed, toJson type,
    toJson arguments, toJson binder]
  modifyGet fun ⟨rows, sources, numbers⟩ =>
    (rows.size, ⟨rows.push row, sources.push (e, context), numbers.insert ⟨e⟩ rows.size⟩)

/--
Gives the term's number. One call opens about 250 new terms, to a depth of 64, and all calls about
1,500. A term beyond that has its head, and neither a type nor arguments.
-/
def Terms.add (e : Expr) : StateRefT Terms MetaM Nat := do
  let limit := min ((← get).rows.size + 250) 1500
  visit (← getLCtx, ← getLocalInstances) limit 0 (← instantiateMVars e)

/-- A term's text for each kind of place, in brackets only where the place needs them. -/
structure Spelling where
  bare : String
  operand : String
  argument : String
  deriving ToJson

private def elaboratesTo (stx : Syntax) (e : Expr) : Elab.TermElabM Bool := do
  let saved ← saveState
  let check : Elab.TermElabM Bool := withNewMCtxDepth do
    let read ← Elab.Term.withoutErrToSorry (Elab.Term.elabTermAndSynthesize stx none)
    pure (!read.hasExprMVar) <&&> isDefEq (← inferType read) (← inferType e)
      <&&> withReducibleAndInstances (isDefEq read e)
  let isSame ← tryCatchRuntimeEx check fun _ => pure false
  saved.restore
  return isSame

/-- The plainest text that Lean reads back as the term, with no expected type to help it. -/
def Terms.spell (terms : Terms) (number : Nat) : Elab.TermElabM (Option Spelling) := do
  let some (e, context, instances) := terms.sources[number]? | return none
  let parse := (Parser.runParserCategory (← getEnv) `term · |>.toOption)
  let typed := [`pp.numericTypes, `pp.coercions.types, `pp.funBinderTypes, `pp.proofs]
  withLCtx context instances do
    for (flags, isAscribed) in [([], false), ([], true), (typed, false), (`pp.all :: typed, false)] do
      let print (e : Expr) : MetaM String := withOptions (flags.foldl (·.setBool · true)) do
        return " ".intercalate (((← ppExpr e).pretty 100000).splitOn "\n")
      let mut bare ← print e
      if isAscribed then bare := s!"({bare} : {← print (← inferType e)})"
      let some stx := parse bare | continue
      unless ← elaboratesTo stx e do continue
      let within (before after : String) (part : Syntax → Syntax) :=
        if (parse (before ++ bare ++ after)).any (part · |>.structEq stx) then bare else s!"({bare})"
      return some { bare, operand := within "" " ^ x" (·[0]), argument := within "f " " x" (·[1][0]) }
    return none

/-- Empty if the term has no text. -/
def textOf (e : Expr) : Elab.TermElabM String := do
  if e.hasLooseBVars then return ""
  if let .fvar id := e then return ← nameInScope (← id.getDecl)
  let terms : Terms := { sources := #[(← instantiateMVars e, ← getLCtx, ← getLocalInstances)] }
  return (← terms.spell 0).elim "" (·.bare)

end Proofgrove
