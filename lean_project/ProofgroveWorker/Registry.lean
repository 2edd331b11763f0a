import Lean

/-! Gives numbers to values, so that syntax and options, which hold only data, can refer to them. -/

namespace Proofgrove

/-- The last number given out, and the entries. Numbers start at 1. -/
abbrev Registry (α : Type) := IO.Ref (Nat × Std.HashMap Nat α)

def Registry.new : BaseIO (Registry α) := IO.mkRef (0, {})

def Registry.add (registry : Registry α) (value : α) : BaseIO Nat :=
  registry.modifyGet fun (last, entries) => (last + 1, last + 1, entries.insert (last + 1) value)

def Registry.remove (registry : Registry α) (id : Nat) : BaseIO Unit :=
  registry.modify fun (last, entries) => (last, entries.erase id)

def Registry.entries (registry : Registry α) : BaseIO (Std.HashMap Nat α) :=
  return (← registry.get).2

/-- Registers `value` for as long as `action` runs. -/
def Registry.during [Monad m] [MonadLiftT BaseIO m] [MonadFinally m] (registry : Registry α)
    (value : α) (action : Nat → m β) : m β := do
  let id ← registry.add value
  try action id finally registry.remove id

end Proofgrove
