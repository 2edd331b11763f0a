import ProofgroveWorker.Document
import ProofgroveWorker.Sorries
import ProofgroveWorker.ForbiddenSyntax

/-! The sorries that are no token: those that a macro, `stop`, `apply?` or `sorryAx` leaves. -/

namespace Proofgrove
open Lean Elab

/-- The tactics of the common libraries that can admit a goal without an error. -/
private def admitting : List String :=
  ["stop", "apply?", "rw?", "hint", "plausible", "slim_check", "sorry_if_sorry", "impossible"]

private def mayAdmit (env : Environment) (stx : Syntax) : Bool :=
  if stx.isIdent then stx.getId.components.contains ``sorryAx
  else admitting.contains stx[0].getAtomVal || stx matches .node .. &&
    (isUserDeclared env stx.getKind || !(userMacros env stx).isEmpty)

/-- A default tactic or a macro that holds a sorry, which Lean may run without its being named. -/
private def insertsSorry (info : ConstantInfo) : Bool :=
  let isWord (e : Expr) := e matches .lit (.strVal "sorry") | .lit (.strVal "admit")
  [``Syntax, ``Macro].any info.type.isConstOf && (info.value?.bind (·.find? isWord)).isSome

/-- Whether any proof may hold a sorry, whatever its text is. -/
def Document.hasImplicitSorries (document : Document) : Bool :=
  (userConstants (document.commands.back?.elim document.first (·.result.after)).env).any insertsSorry

/-- A theorem's statement is elaborated anyway, so only its proof can hide anything. -/
private def FileCommand.suspect? (command : FileCommand) : Option Syntax :=
  let value := command.parsed.stx.find? fun node => command.deferred.isSome &&
    [``Parser.Command.declValSimple, ``Parser.Command.declValEqns,
      ``Parser.Command.whereStructInst].contains node.getKind
  (value.filter (stopByte · == stopByte command.parsed.stx) |>.getD command.parsed.stx).find?
    (mayAdmit command.result.after.env)

private def FileCommand.hiddenSorries (command : FileCommand) (input : Parser.InputContext)
    (hasImplicit : Bool) : BaseIO (Array Place) := do
  let (suspect?, map) := (command.suspect?, input.fileMap)
  let isSuspect := hasImplicit || suspect?.isSome
  if command.deferred.isSome && !isSuspect then return #[]
  let mut result ← command.deferred.elim (pure command.result) (Task.get <$> ·.start)
  let isExample := (command.parsed.stx.find? (·.isOfKind ``Parser.Command.example)).isSome
  if isSuspect && isExample && !command.before.state.scopes.head!.opts.getBool `warn.sorry true then
    result ← (command.before.set `warn.sorry true).elaborate input command.parsed (async := false)
  let warning? := result.log.get.toArray.find? (·.data.hasTag (· == `hasSorry))
  if warning?.isNone && !isSuspect then return #[]
  let hasFailed := (← errorsOf result.log.get).any (·.kind != "sorry")
  let added := addedBetween command.before.env result.after.env
  let fallback := suspect?.map (Place.ofByte map <| startByte ·)
  -- An `example` leaves no constant.
  if added.isEmpty then
    return if warning?.isSome && !hasFailed && command.tokens.isEmpty
      then (fallback <|> warning?.map (Place.of ·.pos)).toArray else #[]
  let places := (sorriesIn (termsOf added)).filterMap fun e =>
    if hasFailed && e.isSyntheticSorry then none else placeOfSorry? e <|> fallback
  return places.toList.eraseDups.toArray.filter fun place =>
    let byte := place.toByte map
    command.before.byte ≤ byte && byte < command.parsed.stop && command.tokens.all (·.start != byte)

def Document.hiddenSorries (document : Document) : BaseIO (Array Place) :=
  let hasImplicit := document.hasImplicitSorries
  document.commands.flatMapM (·.hiddenSorries document.input hasImplicit)

end Proofgrove
