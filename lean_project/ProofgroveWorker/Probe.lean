import ProofgroveWorker.Registry
import ProofgroveWorker.Wire

/-!
A probe is a syntax node that runs the tactics it wraps and lets the worker watch. It is put into
a parsed command, so the user's file needs no import, and the worker sees the very context that
Lean gives a tactic at that place.
-/

namespace Proofgrove
open Lean Elab Tactic

/-- Is given the probe's syntax, and the action that runs the wrapped tactics. -/
abbrev ProbeHandler := Syntax → TacticM Unit → TacticM Unit

private initialize handlers : Registry ProbeHandler ← Registry.new

/-- Calls `handler` for each probe that runs during `action` and carries the number given to it. -/
def withProbeHandler [Monad m] [MonadLiftT BaseIO m] [MonadFinally m] (handler : ProbeHandler)
    (action : Nat → m α) : m α :=
  handlers.during handler action

/-- A node takes its position from its first child, so the number carries that of what it wraps. -/
private def probe (kind : Name) (id : Nat) (wrapped : Syntax) : Syntax :=
  mkNode kind #[Syntax.mkNumLit (toString id) (.fromRef wrapped (canonical := true)), wrapped]

def tacticProbe (id : Nat) (tactics : Array Syntax) : Syntax :=
  probe `Proofgrove.tacticProbe id (mkNullNode tactics)

def sequenceOf (tactic : Syntax) : Syntax :=
  mkNode ``Parser.Tactic.tacticSeq #[mkNode ``Parser.Tactic.tacticSeq1Indented #[mkNullNode #[tactic]]]

/-- Like `by`, these must see their expected type before implicit binders are introduced. -/
private def explicitProbe (kind : Name) (id : Nat) (term : Syntax) : Syntax :=
  mkNode ``Parser.Term.noImplicitLambda #[mkAtomFrom term "no_implicit_lambda%", probe kind id term]

/-- For a `sorry` that is a term, and stays one. -/
def termProbe : Nat → Syntax → Syntax := explicitProbe `Proofgrove.termProbe

def exactProbeKind := `Proofgrove.exactProbe

/-- For any term, which is run as `exact`. -/
def exactProbe : Nat → Syntax → Syntax := explicitProbe exactProbeKind

/-- `tactic => …` in `grind`'s own language, which older releases do not have. -/
def grindTacticKind := `Lean.Parser.Tactic.Grind.nestedTacticCore

def grindProbe (id : Nat) (token : Syntax) : Syntax :=
  let admit := mkNode ``Parser.Tactic.tacticSorry #[token[0]]
  mkNode grindTacticKind
    #[mkAtomFrom token "tactic", mkAtomFrom token "=>", sequenceOf (tacticProbe id #[admit])]

private def evalProbe : Tactic := fun stx => do
  let wrapped := stx[1].getArgs.forM evalTactic
  match (← handlers.entries)[stx[0].toNat]? with
  | some handler => handler stx wrapped
  | none => wrapped

/--
Elaborates the `sorry` as usual, beside an unused `by sorry` of the same type. Lean runs that block
when it would run a fill, after the terms around it have settled the type.
-/
private def elabProbe : Term.TermElab := fun stx expected? => do
  let expected ← expected?.getDM Meta.mkFreshTypeMVar
  let block : TSyntax `tactic := ⟨tacticProbe stx[0].toNat #[← `(tactic| sorry)]⟩
  -- The mark of `explicitProbe` is not on a fill's goal, and `grind` does worse with it.
  discard <| Term.elabTerm (← `(by $block:tactic)) ((annotation? `noImplicitLambda expected).getD expected)
  Term.elabTerm stx[1] expected (implicitLambda := false)

/-- Unlike `by exact`, this needs no expected type. -/
private def elabExactProbe : Term.TermElab := fun stx expected? => do
  discard <| Term.tryPostponeIfHasMVars? expected?
  let goal ← Meta.mkFreshExprMVar expected? .syntheticOpaque
  let exact ← withRef stx[1] `(tactic| exact $(⟨stx[1]⟩))
  discard <| Tactic.run goal.mvarId! (evalTactic (tacticProbe stx[0].toNat #[exact]))
  return goal

initialize
  Term.termElabAttribute.addBuiltin exactProbeKind `Proofgrove.elabExactProbe elabExactProbe
  tacticElabAttribute.addBuiltin `Proofgrove.tacticProbe `Proofgrove.evalProbe evalProbe
  Term.termElabAttribute.addBuiltin `Proofgrove.termProbe `Proofgrove.elabProbe elabProbe

end Proofgrove
