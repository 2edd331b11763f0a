import ProofgroveWorker.Names
import ProofgroveWorker.Testing.Evaluation

/-! A sample as text that Lean reads back, where it knows the type. -/

namespace Proofgrove
open Lean

private def commas (texts : List String) := ", ".intercalate texts

private def asArgument (text : String) : String :=
  if !text.any (fun c => c == ' ' || c == '-') || #['[', '#', '⟨', '"'].any (text.front == ·) then text
  else s!"({text})"

private def asSet (elements : List String) := if elements.isEmpty then "∅" else "{" ++ commas elements ++ "}"

/-- `depth` counts the functions around it. -/
partial def Value.print (value : Value) (isSet := false) (depth := 0) : EvalM String := do
  let print (value : Value) := value.print false depth
  match ← forceAll value with
  | .nat n => return toString n
  | .int n => return toString n
  | .string text => return text.quote
  | .proof => return "by decide"
  | .closure [] function => return toString (← Meta.ppExpr function)
  | .applied name arguments => " ".intercalate <$> ((← citableName name) :: ·) <$> arguments.toList.mapM print
  | character@(.built ``Char.mk ..) => return (Char.ofNat character.toNat).quote
  | list@(.built ``List.nil ..) | list@(.built ``List.cons ..) => return s!"[{commas (← list.toList.mapM print)}]"
  | .built ``Array.mk _ #[list] => return s!"#{← print list}"
  | .built ``Prod.mk _ #[a, b] => return s!"({← print a}, {← print b})"
  | number@(.built ``Fin.mk ..) | number@(.built ``BitVec.ofFin ..) => return toString number.toNat
  | .built `Rat.mk' _ #[.int n, .nat d, _, _] => return if d == 1 then toString n else s!"{n} / {d}"
  | .built `Finset.mk _ #[.built _ _ #[_, list], _] => asSet <$> list.toList.mapM print
  | .built ``Quot.mk _ #[_, element] => return s!"Quot.mk _ {asArgument (← print element)}"
  | .built name _ fields =>
    let .constructor info _ ← meaning name | stuck
    let isExplicit (position : Nat) :=
      (info.type.getForallBodyMaxDepth (info.numParams + position)).binderInfo.isExplicit
    let shown ← (fields.zipIdx.filter (isExplicit ·.2)).toList.mapM (print ·.1)
    if isStructure (← getEnv) info.induct then return s!"⟨{commas shown}⟩"
    return " ".intercalate ((← citableName name) :: shown.map asArgument)
  | .table _ entries otherwise =>
    let x := #["x", "y", "z"].getD depth s!"x{depth}"
    let default ← otherwise.print false (depth + 1)
    let entries ← entries.toList.mapM fun (key, value) => return (← print key, ← value.print false (depth + 1))
    let exceptions := entries.filter (·.2 != default)
    if isSet then return asSet (exceptions.map (·.1))
    if exceptions.isEmpty then return s!"fun _ => {default}"
    if default == "False" then return s!"fun {x} => {" ∨ ".intercalate (exceptions.map (s!"{x} = {·.1}"))}"
    return s!"fun {x} => " ++
      exceptions.foldr (fun (key, value) rest => s!"if {x} = {key} then {value} else {rest}") default
  | _ => stuck

end Proofgrove
