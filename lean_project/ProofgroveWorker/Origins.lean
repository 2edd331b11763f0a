import ProofgroveWorker.State
import ProofgroveWorker.Token

/-!
Finds what the hypotheses at a hole were made from, so that one from a failed step is not taken as
given. A tactic state does not say, so the command is elaborated with each hole using all its
hypotheses under a mark, and the marks are looked up in the finished term.
-/

namespace Proofgrove
open Lean Elab Meta Tactic

structure Origin where
  cited : NameSet := {}
  /-- It rests on a step that Lean admitted after an error. -/
  hasFailed : Bool := false

instance : Append Origin where
  append a b := { cited := b.cited.toList.foldl (·.insert ·) a.cited, hasFailed := a.hasFailed || b.hasFailed }

/-- The token's first byte, the hypothesis's number in its context, and its origin. -/
abbrev Origins := Array (Nat × Nat × Origin)

private def useHypotheses : ProbeHandler := fun stx _ => withMainContext do
  let goal ← getMainGoal
  let mut term ← mkSorry (← goal.getType) (synthetic := false)
  for declaration in ← getLCtx do
    unless declaration.isAuxDecl do
      let mark := (KVMap.empty.setNat `token (startByte stx)).setNat `hypothesis declaration.index
      term := .letE `used declaration.type (.mdata mark declaration.toExpr) term false
  goal.assign term

private def isMark (e : Expr) : Bool := if let .mdata data _ := e then data.contains `hypothesis else false

/-- `bound` has the origins of the variables around `e`, the innermost first. -/
private def originOf (e : Expr) (bound : List Origin) : Origin :=
  let e := e.replace fun part => if isMark part then some (.sort 0) else none
  bound.zipIdx.foldl (init := { cited := e.getUsedConstantsAsSet, hasFailed := e.hasSyntheticSorry })
    fun origin (outer, index) => if e.hasLooseBVar index then origin ++ outer else origin

/-- For each parameter of a constant: whether it is a case of an eliminator, and how many it binds. -/
private def parametersOf (function : Expr) : MetaM (Array (Bool × Nat)) := do
  let some info := function.constName?.bind (← getEnv).find? | return #[]
  forallTelescope info.type fun parameters result => parameters.mapM fun parameter => do
    let type ← inferType parameter
    return (result.getAppFn.isFVar && type.getForallBody.getAppFn == result.getAppFn, type.getNumHeadForalls)

/-- `passed` has the origins of the arguments that `e` is applied to. -/
private partial def findMarks (e : Expr) (bound passed : List Origin) : MetaM Origins := do
  if (e.find? isMark).isNone then return #[]
  match e with
  | .mdata data inner =>
    if isMark e then return #[(data.getNat `token, data.getNat `hypothesis, originOf inner bound)]
    findMarks inner bound passed
  | .lam _ _ body _ => findMarks body (passed.headD {} :: bound) passed.tail
  | .letE _ _ value body _ =>
    return (← findMarks value bound []) ++ (← findMarks body (originOf value bound :: bound) passed)
  | .proj _ _ inner => findMarks inner bound []
  | .app .. =>
    let (function, arguments) := (e.getAppFn, e.getAppArgs)
    let parameters ← parametersOf function
    let further := (arguments.toList.drop parameters.size).map (originOf · bound) ++ passed
    -- A case gets its variables from what is taken apart, and nothing from the other cases.
    let major := (arguments.zip parameters).foldl (init := originOf function bound)
      fun origin (argument, isCase, _) => if isCase then origin else origin ++ originOf argument bound
    let inner ← arguments.zipIdx.flatMapM fun (argument, index) =>
      findMarks argument bound <| parameters[index]?.elim [] fun (isCase, count) =>
        List.replicate count (if isCase then major else {}) ++ further
    return inner ++ (← findMarks function bound further)
  | _ => return #[]

private partial def bodiesIn (context : MetavarContext) : InfoTree → Array Expr
  | .context (.commandCtx info) tree => bodiesIn info.mctx tree
  | .context _ tree => bodiesIn context tree
  | .node info children =>
    ((Term.getBodyInfo? info).bind (·.value?)).toArray.map (instantiateMVarsCore context · |>.1)
      ++ children.toArray.flatMap (bodiesIn context)
  | .hole _ => #[]

def originsIn (input : Parser.InputContext) (before : Checkpoint) (parsed : Parsed) : MetaM Origins := do
  let cancel := (← readThe Core.Context).cancelTk?
  let result ← withProbeHandler useHypotheses fun id =>
    let stx := probeTokens id parsed.stx (probeTerm := exactProbe)
    before.elaborate input { parsed with stx } (async := false) .trees cancel
  Core.checkInterrupted
  withEnv result.after.env <| (result.trees.flatMap (bodiesIn {})).flatMapM (findMarks · [] [])

end Proofgrove
