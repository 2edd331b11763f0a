import ProofgroveWorker.State
import ProofgroveWorker.ForbiddenSyntax

/-! Parses a candidate into its top-level tactics, with the notation in force at the hole. -/

namespace Proofgrove
open Lean Parser

structure Candidate where
  index : Nat
  map : FileMap
  /-- The tactics that stand whole before any syntax error. -/
  tactics : Array Syntax
  /-- What stops the candidate after those tactics. -/
  fault : Option Fault
  deriving Inhabited

private def topLevelTactics (sequence : Syntax) : Array Syntax :=
  if sequence[0].isOfKind ``Tactic.tacticSeq1Indented then sequence[0][0].getSepArgs
  else #[sequence]

private def deepestNesting := 500

/-- The parser recurses once for each open bracket, and has no guard against a full stack. -/
private def nestingOf (text : String) : Nat :=
  Prod.snd <| text.foldl (init := (0, 0)) fun (depth, deepest) character =>
    if character matches '(' | '[' | '{' | '⟨' then (depth + 1, max deepest (depth + 1))
    else if character matches ')' | ']' | '}' | '⟩' then (depth - 1, deepest)
    else (depth, deepest)

def Candidate.parse (state : ProofState) (index : Nat) (text : String) : BaseIO Candidate := do
  let input := mkInputContext text "<candidate>"
  let map := input.fileMap
  if nestingOf text > deepestNesting then
    let message := s!"brackets are nested over {deepestNesting} deep; name the parts with `have`"
    return { index, map, tactics := #[], fault := some { kind := "refused", message } }
  let env := state.coreState.env
  let core := state.holeContext.coreContext
  let context := { env, options := core.options, currNamespace := core.currNamespace
                   openDecls := core.openDecls }
  let parsed := (andthenFn whitespace Tactic.tacticSeq.fn).run input context (getTokenTable env)
    (mkParserState map.source)
  let sequence := if parsed.stxStack.isEmpty then .missing else parsed.stxStack.back
  let mut tactics := topLevelTactics sequence
  let mut fault : Option Fault := none
  let error? := parsed.allErrors[0]?.map fun (position, _, error) => (position, toString error)
  let leftOver? := if input.atEnd parsed.pos then none else some (parsed.pos, "expected a tactic")
  if let some (position, message) := error? <|> leftOver? then
    let place := Place.of (map.toPosition position)
    fault := some { kind := "syntax", message, place }
    tactics := tactics.takeWhile fun tactic =>
      !tactic.hasMissing && (Place.ofByte map (stopByte tactic)).line < place.line
  else if tactics.isEmpty then
    fault := some { kind := "syntax", message := "expected a tactic" }
  match ← (state.query (forbiddenSyntax? map (mkNullNode tactics))).toBaseIO with
  | .ok none => return { index, map, tactics, fault }
  | .ok refusal => return { index, map, tactics := #[], fault := refusal }
  | .error error =>
    return { index, map, tactics := #[], fault := some { kind := "refused", message := toString error } }

/-- Where a tactic stands, and the tactics of each block in it. -/
structure Span where
  start : Place
  stop : Place
  blocks : Array (Array Span)
  deriving ToJson, Inhabited

private partial def blocksIn (stx : Syntax) : Array (Array Syntax) :=
  if stx.isOfKind ``Tactic.tacticSeq1Indented then #[stx[0].getSepArgs] else stx.getArgs.flatMap blocksIn

partial def Span.of (map : FileMap) (tactic : Syntax) : Span :=
  { start := .ofByte map (startByte tactic), stop := .ofByte map (stopByte tactic)
    blocks := (blocksIn tactic).map (·.map (Span.of map)) }

/-- The text up to the end of tactic `depth`. Candidates that agree on it share that much work. -/
def Candidate.prefix (candidate : Candidate) (depth : Nat) : String :=
  sliceBytes candidate.map.source 0 (stopByte candidate.tactics[depth]!)

end Proofgrove
