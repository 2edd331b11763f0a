import ProofgroveWorker.Token

/-!
Compares a command's syntax before and after a fill. The two must be the same but for the token,
so the fill can neither swallow the text after it nor change how the text around it is read.
-/

namespace Proofgrove
open Lean

structure Replacement where
  token : Token
  /-- The fill's extent in the edited text. It starts at the token, or at the blanks before it. -/
  start : Nat
  stop : Nat
  probe : Nat

private def Replacement.isToken (edit : Replacement) (stx : Syntax) : Bool :=
  (modeOf? stx).isSome && startByte stx == edit.token.start

/-- Blanks, comments and a last semicolon are part of a fill, but lie outside its nodes. -/
private def Replacement.covers (edit : Replacement) (nodes : Array Syntax) : Bool :=
  let fill := mkNullNode nodes
  edit.start ≤ startByte fill && stopByte fill ≤ edit.stop

/-- Equal, and read from the same text: a fill could end in a comment and spell the rest itself. -/
private def Replacement.keeps (edit : Replacement) (old new : Syntax) : Bool :=
  old.structEq new && (leaves old).map shifted == leaves new
where
  leaves (stx : Syntax) : Array Nat := Id.run do
    let mut starts := #[]
    for node in stx.topDown do
      if (node.isAtom || node.isIdent) && node.getPos?.isSome then
        starts := starts.push (startByte node)
    return starts
  shifted (byte : Nat) :=
    if byte < edit.token.stop then byte else byte + edit.stop - edit.token.stop

/-- Puts the probe around the tactics at `index` in a node of that kind, which may be in brackets. -/
private partial def Replacement.probeBlock (edit : Replacement) (kind : Name) (index : Nat) (stx : Syntax) :
    Option Syntax := do
  if stx.isOfKind ``Parser.Term.paren then return stx.setArg 1 (← edit.probeBlock kind index stx[1])
  guard (stx.isOfKind kind)
  return stx.setArg index (sequenceOf (tacticProbe edit.probe #[stx[index]]))

/-- The edited syntax with a probe around the fill, if nothing else differs. Collects the fill. -/
partial def Replacement.apply (edit : Replacement) (old new : Syntax) : StateT (Array Syntax) Option Syntax := do
  if edit.isToken old then
    guard (edit.covers #[new])
    modify (·.push new)
    match edit.token.mode with
    | .term => return (edit.probeBlock ``Parser.Term.byTactic 1 new).getD (exactProbe edit.probe new)
    | .grind => edit.probeBlock grindTacticKind 2 new
    | _ => return tacticProbe edit.probe #[new]
  else
    let .node _ kind olds := old | guard (edit.keeps old new); return new
    guard (new.isOfKind kind)
    let news := new.getArgs
    if olds.size == news.size then
      return new.setArgs (← (olds.zip news).mapM fun (old, new) => edit.apply old new)
    -- Several tactics took the token's place in a sequence, with separators between them.
    let index ← olds.findIdx? edit.isToken
    guard (kind == nullKind && edit.token.mode == .tactic && olds.size < news.size)
    let stop := index + 1 + (news.size - olds.size)
    let fill := news.extract index stop
    let spliced (middle : Syntax) := news.extract 0 index ++ #[middle] ++ news.extract stop news.size
    guard (edit.covers fill && edit.keeps old (new.setArgs (spliced olds[index]!)))
    modify (· ++ fill)
    return new.setArgs (spliced (tacticProbe edit.probe (mkNullNode fill).getSepArgs))

end Proofgrove
