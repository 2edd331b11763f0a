import ProofgroveWorker.Axioms
import ProofgroveWorker.CodeGuard

/-!
Every use of Lean's front end: imports, the command parser and the command elaborator. This API
moves between releases, so the rest of the worker sees only `Checkpoint`, `Parsed` and `Elaborated`.
-/

namespace Proofgrove
open Lean Elab

/-- Lean's state between two commands. -/
structure Checkpoint where
  parser : Parser.ModuleParserState
  state : Command.State

def Checkpoint.env (point : Checkpoint) : Environment := point.state.env

def Checkpoint.byte (point : Checkpoint) : Nat := point.parser.pos.byteIdx

def Checkpoint.namespace (point : Checkpoint) : Name := point.state.scopes.head!.currNamespace

/-- `text` must have its line endings normalised already. -/
def inputOf (fileName text : String) : Parser.InputContext :=
  Parser.mkInputContext text fileName (normalizeLineEndings := false)

/-- A file's imports and mode, and where its first command starts. -/
structure Header where
  imports : Array Import
  isModule : Bool
  parser : Parser.ModuleParserState

def Header.sameImports (a b : Header) : Bool :=
  a.isModule == b.isModule && toJson a.imports == toJson b.imports

private def throwFirstError (log : MessageLog) : IO Unit := do
  if let some fault := (← errorsOf log)[0]? then throw <| .userError fault.message

def parseHeader (input : Parser.InputContext) : IO Header := do
  let (stx, parser, log) ← Parser.parseHeader input
  throwFirstError log
  return { imports := HeaderSyntax.imports stx, isModule := HeaderSyntax.isModule stx, parser }

private def lintOption := `proofgrove.lint

/-- Loads the imports, options and plugins that `lake setup-file` described in `setup`. -/
def importHeader (input : Parser.InputContext) (header : Header) (sysroot : System.FilePath)
    (setup : Json) : IO Checkpoint := do
  let roots := importRoots setup
  let setup : ModuleSetup ← IO.ofExcept (fromJson? setup)
  initSearchPath sysroot
  unsafe enableInitializersExecution
  unsafe installCodeGuard
  setup.dynlibs.forM loadDynlib
  let options := setup.options.toOptions
  let (env, log) ← Compat.importAll setup header.imports header.isModule options input
  searchPathRef.modify (· ++ roots)
  if env.header.moduleNames.isEmpty then throwFirstError log
  -- Linters take a large share of a Mathlib file's time, so they run only when asked to.
  Command.lintersRef.modify (·.map fun linter => { linter with run := fun stx => do
    if (← getOptions).getBool lintOption then linter.run stx })
  let state := Command.mkState env {} (← Language.Lean.reparseOptions options)
  return { parser := header.parser, state := { state with infoState.enabled := false } }

structure Parsed where
  stx : Syntax
  parser : Parser.ModuleParserState
  log : MessageLog

def Parsed.stop (parsed : Parsed) : Nat := parsed.parser.pos.byteIdx

def Parsed.isLast (parsed : Parsed) : Bool := Parser.isTerminalCommand parsed.stx

/-- Whether a linter's warning about the command would fail the user's build. -/
def Checkpoint.failsOnWarnings (point : Checkpoint) (parsed : Parsed) : BaseIO Bool :=
  return warningAsError.get point.state.scopes.head!.opts || !(← errorKinds.get).isEmpty
    || (parsed.stx.find? fun node => node.isOfKind ``guardMsgsCmd || node.getId == `warningAsError).isSome

def Checkpoint.parse (point : Checkpoint) (input : Parser.InputContext) : Parsed :=
  let scope := point.state.scopes.head!
  let context := { env := point.env, options := scope.opts
                   currNamespace := scope.currNamespace, openDecls := scope.openDecls }
  let (stx, parser, log) := Parser.parseCommand input context point.parser {}
  { stx, parser, log }

structure Elaborated where
  after : Checkpoint
  /-- Reading it waits for whatever part of the command still runs in the background. -/
  log : Thunk MessageLog
  trees : Array InfoTree := #[]

/-- How much Lean records and checks beyond the command itself. Each includes the one before. -/
inductive Detail where
  | plain
  | trees
  | linters
  deriving BEq

/-- The line of each command that Lean is at work on, and the millisecond at which it began. -/
private initialize runningCommands : Registry (Nat × Nat) ← Registry.new

/-- The line of each command that is under way, and for how many milliseconds. The oldest is first. -/
def commandsUnderWay : BaseIO (Array (Nat × Nat)) := do
  let now ← IO.monoMsNow
  let entries := (← runningCommands.entries).toArray.qsort (·.1 < ·.1)
  return entries.map fun (_, line, since) => (line, now - since)

def Checkpoint.set (point : Checkpoint) (option : Name) (value : Bool) : Checkpoint :=
  { point with state.scopes := point.state.scopes.modifyHead fun scope =>
      { scope with opts := scope.opts.setBool option value } }

/-- Elaborates one command. With `async`, proofs go on in the background, on all cores. -/
def Checkpoint.elaborate (point : Checkpoint) (input : Parser.InputContext) (parsed : Parsed)
    (async : Bool) (detail : Detail := .plain) (cancelTk? : Option IO.CancelToken := none) :
    BaseIO Elaborated := do
  let id ← runningCommands.add ((Place.ofByte input.fileMap (startByte parsed.stx)).line, ← IO.monoMsNow)
  let ref ← IO.mkRef { ((point.set `Elab.async async).set lintOption (detail == .linters)).state with
    infoState.enabled := detail != .plain }
  let context : Command.Context := {
    cmdPos := point.parser.pos, fileName := input.fileName, fileMap := input.fileMap
    snap? := none, cancelTk? }
  discard <| EIO.toBaseIO <| withLogging (Command.elabCommandTopLevel parsed.stx) context ref
  let state ← ref.get
  discard <| BaseIO.mapTask (fun _ => runningCommands.remove id) state.env.checked (sync := true)
  let tasks := state.snapshotTasks
  let log := parsed.log ++ state.messages
  return {
    trees := state.infoState.trees.toArray
    after := { parser := parsed.parser
               state := { state with messages := {}, snapshotTasks := #[], traceState := {} } }
    log := Thunk.mk fun _ =>
      (tasks.flatMap (·.get.getAll)).foldl (· ++ ·.diagnostics.msgLog) log }

/--
Elaborates a theorem with `sorry` for its proof. Gives nothing for other commands, and where later
ones could tell the difference: `:= rfl` makes a `dsimp` lemma, and `where` declares more theorems.
-/
def Checkpoint.elaborateStatements (point : Checkpoint) (input : Parser.InputContext)
    (parsed : Parsed) : BaseIO (Option Elaborated) := do
  let has (test : Syntax → Bool) := (parsed.stx.find? test).isSome
  let options := point.state.scopes.head!.opts
  if !has (["theorem", "lemma"].contains ·.getAtomVal)
      || has (fun node => node.isQuot || node.isOfKind ``Parser.Term.letRecDecl)
      || has (fun node => node.isOfKind ``Parser.Command.declValSimple && node[1].getId == `rfl)
      || [`debug.proofAsSorry, `deprecated.oldSectionVars].any (options.getBool ·) then
    return none
  let result ← (point.set `debug.proofAsSorry true).elaborate input parsed (async := true)
  return some { result with after := result.after.set `debug.proofAsSorry false }

end Proofgrove
