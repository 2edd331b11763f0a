import ProofgroveWorker.Compat
import ProofgroveWorker.Libraries
import ProofgroveWorker.Wire

/-!
Syntax that a candidate may not contain, in its text or behind the user's macros. It is refused
before any of the candidate runs. `CodeGuard.lean` stops what only shows once it runs.
-/

namespace Proofgrove
open Lean Elab

def userMacros (env : Environment) (stx : Syntax) : List Macro :=
  (macroAttribute.getEntries env stx.getKind).filterMap fun entry =>
    if isUserDeclared env entry.declName then some entry.value else none

private def runsCode : List String :=
  ["run_tac", "run_conv", "by_elab", "eval%", "include_str", "native_decide",
   "bv_decide", "bv_decide?", "bv_check", "epr", "polyrith"]

/-- The kernel runs compiled code for these, without the compiler being asked. -/
private def nativeReductions : List Name := [`reduceBool, `reduceNat, `ofReduceBool, `ofReduceNat]

/-- Options that only steer elaboration or display. Others can skip checks or name a program. -/
private def harmlessOptions : List Name :=
  [`maxHeartbeats, `maxRecDepth, `maxSynthPendingDepth, `synthInstance, `exponentiation, `linter,
   `pp, `backward, `tactic, `grind, `simprocs, `smartUnfolding, `autoImplicit, `push_neg, `hygiene]

private def optionRefusal? (stx : Syntax) : Option String := do
  -- Mathlib's `sudo set_option` has a word before it.
  let index ← stx.getArgs.findIdx? (·.getAtomVal == "set_option")
  let name := stx[index + 1].getId.eraseMacroScopes
  if !harmlessOptions.contains name.getRoot then
    return s!"a proof may not set the option `{name}`"
  guard (name.components.getLast? == some `maxHeartbeats && stx.getArgs.any (·.isNatLit? == some 0))
  return "a proof may not switch the heartbeat limit off"

private def refusal? (stx : Syntax) : TermElabM (Option String) := do
  if stx.isIdent then
    let name := stx.getId.eraseMacroScopes
    unless name.components.getLast?.any nativeReductions.contains do return none
    let readings ← Compat.resolveName name
    if !readings.isEmpty && readings.all (·.1.getRoot != `Lean) then return none
    return s!"`{name}` runs code outside Lean's kernel"
  let word := stx[0].getAtomVal
  if runsCode.contains word || stx.isOfKind ``Parser.Term.unsafe then
    return s!"`{word}` runs code outside Lean's kernel"
  if let some message := optionRefusal? stx then return message
  -- `#leansearch`, `#loogle` and their kin reach the network.
  if word.startsWith "#" then
    let tactics := (Parser.parserExtension.getState (← getEnv)).categories.find? `tactic
    if tactics.any (·.kinds.contains stx.getKind) || stx.getKind.getRoot == `LeanSearchClient then
      return s!"`{word}` is a command, not a proof step"
  return none

/-- `expanded` are the macros on the way here, which may call themselves. -/
private partial def findRefusal? (stx : Syntax) (expanded : List Name) :
    TermElabM (Option (Syntax × String)) := do
  if let some message ← refusal? stx then return (stx, message)
  if let some found ← stx.getArgs.findSomeM? (findRefusal? · expanded) then return found
  if expanded.contains stx.getKind then return none
  (userMacros (← getEnv) stx).findSomeM? fun expand => do
    let some expansion ← observing? (liftMacroM (expand stx)) | return none
    return (← findRefusal? expansion (stx.getKind :: expanded)).map (stx, ·.2)

def forbiddenSyntax? (map : FileMap) (stx : Syntax) : TermElabM (Option Fault) :=
  return (← findRefusal? stx []).map fun (node, message) =>
    { kind := "refused", message, place := Place.ofByte map (startByte node) }

/-- `exact?`, `simp?`, `try?` and the like: tactics that look for a script and print it. -/
def isSearchTactic (stx : Syntax) : Bool :=
  let word := stx[0].getAtomVal
  word.front.isAlpha && word.contains '?' || word == "hint"

end Proofgrove
