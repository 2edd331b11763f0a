import ProofgroveWorker.Testing.Samples

/-! Whether a proposition holds, as far as small values can tell. -/

namespace Proofgrove
open Lean

/-- `likely` and `unlikely` rest on a quantifier that was tried on only some of its values. -/
inductive Truth where
  | no | unlikely | unknown | likely | yes
  deriving BEq, Inhabited, Ord

namespace Truth

instance : LE Truth := leOfOrd
instance : Min Truth := minOfLe
instance : Max Truth := maxOfLe

def of (b : Bool) : Truth := if b then yes else no

def not : Truth → Truth
  | no => yes | unlikely => likely | unknown => unknown | likely => unlikely | yes => no

def seemsTrue (truth : Truth) : Bool := likely ≤ truth

def seemsFalse (truth : Truth) : Bool := truth ≤ unlikely

/-- The second part is not looked at where the first fails, as it may need a proof of the first. -/
def and (first : Truth) (second : EvalM Truth) : EvalM Truth :=
  if first.seemsFalse then pure first else min first <$> second

def all (values : Array α) (isComplete : Bool) (test : α → EvalM Truth) : EvalM Truth :=
  values.foldlM (fun sofar value => sofar.and (test value)) (if isComplete then yes else likely)

def any (values : Array α) (isComplete : Bool) (test : α → EvalM Truth) : EvalM Truth :=
  not <$> all values isComplete (not <$> test ·)

end Truth

/-- A type is rarely computed, so what cannot be evaluated is taken for a proposition. -/
private partial def isProposition : Value → EvalM Bool
  | .applied name _ => return ((← meaning name) matches .type _ true)
  | binder@(.closure ..) => do (← unlessStuck (binder.at .unknown)).elim (pure true) isProposition
  | _ => pure false

/-- Gives values to the unknown cells in `pattern`. False if it cannot be made equal to `value`. -/
private partial def matchPattern (pattern value : Value) : EvalM Bool := do
  if let .lazy cell := pattern then
    if (← cell.ref.get) matches .unknown then cell.ref.set value; return true
    if let .suspended environment term ← cell.ref.get then
      let offset? := if term.isAppOfArity ``HAdd.hAdd 6 then term.appArg!.nat? else none
      if let (some offset, .nat n) := (offset?, ← force value) then
        if n < offset then return false
        return ← matchPattern (← delay environment (term.getArg! 4)) (.nat (n - offset))
  let some pattern ← unlessStuck (force pattern) | return true
  let (some (i, patterns), some (j, values)) := (pattern.split?, (← force value).split?) | return true
  if pattern matches .nat _ | .int _ then return pattern == (← force value)
  pure (i == j) <&&> (patterns.zip values).allM fun (pattern, value) => matchPattern pattern value

mutual

/-- `depth` limits the derivations of inductive predicates. -/
partial def truthOf (claim : Value) (depth := 24) : EvalM Truth := (·.getD .unknown) <$> unlessStuck do
  let truth (claim : Value) := truthOf claim depth
  match ← force claim with
  | .applied ``And #[a, b] => (← truth a).and (truth b)
  | .applied ``Or #[a, b] => Truth.any #[a, b] true truth
  | .applied ``Iff #[a, b] => equivalent a b depth
  | .applied ``Eq #[_, a, b] | .applied ``HEq #[_, a, _, b] => equal a b depth
  | .applied ``Nat.le #[a, b] => return .of ((← force a).toNat ≤ (← force b).toNat)
  | .applied ``Int.NonNeg #[a] => return .of ((← force a) matches .int (.ofNat _))
  | .applied ``List.Mem #[_, a, list] => Truth.any (← elementsOf list) true (equal a · depth)
  | .applied ``List.Perm #[_, a, b] =>
    let (a, b) := ((← forceAll a).toList, (← forceAll b).toList)
    if (a ++ b).all fun element => element == element then return .of (a.isPerm b) else stuck
  | .applied ``Exists #[type, predicate] =>
    let guard (x : Value) := do
      let .applied ``And #[first, _] ← apply predicate #[x] | stuck
      force first
    let type ← force type
    if ← isProposition type then return ← (← truth type).and do truth (← apply predicate #[.proof])
    let (values, isComplete) ← rangeUnder type guard
    Truth.any values isComplete fun x => do truth (← apply predicate #[x])
  | .applied name arguments =>
    let .type info true ← meaning name | stuck
    if depth == 0 then stuck
    Truth.any info.ctors.toArray true (derivable · arguments (depth - 1))
  | binder@(.closure _ (.forallE ..)) =>
    let type ← binder.domain
    if ← isProposition type then
      return (← (← truth type).and do (·.not) <$> truth (← binder.at .proof)).not
    let (values, isComplete) ← rangeUnder type fun x => do (← binder.at x).domain
    Truth.all values isComplete fun x => do truth (← binder.at x)
  | _ => stuck

partial def seemsTrue (claim : Value) : EvalM Bool := do
  let truth ← truthOf claim
  if truth == .unknown then stuck else return truth.seemsTrue

/-- A guard such as `k < n` or `x ∈ l` leaves only a few values, which are then all tried. -/
private partial def rangeUnder (type : Value) (guard : Value → EvalM Value) : EvalM (Array Value × Bool) := do
  let bounded ← unlessStuck do
    let mut found ← guard .unknown
    if let .applied ``Array.Mem #[element, array, x] := found then
      let .built _ _ #[list] ← force array | stuck
      found := .applied ``List.Mem #[element, x, list]
    match found, type with
    | .applied ``List.Mem #[_, .unknown, list], _ => elementsOf list
    | .applied ``Nat.le #[_, bound], .applied ``Nat _ =>
      let bound := (← force bound).toNat
      let fails (n : Nat) := return (← truthOf (← guard (.nat n))) == .no
      if bound ≤ 200 && (← fails (bound + 1)) && (← fails 100000) && (← fails 100001) then
        return (Array.range (bound + 1)).map .nat
      stuck
    | _, _ => stuck
  bounded.elim (range seemsTrue type) (pure ⟨·, true⟩)

private partial def equivalent (a b : Value) (depth : Nat) : EvalM Truth := do
  let (a, b) := (← truthOf a depth, ← truthOf b depth)
  return max (min a b) (min a.not b.not)

private partial def equal (a b : Value) (depth : Nat) : EvalM Truth := do
  countStep
  match ← force a, ← force b with
  | .built ``Quot.mk _ #[relation, a], .built _ _ #[_, b] =>
    -- A relation need not be an equivalence, so unrelated elements may still be equal.
    let related ← apply relation #[a, b]
    let truth ← truthOf related depth
    return if related matches .applied ``List.Perm _ then truth else max truth .unlikely
  | .built _ i as, .built _ j bs => (Truth.of (i == j)).and <| Truth.all (as.zip bs) true fun (a, b) => equal a b depth
  | a@(.nat _), b | a@(.int _), b | a@(.string _), b@(.string _) => return .of (a == b)
  | .proof, _ => return .yes
  | a@(.closure _ (.lam ..)), b | a@(.table ..), b | b, a@(.closure _ (.lam ..)) | b, a@(.table ..) =>
    let (values, isComplete) ← range seemsTrue (← a.domain)
    Truth.all values isComplete fun x => do equal (← apply a #[x]) (← apply b #[x]) depth
  | a, b => if ← isProposition a then equivalent a b depth else stuck

/-- Whether the constructor proves its predicate of these arguments. -/
private partial def derivable (name : Name) (arguments : Array Value) (depth : Nat) : EvalM Truth := do
  let .constructor info proofs ← meaning name | stuck
  let fields ← fieldTypes info arguments
  let withIndices (conclusion : Value) : EvalM (Array (Value × Value)) := do
    let .applied _ concluded := conclusion | stuck
    return (concluded.zip arguments).extract info.numParams arguments.size
  let cells ← proofs.mapM fun _ => Cell.new .unknown
  let pattern ← withIndices (← cells.foldlM (·.at <| .lazy ·) fields)
  unless ← pattern.allM fun (pattern, value) => matchPattern pattern value do return .no
  -- Fields that the conclusion leaves open are searched for.
  let rec complete (type : Value) (premises : Array Value) : List (Bool × Cell) → EvalM Truth
    | [] => do
      let fits ← Truth.all (← withIndices type) true fun (a, b) => equal a b depth
      fits.and (Truth.all premises true (truthOf · depth))
    | (true, _) :: later => do complete (← type.at .proof) (premises.push (← type.domain)) later
    | (false, cell) :: later => do
      let next (value : Value) := do complete (← type.at value) premises later
      let .unknown ← cell.ref.get | next (.lazy cell)
      let (values, isComplete) ← range seemsTrue (← type.domain)
      Truth.any values isComplete next
  complete fields #[] (proofs.zip cells).toList

end
end Proofgrove
