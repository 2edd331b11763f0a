import ProofgroveWorker.Wire

/-! The error that stops a tactic. Printing one in full can take longer than the tactic did. -/

namespace Proofgrove
open Lean

/--
Leaves out diagnostic traces, but for the limits that `grind` reached. Unless `withGoals`, it also
leaves out the goal that many tactics repeat in their errors, which the engine already has.
-/
private partial def abridge (withGoals : Bool) : MessageData → MessageData
  | .trace data message children =>
    if data.cls == `limit then "\n" ++ message
    else if data.cls == `grind || data.cls == `limits then
      .joinSep (children.toList.map (abridge withGoals)) .nil
    else .nil
  | .ofGoal goal => if withGoals then .ofGoal goal else .nil
  | .withContext context inner => .withContext context (abridge withGoals inner)
  | .withNamingContext context inner => .withNamingContext context (abridge withGoals inner)
  | .nest depth inner => .nest depth (abridge withGoals inner)
  | .group inner => .group (abridge withGoals inner)
  | .compose a b => .compose (abridge withGoals a) (abridge withGoals b)
  | .tagged tag inner => .tagged tag (abridge (withGoals || tag == `Tactic.unsolvedGoals) inner)
  | other => other

/-- The first error that was logged, or else the one that was thrown. -/
def tacticError? (thrown? : Option Exception) (withGoals : Bool) : CoreM (Option Fault) := do
  let fault (message : MessageData) (place : Place) : CoreM Fault :=
    return { kind := "lean", message := ← (abridge withGoals message).toString, place }
  if let some message := (← Core.getMessageLog).toArray.find? (·.severity == .error) then
    return ← fault message.data (.of message.pos)
  thrown?.mapM fun error => do
    let start := startByte (replaceRef error.getRef (← getRef))
    fault error.toMessageData (.ofByte (← getFileMap) start)

end Proofgrove
