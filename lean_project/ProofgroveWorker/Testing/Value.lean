import Lean

/-! What a term evaluates to. Types and propositions are values too. -/

namespace Proofgrove
open Lean

private opaque CellType : NonemptyType

/-- An `IO.Ref Value`, which an inductive type cannot hold under its own name. -/
def Cell := CellType.type

instance : Nonempty Cell := CellType.property

inductive Value where
  | nat (n : Nat)
  | int (n : Int)
  | string (text : String)
  /-- A constructor, its place among its type's constructors, and its fields. -/
  | built (constructor : Name) (index : Nat) (fields : Array Value)
  /-- A `fun` or a `∀`, with the values of its loose variables. -/
  | closure (environment : List Value) (binder : Expr)
  | table (domain : Value) (entries : Array (Value × Value)) (otherwise : Value)
  /-- An inductive type or predicate, or a constant that waits for more arguments. -/
  | applied (name : Name) (arguments : Array Value)
  | sort (isProp : Bool)
  | proof
  /-- Whatever needs this value gets stuck. -/
  | unknown
  /-- The cell holds a `suspended` term until its value is first needed, and then the value. -/
  | lazy (cell : Cell)
  | suspended (environment : List Value) (term : Expr)
  deriving Inhabited

def Cell.ref (cell : Cell) : IO.Ref Value := unsafe unsafeCast cell

def Cell.new (content : Value) : BaseIO Cell := do
  let ref ← IO.mkRef content
  return unsafe unsafeCast ref

namespace Value

/-- For evaluated data. A function or a proposition equals nothing. -/
protected partial def beq : Value → Value → Bool
  | nat a, nat b => a == b
  | int a, int b => a == b
  | string a, string b => a == b
  | built _ i as, built _ j bs => i == j && as.isEqv bs Value.beq
  | proof, proof => true
  | _, _ => false

protected partial def hash : Value → UInt64
  | nat n => hash n
  | int n => hash n
  | string text => hash text
  | built _ index fields => fields.foldl (mixHash · ·.hash) (hash index)
  | _ => 7

instance : BEq Value := ⟨Value.beq⟩
instance : Hashable Value := ⟨Value.hash⟩

def ofBool (b : Bool) : Value := if b then built ``Bool.true 1 #[] else built ``Bool.false 0 #[]

def ofDecision (b : Bool) : Value :=
  if b then built ``Decidable.isTrue 1 #[proof] else built ``Decidable.isFalse 0 #[proof]

def ofProp (b : Bool) : Value := applied (if b then ``True else ``False) #[]

def ofFin (n : Nat) : Value := built ``Fin.mk 0 #[nat n, proof]

def ofChar (c : Char) : Value :=
  built ``Char.mk 0 #[built ``UInt32.ofBitVec 0 #[built ``BitVec.ofFin 0 #[ofFin c.toNat]], proof]

def ofList (elements : List Value) : Value :=
  elements.foldr (fun head tail => built ``List.cons 1 #[head, tail]) (built ``List.nil 0 #[])

/-- The number inside a character, a machine word or a `Fin`. -/
partial def toNat : Value → Nat
  | nat n => n
  | built _ _ fields => fields[0]?.elim 0 toNat
  | _ => 0

partial def toList : Value → List Value
  | built _ _ #[head, tail] => head :: tail.toList
  | _ => []

/-- Simpler values of the same type, the simplest first. Data that holds a proof stays as it is. -/
partial def smaller : Value → Array Value
  | nat n => (#[0, n / 2, n - 1].filter (· < n)).map nat
  | int n => (#[0, n.tdiv 2, n - n.sign].filter (·.natAbs < n.natAbs)).map int
  | string text => (Array.range text.length).map fun place => string ((text.toList.eraseIdx place).foldl .push "")
  | built name index fields =>
    if fields.any (· matches proof) then #[] else
    (if name == ``List.cons then fields.extract 1 2 else #[]) ++ fields.zipIdx.flatMap fun (field, place) =>
      field.smaller.map fun field => built name index (fields.set! place field)
  | table domain entries otherwise =>
    (Array.range entries.size).map fun place => table domain (entries.eraseIdx! place) otherwise
  | _ => #[]

/-- The place of the constructor, and its fields. -/
def split? : Value → Option (Nat × Array Value)
  | built _ index fields => some (index, fields)
  | nat 0 => some (0, #[])
  | nat (n + 1) => some (1, #[nat n])
  | int (.ofNat n) => some (0, #[nat n])
  | int (.negSucc n) => some (1, #[nat n])
  | _ => none

end Value
end Proofgrove
