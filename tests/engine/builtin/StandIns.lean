/-! Mathlib's names and notation with no meaning, so that its goals can be stated without it. -/

notation "ℕ" => Nat
notation "ℤ" => Int
notation "ℚ" => Rat

macro "numbers " name:ident : command => `(
  structure $name where
  instance {n : Nat} : OfNat $name n := ⟨{}⟩
  instance : Add $name := ⟨fun a _ => a⟩
  instance : Mul $name := ⟨fun a _ => a⟩
  instance : Div $name := ⟨fun a _ => a⟩
  instance : LE $name := ⟨Eq⟩
  instance : LT $name := ⟨Eq⟩
  instance : NatPow $name := ⟨fun a _ => a⟩
  instance : Pow $name $name := ⟨fun a _ => a⟩)

numbers Real
numbers Complex
notation "ℝ" => Real

def Complex.I : Complex := {}
def Real.sqrt (x : ℝ) := x
def Real.log (x : ℝ) := x
def Int.floor (_ : ℝ) : ℤ := 0
def abs {α : Type} (x : α) := x
def Nat.ModEq (n a b : ℕ) := a % n = b % n
prefix:max "√" => Real.sqrt
notation "⌊" x "⌋" => Int.floor x

class Monoid (α : Type) extends Mul α, One α, NatPow α
class Group (α : Type) extends Monoid α, Inv α

structure Finset (α : Type) where
  card : ℕ
def Finset.range (n : ℕ) : Finset ℕ := ⟨n⟩
def Finset.sum (s : Finset ℕ) (f : ℕ → ℕ) := f s.card
