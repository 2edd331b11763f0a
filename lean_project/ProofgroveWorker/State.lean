import ProofgroveWorker.Goal
import ProofgroveWorker.Preceding

/-! A proof state that can be kept, and resumed on any thread. -/

namespace Proofgrove
open Lean Elab Tactic

/-- What surrounds a hole. All states that descend from the hole share it. -/
structure HoleContext where
  coreContext : Core.Context
  metaContext : Meta.Context
  termContext : Term.Context
  preceding : Preceding

def HoleContext.nameOf (ctx : HoleContext) : Name → String := userName ctx.preceding.env

structure ProofState where
  holeContext : HoleContext
  coreState : Core.State
  metaState : Meta.State
  termState : Term.State
  goals : List MVarId
  /-- The goals that the steps leading here set out to prove. -/
  roots : List MVarId
  /-- The goals as the step that led here reported them. -/
  described : List (MVarId × Goal) := []

def ProofState.capture (preceding : Preceding) (goals : List MVarId) : TacticM ProofState := do
  let holeContext := {
    coreContext := ← readThe Core.Context
    metaContext := ← readThe Meta.Context
    termContext := { ← readThe Term.Context with
      tacSnap? := none, errToSorry := false, macroStack := [] }
    preceding }
  let coreState := { ← getThe Core.State with
    messages := {}, traceState := {}, snapshotTasks := #[], infoState := { enabled := false } }
  return { holeContext, coreState, goals, roots := goals
           metaState := ← getThe Meta.State, termState := ← getThe Term.State }

/--
Runs `action` on the state's goals, without error recovery. An exception that escapes, a
cancellation for one, becomes an `IO` error.
-/
def ProofState.resume (state : ProofState) (action : TacticM α)
    (adapt : Core.Context → Core.Context := id) : IO (α × ProofState) := do
  let ctx := state.holeContext
  let context := adapt { ctx.coreContext with
    cancelTk? := none, suppressElabErrors := false, currRecDepth := 0 }
  let term := action { elaborator := .anonymous, recover := false } |>.run { goals := state.goals }
  let ((((value, tactic), termState), metaState), coreState) ←
    (term.run ctx.termContext state.termState |>.run ctx.metaContext state.metaState).toIO
      context state.coreState
  return (value, { state with
    coreState := { coreState with messages := {} }, metaState, termState, goals := tactic.goals })

def ProofState.query (state : ProofState) (action : TacticM α) : IO α :=
  (·.1) <$> state.resume action

/-- The states that the engine holds by number. -/
structure StateTable where
  next : IO.Ref Nat
  states : IO.Ref (PersistentHashMap Nat ProofState)

def StateTable.new : BaseIO StateTable := return ⟨← IO.mkRef 0, ← IO.mkRef {}⟩

def StateTable.keep (table : StateTable) (state : ProofState) : BaseIO Nat := do
  let id ← table.next.modifyGet fun id => (id, id + 1)
  table.states.modify (·.insert id state)
  return id

def StateTable.get (table : StateTable) (id : Nat) : IO ProofState := do
  let some state := (← table.states.get).find? id | throw <| .userError s!"no state {id}"
  return state

def StateTable.free (table : StateTable) (ids : Array Nat) : BaseIO Unit :=
  table.states.modify fun states => ids.foldl (·.erase ·) states

def StateTable.size (table : StateTable) : BaseIO Nat :=
  return (← table.states.get).foldl (fun count _ _ => count + 1) 0

end Proofgrove
