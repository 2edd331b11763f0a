import ProofgroveWorker.Invention.Loop

/-!
What might hold of each state of a loop: the goal's own parts with the input cut to what has been
seen, the loop's conditions for the positions that it has passed, and linear facts.
-/

namespace Proofgrove
open Lean Meta

private def ofType (terms : Array Expr) (type : Expr) : MetaM (Array Expr) :=
  terms.filterM fun term => return (← typeOf term) == type

private def less (a b : Expr) : MetaM Expr := mkAppM ``LT.lt #[a, b]

private def atMost (a b : Expr) : MetaM Expr := mkAppM ``LE.le #[a, b]

/-- The term, or the components of a tuple. -/
private partial def components (term : Expr) : MetaM (Array Expr) := do
  let name := (← typeOf term).getAppFn.constName
  unless name == ``Prod || name == ``MProd do return #[term]
  #[`fst, `snd].flatMapM fun field => do components (← mkProjection term field)

private def sizesOf (terms : Array Expr) : MetaM (Array Expr) := terms.filterMapM fun term => do
  match (← typeOf term).getAppFn.constName with
  | ``List => some <$> mkAppM ``List.length #[term]
  | ``Array => some <$> mkAppM ``Array.size #[term]
  | _ => pure none

/-- The positions at which `e` reads a list or an array. -/
private def indicesIn (e : Expr) : Array Expr := distinct <| (subtermsOf e).filterMap fun part =>
  match part.getAppFn.constName with
  | ``GetElem?.getElem! => part.getAppArgs.back?
  | ``GetElem.getElem | ``GetElem?.getElem? => part.getAppArgs[6]?
  | _ => none

/-- The smaller and the larger side of a comparison. -/
private def sides? (e : Expr) : Option (Expr × Expr) :=
  if e.isAppOfArity ``LT.lt 4 || e.isAppOfArity ``LE.le 4 then some (e.getArg! 2, e.getArg! 3) else none

/-- What the candidates are made from. -/
private structure Material where
  loop : Loop
  /-- The state's data, and of that the natural numbers. -/
  parts : Array Expr
  counters : Array Expr

/-- A quantifier over the natural numbers, confined to one side of a counter. -/
private partial def confined (counters : Array Expr) (claim : Expr) (depth := 2) : MetaM (Array Expr) := do
  let isExists := claim.isAppOfArity ``Exists 2
  let binder := if isExists then claim.appArg! else claim
  unless (if isExists then binder.isLambda else binder.isForall) do return #[]
  let type := binder.bindingDomain!
  withLocalDeclD (← variableName (if type.isConstOf ``Nat then `k else binder.bindingName!) type) type fun k => do
    let body := binder.bindingBody!.instantiate1 k
    let close (body : Expr) : MetaM Expr := do
      if isExists then return .app claim.appFn! (← mkLambdaFVars #[k] body) else mkForallFVars #[k] body
    let guarded (guard body : Expr) := if isExists then mkAnd guard body else implication #[guard] body
    let inner ← if depth > 1 then confined counters body (depth - 1) else pure #[]
    let mut found := inner
    if type.isConstOf ``Nat then
      let unguarded? := (if isExists then body.and? else body.arrow?).filter (sides? ·.1 |>.any (·.1 == k))
      for counter in counters do
        if let some (_, rest) := unguarded? then found := found.push (guarded (← less k counter) rest)
        for index in distinct (#[k] ++ (indicesIn body).filter (·.containsFVar k.fvarId!)) do
          found := found.push (guarded (← less index counter) body)
        found := found.push (guarded (← atMost counter k) body)
    found.mapM close

/-- The term with an input cut to the part that has been seen, or a bound replaced by a counter. -/
private def Material.cuts (material : Material) (term : Expr) : MetaM (Array Expr) := do
  let mut found := #[term]
  let outside := (subtermsOf term).filter fun e => e.hasFVar && !material.loop.state.any (·.occurs e)
  if let some (whole, seen) := material.loop.seen? then
    found := found.push (replacing term whole seen)
    if whole.isAppOfArity ``Array.toList 2 then
      found := found.push (replacing term whole.appArg! (← mkAppM ``List.toArray #[seen]))
  -- Little is known of a fold that stops within its array. It is cut once `simp` has made it a list's.
  if term.getUsedConstants.contains ``Array.foldl then return found
  for counter in material.counters do
    for e in outside do
      match (← typeOf e).getAppFn.constName with
      | ``Nat =>
        found := found.push (replacing term e counter)
        if e.isFVar then found := found.push (replacing term e (mkNatSub counter (mkNatLit 1)))
      | ``List => found := found.push (replacing term e (← mkAppM ``List.take #[counter, e]))
      | ``Array =>
        let seen ← mkAppM ``List.take #[counter, ← mkAppM ``Array.toList #[e]]
        found := found.push (replacing term e (← mkAppM ``List.toArray #[seen]))
      | _ => pure ()
  return found ++ (← confined material.counters term)

/-- The propositions and the data in a goal, with variables of their own for those that it binds. -/
private def Material.fromGoal (material : Material) (goal result : Expr) (exits : Array Expr) : MetaM (Array Expr) := do
  let outer ← getLCtx
  let stands ← ofType (material.parts ++ exits) (← typeOf result)
  let found ← IO.mkRef (#[] : Array Expr)
  let keep (claims : Array Expr) := found.modify (· ++ claims.filter (!·.hasAnyFVar (!outer.contains ·)))
  discard <| Meta.transform goal (skipConstInApp := true) (pre := fun e => do
    if (← found.get).size > 1500 || (← isProof e) || (← isClass? (← inferType e)).isSome then return .done e
    if ← isProp e then
      -- A conjunction says no more than its parts.
      unless e.isAppOf ``And do
        for version in if result.occurs e then #[e] ++ (distinct stands).map (replacing e result) else #[e] do
          let cuts := (← material.cuts version).filter (!result.occurs ·)
          keep (cuts ++ if e.isAppOf ``Iff || e.isAppOf ``Not then #[] else cuts.map mkNot)
    else if e.hasFVar && !result.occurs e && (← isData e) then
      for part in ← ofType material.parts (← typeOf e) do
        keep (← (← material.cuts e).mapM (mkEq part ·))
    return .continue)
  found.get

/-- Each condition that the loop tests, and its opposite, for all positions on one side of a counter. -/
private def Material.fromConditions (material : Material) (conditions limits : Array Expr) : MetaM (Array Expr) := do
  let nat := mkConst ``Nat
  withLocalDeclD (← variableName `k nat) nat fun k => do
    let mut found := #[]
    for condition in conditions do
      for position in distinct (material.counters ++ indicesIn condition) do
        let general := replacing condition position k
        unless k.occurs general && !(sides? general).any (·.1 == k) do continue
        for counter in material.counters do
          let start := (material.loop.state.zip material.loop.initial).find? (·.1 == counter) |>.map (·.2)
          let mut ranges := #[#[← less k counter]]
          if let some start := start.filter (·.nat? != some 0) then
            ranges := ranges.push #[← atMost start k, ← less k counter]
          for limit in limits do ranges := ranges.push #[← atMost counter k, ← less k limit]
          for range in ranges do
            for claim in [general, mkNot general] do
              found := found.push (← mkForallFVars #[k] (implication range claim))
    return found

private def linearFacts (changing fixed : Array Expr) : MetaM (Array Expr) := do
  let mut found := #[]
  for (a, index) in changing.zipIdx do
    let type ← typeOf a
    let (later, fixed) := (← ofType (changing.extract (index + 1) changing.size) type, ← ofType fixed type)
    for b in later ++ fixed do
      found := found ++ #[← mkEq a b, ← atMost a b, ← atMost b a, ← less a b, ← less b a]
    for b in later do
      let sum ← mkAdd a b
      for c in fixed do
        found := found ++ #[← mkEq sum c, ← mkEq (← mkAdd sum (← mkNumeral type 1)) c]
  return found

/-- `goal` speaks of the loop's `result`. Some of the candidates are not well typed. -/
def invariantCandidates (loop : Loop) (goal result : Expr) : MetaM (Array Expr) := do
  let parts ← (← loop.state.filterM (isData ·)).flatMapM components
  let material : Material := { loop, parts, counters := ← ofType parts (mkConst ``Nat) }
  let body ← loop.body
  let conditions := distinct <| (subtermsOf body).filterMap fun e =>
    if e.isIte || e.isDIte then e.getAppArgs[1]? else none
  let inputs ← (← variablesNeeded (#[goal, loop.call] ++ loop.initial)).filterM fun x =>
    pure (x != result && !loop.state.contains x) <&&> isData x
  let isNumber (e : Expr) : MetaM Bool := return #[``Nat, ``Int].contains (← typeOf e).constName
  let compared := (conditions.filterMap sides?).flatMap fun (a, b) => #[a, b]
  let bounds := compared.filter fun e => !loop.state.any (·.occurs e)
  let limits ← sizesOf (inputs ++ (loop.seen?.map (·.1)).toArray)
  let changing := distinct <| (← parts.filterM isNumber) ++ (← sizesOf parts)
  let fixed ← (distinct (limits ++ inputs ++ bounds ++ loop.initial ++ (← sizesOf loop.initial))).filterM isNumber
  let fixed := distinct (fixed ++ (← #[``Nat, ``Int].mapM fun type => mkNumeral (mkConst type) 0))
  let unchanged ← (loop.state.zip loop.initial).filterMapM fun (x, start) => do
    if ← isData x then some <$> mkEq x start else pure none
  let exits := (← leavesOf body).filter fun leaf => !loop.call.getAppFn.occurs leaf && !leaf.hasLooseBVars
  return distinct <| (← linearFacts changing fixed) ++ unchanged
    ++ (← material.fromConditions conditions limits)
    ++ (← material.fromGoal (← unfoldPlain goal) result exits)

end Proofgrove
