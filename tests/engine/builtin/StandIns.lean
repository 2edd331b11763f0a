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

structure Equiv (α β : Type) where
  toFun : α → β
  invFun : β → α

structure Finset (α : Type) where
  card : ℕ
instance {α : Type} : Membership α (Finset α) := ⟨fun _ _ => True⟩
def Finset.range (n : ℕ) : Finset ℕ := ⟨n⟩
def Finset.sum (s : Finset ℕ) (f : ℕ → ℕ) := f s.card
