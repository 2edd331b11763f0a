import ProofgroveWorker.Token

/-!
Compares a command's syntax before and after a fill. The two must be the same but for the token,
so the fill can neither swallow the text after it nor change how the text around it is read.
-/

namespace Proofgrove
open Lean

structure Graft where
  token : Token
  /-- The fill's extent in the edited text. It starts at the token, or at the blanks before it. -/
  start : Nat
  stop : Nat
  probe : Nat

private def Graft.isToken (graft : Graft) (stx : Syntax) : Bool :=
  (modeOf? stx).isSome && startByte stx == graft.token.start

/-- Blanks, comments and a last semicolon are part of a fill, but lie outside its nodes. -/
private def Graft.covers (graft : Graft) (nodes : Array Syntax) : Bool :=
  let fill := mkNullNode nodes
  graft.start ≤ startByte fill && stopByte fill ≤ graft.stop

/-- Equal, and read from the same text: a fill could end in a comment and spell the rest itself. -/
private def Graft.keeps (graft : Graft) (old new : Syntax) : Bool :=
  old.structEq new && (leaves old).map shifted == leaves new
where
  leaves (stx : Syntax) : Array Nat := Id.run do
    let mut starts := #[]
    for node in stx.topDown do
      if (node.isAtom || node.isIdent) && node.getPos?.isSome then
        starts := starts.push (startByte node)
    return starts
  shifted (byte : Nat) :=
    if byte < graft.token.stop then byte else byte + graft.stop - graft.token.stop

/-- Puts the probe around the tactics at `index` in a node of that kind, which may be in brackets. -/
private partial def Graft.probeBlock (graft : Graft) (kind : Name) (index : Nat) (stx : Syntax) :
    Option Syntax := do
  if stx.isOfKind ``Parser.Term.paren then return stx.setArg 1 (← graft.probeBlock kind index stx[1])
  guard (stx.isOfKind kind)
  return stx.setArg index (sequenceOf (tacticProbe graft.probe #[stx[index]]))

/-- The edited syntax with a probe around the fill, if nothing else differs. Collects the fill. -/
partial def Graft.apply (graft : Graft) (old new : Syntax) : StateT (Array Syntax) Option Syntax := do
  if graft.isToken old then
    guard (graft.covers #[new])
    modify (·.push new)
    match graft.token.mode with
    | .term => return (graft.probeBlock ``Parser.Term.byTactic 1 new).getD (exactProbe graft.probe new)
    | .grind => graft.probeBlock grindTacticKind 2 new
    | _ => return tacticProbe graft.probe #[new]
  else
    let .node _ kind olds := old | guard (graft.keeps old new); return new
    guard (new.isOfKind kind)
    let news := new.getArgs
    if olds.size == news.size then
      return new.setArgs (← (olds.zip news).mapM fun (old, new) => graft.apply old new)
    -- Several tactics took the token's place in a sequence, with separators between them.
    let index ← olds.findIdx? graft.isToken
    guard (kind == nullKind && graft.token.mode == .tactic && olds.size < news.size)
    let stop := index + 1 + (news.size - olds.size)
    let fill := news.extract index stop
    let spliced (middle : Syntax) := news.extract 0 index ++ #[middle] ++ news.extract stop news.size
    guard (graft.covers fill && graft.keeps old (new.setArgs (spliced olds[index]!)))
    modify (· ++ fill)
    return new.setArgs (spliced (tacticProbe graft.probe (mkNullNode fill).getSepArgs))

end Proofgrove
