import Lean
import Std.Sync.Mutex

/-!
The two pipes to the engine, one JSON object a line, and the records that several requests share.
`engine/lean/protocol.py` declares the same records.
-/

namespace Proofgrove
open Lean

/-- Lines count from 1; columns count code points from 0. -/
structure Place where
  line : Nat
  column : Nat
  deriving ToJson, FromJson, BEq, Inhabited

def Place.of (position : Position) : Place := ⟨position.line, position.column⟩

def Place.ofByte (map : FileMap) (byte : Nat) : Place := .of (map.toPosition ⟨byte⟩)

def Place.toByte (place : Place) (map : FileMap) : Nat :=
  (map.ofPosition ⟨place.line, place.column⟩).byteIdx

def startByte (stx : Syntax) : Nat := stx.getPos?.map (·.byteIdx) |>.getD 0

def stopByte (stx : Syntax) : Nat := stx.getTailPos?.map (·.byteIdx) |>.getD 0

def sliceBytes (text : String) (start stop : Nat) : String :=
  String.fromUTF8! (text.toUTF8.extract start stop)

/-- Why a candidate or a fill was turned down. -/
structure Fault where
  kind : String
  message : String
  place : Option Place := none
  /-- What a proof should do without, where that is known. -/
  names : Array String := #[]
  deriving ToJson, Inhabited

/-- The kinds of message that the user's build makes errors, with `lean -E`. -/
initialize errorKinds : IO.Ref (Array Name) ← IO.mkRef #[]

def Fault.ofMessage (message : Message) : BaseIO Fault :=
  let kind := if message.data.hasTag (· == `hasSorry) then "sorry"
    else if message.data.hasTag (·.getRoot == `linter) then "linter" else "lean"
  return { kind, message := ← message.data.toString, place := Place.of message.pos }

def errorsOf (log : MessageLog) : BaseIO (Array Fault) := do
  let kinds ← errorKinds.get
  (log.toArray.filter fun message => message.severity == .error || kinds.contains message.kind).mapM
    Fault.ofMessage

/-- The way back to the engine for one request. -/
structure Reply where
  id : Nat
  pipe : Std.Mutex IO.FS.Handle

/-- A failed write means that the engine is gone; the main loop then meets the end of its input. -/
def Reply.write (reply : Reply) (key : String) (value : Json) : BaseIO Unit := do
  let line := (Json.mkObj [("id", toJson reply.id), (key, value)]).compress.push '\n'
  discard <| EIO.toBaseIO <| reply.pipe.atomically (m := IO) do
    let pipe ← get
    pipe.putStr line
    pipe.flush

def Reply.send [ToJson α] (reply : Reply) (value : α) : BaseIO Unit :=
  reply.write "value" (toJson value)

end Proofgrove
