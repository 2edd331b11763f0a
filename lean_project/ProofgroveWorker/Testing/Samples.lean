import ProofgroveWorker.Testing.Evaluation

/-! Small values of a type. `holds` tells whether the proof that a value needs can exist. -/

namespace Proofgrove
open Lean

def randomBelow (bound : Nat) : EvalM Nat := do
  (← read).random.modifyGet (randNat · 0 (bound - 1))

def oneOf [Inhabited α] (choices : Array α) : EvalM α := do
  if choices.isEmpty then stuck
  return choices[← randomBelow choices.size]!

private def randomNat (size : Nat) : EvalM Nat := do
  let literals := (← read).literals
  if size < 2 || (← randomBelow 8) > 0 then return ← randomBelow (size + 2)
  if literals.isEmpty || (← randomBelow 3) == 0 then randomBelow (3 * size)
  else return (← oneOf literals) + (← randomBelow 3) - 1

private def randomChar (size : Nat) : EvalM Char := do
  let mentioned := (← read).literals.filter (fun n => 32 ≤ n && n < 127) |>.map Char.ofNat
  oneOf (#['a', 'b'] ++ if size < 2 then #[] else #['a', 'b', 'A', '0', ' '] ++ mentioned)

private def fraction (numerator : Int) (denominator : Nat) : Value :=
  let common := numerator.natAbs.gcd denominator
  .built `Rat.mk' 0 #[.int (numerator / common), .nat (denominator / common), .proof, .proof]

/-- Unlike a table, these can be injective or monotone on all numbers. -/
private def numberFunctions : Array Value :=
  let x := Expr.bvar 0
  #[x, mkNatAdd x (mkNatLit 1), mkNatSub x (mkNatLit 1), mkNatMul (mkNatLit 2) x, mkNatSub (mkNatLit 9) x]
    |>.map fun body => .closure [] (.lam `x (mkConst ``Nat) body .default)

variable (holds : Value → EvalM Bool)

mutual

/-- A random value. It is stuck if the one that it tried lacks a proof. -/
partial def sample (type : Value) (size : Nat) : EvalM Value := do
  countStep
  let sign : EvalM Int := return if (← randomBelow 3) == 0 then -1 else 1
  match ← force type with
  | .sort true => return .ofProp ((← randomBelow 2) == 1)
  | .applied ``Nat _ => return .nat (← randomNat size)
  | .applied ``Int _ => return .int ((← sign) * (← randomNat size))
  | .applied `Rat _ => return fraction ((← sign) * (← randomNat size)) (← oneOf #[1, 1, 1 + min size 1])
  | .applied ``Char _ => return .ofChar (← randomChar size)
  | .applied ``Fin #[bound] => if let n@(_ + 1) := (← force bound).toNat then .ofFin <$> randomBelow n else stuck
  | .applied ``BitVec #[width] =>
    return .built ``BitVec.ofFin 0 #[.ofFin ((← randomNat size) % 2 ^ min (← force width).toNat 64)]
  | .applied ``String _ =>
    return .string (← (← randomBelow (size + 1)).foldM (fun _ _ text => text.push <$> randomChar size) "")
  | .applied ``List #[element] =>
    let length := max (← randomBelow (size + 1)) (← randomBelow (size + 1))
    .ofList <$> (List.range length).mapM fun _ => sample element (min size 3)
  | .applied ``Decidable #[claim] => return .ofDecision (← holds claim)
  | .applied ``Quot #[carrier, relation] => return .built ``Quot.mk 0 #[relation, ← sample carrier size]
  | .applied name arguments => sampleInductive name arguments size
  | function@(.closure ..) => sampleFunction function size
  | _ => stuck

private partial def sampleInductive (name : Name) (arguments : Array Value) (size : Nat) : EvalM Value := do
  let .type info false ← meaning name | stuck
  if info.numIndices > 0 then stuck
  let constructors ← info.ctors.toArray.mapM fun name => do
    let .constructor made proofs ← meaning name | stuck
    return (made, proofs)
  let recursions (made : ConstructorVal) := made.type.getForallArity - made.numParams |>.fold (init := 0)
    fun position _ count =>
      let domain := (made.type.getForallBodyMaxDepth (made.numParams + position)).bindingDomain!
      count + (domain.getUsedConstants.any info.all.contains).toNat
  let (leaves, branches) := constructors.partition (recursions ·.1 == 0)
  let goesOn := !branches.isEmpty && (leaves.isEmpty || (← randomBelow (size + 1)) > 0)
  let (made, proofs) ← oneOf (if goesOn then branches else leaves)
  if size == 0 && goesOn && (← randomBelow 8) == 0 then stuck
  let size := if recursions made > 1 then size / 2 else size - recursions made
  let mut (type, fields) := (← fieldTypes made arguments, #[])
  for isProof in proofs do
    let domain ← type.domain
    if ← pure isProof <&&> notM (holds domain) then stuck
    let field ← if isProof then pure .proof else sample domain size
    (type, fields) := (← type.at field, fields.push field)
  return .built made.name made.cidx fields

/-- A table. A predicate is false outside it. -/
private partial def sampleFunction (type : Value) (size : Nat) : EvalM Value := do
  let .closure _ (.forallE _ _ body _) := type | stuck
  if body.hasLooseBVar 0 then stuck
  let (domain, codomain) := (← type.domain, ← type.at .unknown)
  if domain matches .applied ``Nat _ && codomain matches .applied ``Nat _ && (← randomBelow 3) == 0 then
    return ← oneOf numberFunctions
  let keys := (← range domain).1.extract 0 (min (size + 1) 4) |>.filter fun key => key == key
  let otherwise ← if codomain matches .sort true then pure (.ofProp false) else sample codomain (min size 2)
  return .table domain (← keys.mapM fun key => return (key, ← sample codomain (min size 2))) otherwise

/-- The values on which a quantifier is tried, and whether they are all that the type has. -/
partial def range (type : Value) : EvalM (Array Value × Bool) := do
  let large := (← read).literals.filter (· > 6) |>.flatMap fun n => #[n, n + 1]
  let numbers := Array.range 8 ++ large.extract 0 4
  let type ← force type
  match type with
  | .sort true => return (#[.ofProp false, .ofProp true], true)
  | .applied ``Nat _ => return (numbers.map .nat, false)
  | .applied ``Int _ => return (#[.int 0] ++ (numbers.filter (· > 0)).flatMap fun n => #[.int n, .int (-n)], false)
  | .applied `Rat _ =>
    let positive := #[(1, 1), (2, 1), (1, 2), (3, 1), (1, 100), (100, 1)]
    return (#[fraction 0 1] ++ positive.flatMap fun (n, d) => #[fraction n d, fraction (-n) d], false)
  | .applied ``Fin #[bound] =>
    let bound := (← force bound).toNat
    return ((Array.range (min bound 32)).map .ofFin, bound ≤ 32)
  | .applied name _ =>
    if let .type info false ← meaning name then
      let constants ← info.ctors.toArray.filterMapM fun name => do
        let .constructor made #[] ← meaning name | return none
        return some (Value.built name made.cidx #[])
      if constants.size == info.numCtors && info.numIndices == 0 then return (constants, true)
  | _ => pure ()
  let drawn ← (Array.range 12).filterMapM fun turn => unlessStuck (sample type (turn / 3))
  if drawn.isEmpty then stuck
  return (drawn.toList.eraseDups.toArray, false)

end
end Proofgrove
