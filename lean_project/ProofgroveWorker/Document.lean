import ProofgroveWorker.Origins
import ProofgroveWorker.SorryGoal

/-! A file, elaborated as far as was asked, with the state kept at every hole. -/

namespace Proofgrove
open Lean Elab Tactic

structure FileCommand where
  before : Checkpoint
  parsed : Parsed
  result : Elaborated
  tokens : Array Token
  sorryGoals : Array SorryGoal := #[]
  /-- Set if it has tokens. -/
  preceding : Option Preceding := none
  /-- Likewise. It holds nothing until the gate first needs it. -/
  origins : Option (IO.Ref (Option Origins)) := none
  deferred : Option Deferred := none

structure Document where
  input : Parser.InputContext
  header : Header
  first : Checkpoint
  /-- A prefix of the file's commands. -/
  commands : Array FileCommand := #[]

def Document.text (document : Document) : String := document.input.fileMap.source

private def runCommand (input : Parser.InputContext) (before : Checkpoint)
    (earlier : Array FileCommand) : BaseIO FileCommand := do
  let parsed := before.parse input
  let tokens := tokensOf parsed.stx
  if tokens.isEmpty then
    let some result ← before.elaborateStatements input parsed
      | return { before, parsed, tokens, result := ← before.elaborate input parsed (async := true) }
    -- Only with `async` do auxiliary lemmas get the same names with and without the proof.
    let inFull := do
      let full ← before.elaborate input parsed (async := true)
      discard <| errorsOf full.log.get
      return full
    return { before, parsed, tokens, result
             deferred := ← Deferred.new before.env result.after.env inFull }
  let first := earlier[0]?.elim before (·.before)
  let whole ← Deferred.new first.env before.env <|
    earlier.foldlM (init := { after := first, log := .pure {} }) fun sofar command =>
      { sofar.after with parser := command.before.parser }.elaborate input command.parsed (async := true)
  let preceding ← Preceding.new (earlier.filterMap (·.deferred)) whole
  let (result, sorryGoals) ← collectSorryGoals input before parsed preceding
  return { before, parsed, result, tokens, preceding, sorryGoals, origins := some (← IO.mkRef none) }

/-- Few proofs are started at a time, so that one which the gate needs does not wait for all. -/
def errorsIn (commands : Array FileCommand) : BaseIO (Array Fault) := do
  let mut errors := #[]
  for command in commands, index in [0:commands.size] do
    (commands.extract index (index + 8)).forM (·.deferred.forM (discard ·.start))
    let result ← command.deferred.elim (pure command.result) (Task.get <$> ·.start)
    errors := errors ++ (← errorsOf result.log.get)
  return errors

def Document.reaches (document : Document) (byte : Nat) : Bool :=
  document.commands.back?.any fun last => byte < last.parsed.stop || last.parsed.isLast

/-- Elaborates up to the command that holds `byte`. -/
def Document.advance (document : Document) (byte : Nat) : BaseIO Document := do
  let mut commands := document.commands
  while !Document.reaches { document with commands } byte do
    let before := commands.back?.map (·.result.after) |>.getD document.first
    commands := commands.push (← runCommand document.input before commands)
  return { document with commands }

/-- Moves to another version of the text, keeping the commands above the first change. -/
def Document.revise (document : Document) (text : String) : IO Document := do
  if text == document.text then return document
  let input := inputOf document.input.fileName text
  let header ← parseHeader input
  unless header.sameImports document.header do throw <| .userError "the imports changed"
  let change := (document.text.firstDiffPos text).byteIdx
  -- The parser looks ahead, so a change just after a command can still alter it.
  let commands := (document.commands.takeWhile (·.parsed.stop ≤ change)).popWhile fun command =>
    let parsed := command.before.parse input
    parsed.stop != command.parsed.stop || !parsed.stx.structEq command.parsed.stx
  return { input, header, commands, first := { document.first with parser := header.parser } }

/-- The elaborated commands that overlap the bytes from `start` to `stop`, both included. -/
def Document.between (document : Document) (start stop : Nat) : Array FileCommand :=
  document.commands.filter fun command => command.before.byte ≤ stop && start < command.parsed.stop

end Proofgrove
