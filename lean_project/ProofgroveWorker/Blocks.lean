import ProofgroveWorker.State
import ProofgroveWorker.Token

/-!
Keeps the states inside a tactic's nested blocks (`have … := by`, `·`, the arms of `cases`), so that
the valid steps of a block survive an error later in it.
-/

namespace Proofgrove
open Lean Elab Tactic

/-- The state after a nested tactic. Where `start = stop`, the state in which a block begins. -/
structure Point where
  start : Nat
  stop : Nat
  block : Syntax
  state : ProofState

/-- Under these, a tactic may run several times, or fail to no effect, or leave goals behind. -/
private def isCombinator (stx : Syntax) : Bool :=
  ["try", "first", "solve", "repeat", "repeat'", "iterate", "all_goals", "any_goals", "("].contains
      stx[0].getAtomVal && !stx.isOfKind ``Parser.Term.paren
    || stx[1].getAtomVal == "<;>" || stx.isQuot

private def isBlock (stx : Syntax) : Bool := stx.isOfKind ``Parser.Tactic.tacticSeq1Indented

private partial def blocksOf (stx : Syntax) : Array Syntax :=
  if isCombinator stx then #[]
  else (if isBlock stx then #[stx] else #[]) ++ stx.getArgs.flatMap blocksOf

private partial def probeBlocks (id : Nat) (stx : Syntax) : Syntax :=
  if isCombinator stx then stx
  else
    let stx := stx.modifyArgs (·.map (probeBlocks id))
    if !isBlock stx then stx
    else stx.modifyArg 0 (·.modifyArgs (·.mapIdx fun index child =>
      if index % 2 == 0 then tacticProbe id #[child] else child))

/-- Gives `run` the tactic with its blocks watched. The points end at the first error or sorry. -/
def withPoints (preceding : Preceding) (tactic : Syntax) (run : Syntax → BaseIO α) :
    BaseIO (α × Array Point) := do
  let blocks := blocksOf tactic
  let points ← IO.mkRef #[]
  let broken ← IO.mkRef false
  let handler : ProbeHandler := fun stx wrapped => do
    let (start, stop) := (startByte stx, stopByte stx)
    let some block := blocks.findRev? fun block => startByte block ≤ start && stop ≤ stopByte block
      | wrapped
    let keep (stop : Nat) : TacticM Unit := do
      unless (← broken.get) || (← MonadLog.hasErrors) do
        let state ← ProofState.capture preceding (← getUnsolvedGoals)
        points.modify (·.push { start, stop, block, state })
    if start == startByte block then keep start
    tryCatchRuntimeEx wrapped fun error => do broken.set true; throw error
    if (stx.find? (modeOf? · |>.isSome)).isSome then broken.set true
    keep stop
  let value ← withProbeHandler handler fun id => run (probeBlocks id tactic)
  return (value, ← points.get)

end Proofgrove
