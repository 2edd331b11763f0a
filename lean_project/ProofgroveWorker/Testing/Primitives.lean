import ProofgroveWorker.Testing.Value

/-! Functions on numbers and strings that are computed directly, and not by their definitions. -/

namespace Proofgrove
open Lean Value

structure Primitive where
  arity : Nat
  /-- Takes evaluated data. It gives nothing where the result would be too large. -/
  run : Array Value → Option Value

private def maxBits := 4096

private def onNats (f : Nat → Nat → Option Value) : Primitive :=
  ⟨2, fun | #[nat a, nat b] => f a b | _ => none⟩

private def onInts (f : Int → Int → Option Value) : Primitive :=
  ⟨2, fun | #[int a, int b] => f a b | _ => none⟩

private def onNat (f : Nat → Value) : Primitive := ⟨1, fun | #[nat a] => f a | _ => none⟩

private def onString (f : String → Value) : Primitive := ⟨1, fun | #[string s] => f s | _ => none⟩

private def natural (f : Nat → Nat → Nat) := onNats fun a b => nat (f a b)

private def integer (f : Int → Int → Int) := onInts fun a b => int (f a b)

private def within (bits : Nat) (result : Unit → Value) : Option Value :=
  if bits ≤ maxBits then result () else none

private def pushed (text : String) (character : Value) := text.push (.ofNat character.toNat)

/-- Names are not checked, because some exist only in some releases. -/
def primitive? : Name → Option Primitive
  | `Nat.zero => some ⟨0, fun _ => nat 0⟩
  | `Nat.succ => onNat (nat ·.succ)
  | `Nat.log2 => onNat (nat ·.log2)
  | `Nat.add => natural (· + ·)
  | `Nat.sub => natural (· - ·)
  | `Nat.div => natural (· / ·)
  | `Nat.mod => natural (· % ·)
  | `Nat.gcd => natural Nat.gcd
  | `Nat.land => natural (· &&& ·)
  | `Nat.lor => natural (· ||| ·)
  | `Nat.xor => natural (· ^^^ ·)
  | `Nat.mul => onNats fun a b => within (a.log2 + b.log2) fun _ => nat (a * b)
  | `Nat.pow => onNats fun a b => within ((a.log2 + 1) * b) fun _ => nat (a ^ b)
  | `Nat.shiftLeft => onNats fun a b => within (a.log2 + b) fun _ => nat (a <<< b)
  | `Nat.shiftRight => onNats fun a b => within b fun _ => nat (a >>> b)
  | `Nat.beq => onNats fun a b => ofBool (a == b)
  | `Nat.ble => onNats fun a b => ofBool (a ≤ b)
  | `Nat.decEq => onNats fun a b => ofDecision (a == b)
  | `Nat.decLe => onNats fun a b => ofDecision (a ≤ b)
  | `Nat.decLt => onNats fun a b => ofDecision (a < b)
  | `Int.ofNat => onNat (int ·)
  | `Int.negSucc => onNat (int <| .negSucc ·)
  | `Int.add => integer (· + ·)
  | `Int.sub => integer (· - ·)
  | `Int.ediv => integer (· / ·)
  | `Int.emod => integer (· % ·)
  | `Int.mul => onInts fun a b => within (a.natAbs.log2 + b.natAbs.log2) fun _ => int (a * b)
  | `Int.decEq => onInts fun a b => ofDecision (a == b)
  | `Int.decLe => onInts fun a b => ofDecision (a ≤ b)
  | `Int.decLt => onInts fun a b => ofDecision (a < b)
  | `Char.ofNat => onNat (ofChar <| .ofNat ·)
  | `String.length => onString (nat ·.length)
  | `String.toList | `String.data => onString (ofList <| ·.toList.map ofChar)
  | `String.ofList | `String.mk => some ⟨1, fun list => string (list[0]!.toList.foldl pushed "")⟩
  | `String.push => some ⟨2, fun | #[string s, c] => string (pushed s c) | _ => none⟩
  | `String.append => some ⟨2, fun
    | #[string a, string b] => within (a.length + b.length) fun _ => string (a ++ b)
    | _ => none⟩
  | `String.decEq => some ⟨2, fun texts => ofDecision (texts[0]! == texts[1]!)⟩
  | _ => none

end Proofgrove
