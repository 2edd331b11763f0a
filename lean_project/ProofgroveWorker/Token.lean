import ProofgroveWorker.Probe

/-! The `sorry` and `admit` tokens of a parsed command. -/

namespace Proofgrove
open Lean

inductive Mode where
  | tactic
  | term
  /-- A step in `grind =>`. -/
  | grind
  /-- Stored to be run elsewhere, or part of a language other than terms and tactics. -/
  | inert
  deriving BEq, ToJson, Inhabited

structure Token where
  start : Nat
  stop : Nat
  mode : Mode
  /-- The enclosing declaration's name as written, for a token that elaboration never reaches. -/
  written : Name
  provesTermination : Bool
  /-- Where the step, the case or the declaration that holds the token begins. -/
  owner : Nat
  deriving Inhabited

def modeOf? : Syntax → Option Mode
  | .node _ kind #[.atom (.original ..) word] =>
    if kind == ``Parser.Term.sorry then some .term
    else if kind == ``Parser.Tactic.tacticSorry || kind == ``Parser.Tactic.tacticAdmit then
      some .tactic
    else if kind.getPrefix == grindTacticKind.getPrefix && (word == "sorry" || word == "admit") then
      some .grind
    else if word == "sorry" || word == "admit" then some .inert
    else none
  | _ => none

/-- Lean keeps the syntax under these nodes and runs it at each use. -/
private def storesSyntax (stx : Syntax) : Bool :=
  [``Parser.Term.binderTactic, ``Parser.Command.notation, ``Parser.Command.mixfix,
    ``Parser.Command.variable].contains stx.getKind

private def writtenName? (stx : Syntax) : Option Name := do
  let id ← (stx.getArgs.flatMap fun child => #[child, child[0]]).find?
    (·.isOfKind ``Parser.Command.declId)
  return id[0].getId

/-- Besides tactics, these are what a block is indented against. -/
private def ownerKinds : List Name :=
  [``Parser.Command.declaration, ``Parser.Term.matchAlt, ``Parser.Tactic.inductionAlt,
   ``Parser.Term.structInstField, ``Parser.Term.letRecDecl, ``Parser.Term.have, ``Parser.Term.let,
   ``Parser.Term.doSeqItem, ``Parser.Termination.decreasingBy, ``calcFirstStep, ``calcStep]

/-- The tokens in file order. One inside a quotation is data, and is left out. -/
partial def tokensOf (stx : Syntax) : Array Token :=
  go { (default : Token) with mode := .tactic, owner := startByte stx } false #[] stx
where
  /-- `outer` has what the nodes around `stx` say of its tokens. -/
  go (outer : Token) (isTactic : Bool) (found : Array Token) (stx : Syntax) :=
    if let some mode := modeOf? stx then
      -- The alternatives of an ambiguous parse repeat a token.
      if found.back?.any (startByte stx ≤ ·.start) then found
      else found.push { outer with start := startByte stx, stop := stopByte stx
                                   mode := if outer.mode == .inert then .inert else mode }
    else if stx.isQuot then found
    else
      let outer := { outer with
        written := (writtenName? stx).getD outer.written
        mode := if storesSyntax stx then .inert else outer.mode
        provesTermination := outer.provesTermination || stx.isOfKind ``Parser.Termination.decreasingBy
        owner := if isTactic || ownerKinds.contains stx.getKind then startByte stx else outer.owner }
      let isBlock := stx.isOfKind ``Parser.Tactic.tacticSeq1Indented
      (if isBlock then stx[0] else stx).getArgs.foldl (go outer isBlock) found

/-- Wraps each token that is not inert in a probe. -/
def probeTokens (id : Nat) (stx : Syntax) (probeTerm := termProbe) : Syntax :=
  Id.run <| stx.replaceM fun node =>
    if node.isQuot || storesSyntax node then some node
    else match modeOf? node with
      | some .tactic => some (tacticProbe id #[node])
      | some .term => some (probeTerm id node)
      | some .grind => some (grindProbe id node)
      | _ => none

end Proofgrove
