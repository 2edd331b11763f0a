import ProofgroveWorker.Invention.InvariantCandidates

/-!
Chooses a loop's invariants by tests. Candidates must hold in each state that a run reaches. States
near those then show which candidates a step preserves, as in Houdini, and which the goal needs.
-/

namespace Proofgrove
open Lean Meta

/-- A state that no run need reach. Sets of candidates are bit masks. -/
private structure NearState where
  holding : Nat
  /-- The candidates that hold after a step. Nothing if the loop ends here. -/
  holdingNext : Option Nat
  /-- Whether the loop ends here with a result of which the goal is false. -/
  isBad : Bool

private def within (part whole : Nat) : Bool := part &&& whole == part

/-- The states that satisfy the invariants, and yet miss the goal or lose one of them in a step. -/
private def violations (states : Array NearState) (chosen : Nat) : Array NearState :=
  states.filter fun state => within chosen state.holding && (state.isBad || state.holdingNext.any (!within chosen ·))

/-- The largest set of candidates that each step preserves. -/
private partial def preserved (states : Array NearState) (set : Nat) : Nat :=
  let kept := states.foldl (init := set) fun set state =>
    if within set state.holding then set &&& state.holdingNext.getD set else set
  if kept == set then set else preserved states kept

/-- A few of `allowed` that leave no violation: each in turn rules out the most, for its size. -/
private def fewSufficient? (states : Array NearState) (allowed : Nat) (sizes : Array Nat) : Option Nat := do
  let mut chosen := 0
  for _ in [0:9] do
    let bad := violations states chosen
    if bad.isEmpty then
      return (List.range sizes.size).foldr (init := chosen) fun index chosen =>
        let fewer := chosen &&& (chosen ^^^ 1 <<< index)
        if (violations states fewer).isEmpty then fewer else chosen
    let worth (index : Nat) :=
      if allowed.testBit index then 1000 * (bad.filter (!·.holding.testBit index)).size / (40 + sizes[index]!) else 0
    let best := (List.range sizes.size).foldl (fun best index => if worth index > worth best then index else best) 0
    guard (worth best > 0)
    chosen := chosen ||| 1 <<< best
  none

/-- The state with up to two of its variables changed, and perhaps with some elements passed over. -/
private def mutated (types skipped : Array Expr) (reached : Array (List Value)) (state : List Value) :
    EvalM (List Value) := do
  let skips ← if skipped.isEmpty then pure 0 else oneOf #[0, 0, 1, 1, 2, 5]
  let state ← skips.foldM (init := state) fun _ _ state =>
    skipped.zipIdx.foldlM (init := state) fun moved (term, index) =>
      return moved.set (types.size - 1 - index) (← forceAll (← evaluate state term))
  let free := types.size - skipped.size
  let changes := (← randomBelow 2) + (skips == 0).toNat
  (min changes free).foldM (init := state) fun _ _ state => do
    let place ← randomBelow free
    let value ← match ← force state[place]!, ← randomBelow 4 with
      | .proof, _ => pure .proof
      | .nat n, 0 => oneOf #[.nat (n + 1), .nat (n - 1)]
      | .int n, 0 => oneOf #[.int (n + 1), .int (n - 1)]
      | .built ``Array.mk _ #[list], 0 | .built ``Array.mk _ #[list], 1 => do
        let (elements, other) := (list.toList, (← oneOf reached)[place]!.split?.elim [] (·.2[0]!.toList))
        let changed := elements.set (← randomBelow elements.length) (← oneOf (other ++ elements).toArray)
        pure (.built ``Array.mk 0 #[.ofList changed])
      | _, 1 => do pure (← oneOf reached)[place]!
      | _, _ => do sample seemsTrue (← delay state types[place]!) 4
    return state.set place value

/-- The first states of `count` runs. -/
private def reachedStates (loop : Loop) (model : Model) (step : List Value → EvalM (Option (List Value)))
    (count : Nat) : EvalM (Array (List Value)) := do
  let mut reached := #[]
  for case in (← withSteps (4000 * count) (model.cases count)).reverse do
    let values ← loop.initial.mapM fun e => valueIn case.environment (e.abstract model.variables)
    let some start := values.mapM id | continue
    let mut state := start.toList.reverse ++ case.environment
    for _ in [0:8] do
      reached := reached.push state
      let some (some next) ← attempt (step state) | break
      state := next
  return reached

/-- A cut list is harder to reason about than a bound. -/
private def costOf (candidate : Expr) : Nat :=
  termSize candidate + 15 * (candidate.getUsedConstants.filter #[``List.take, ``List.toArray, ``Exists].contains).size

/--
Sets of invariants from which the goal follows, the smallest first. `goal` speaks of the loop's
`result`, and `model` is of the context without the loop's state.
-/
def findInvariants (loop : Loop) (model : Model) (goal result : Expr) : EvalM (Array (Array Expr)) := do
  let variables := model.variables ++ loop.state
  let step ← loop.stepper variables
  let holds (claim : Expr) (state : List Value) : EvalM Bool := return (← truthIn state claim).seemsTrue
  let reached ← reachedStates loop model step 30
  -- Where no step can be evaluated, all that holds at the start would pass for an invariant.
  if reached.size < 20 || !(← reached.anyM fun state => return (← attempt (step state)).join.isSome) then return #[]
  let mut candidates : Array Expr := #[]
  let guesses ← invariantCandidates loop goal result
  for (cost, candidate) in (guesses.map fun e => (costOf e, e)).qsort (·.1 < ·.1) do
    if cost < 90 && candidates.size < 60 && loop.state.any (·.occurs candidate) && (← hasSteps) then
      if ← reached.allM (holds (candidate.abstract variables)) <&&> isTypeCorrect candidate then
        candidates := candidates.push candidate
  let (costs, abstracted) := (candidates.map costOf, candidates.map (·.abstract variables) |>.zipIdx)
  let holding (among : Nat) (state : List Value) : EvalM Nat :=
    abstracted.foldlM (init := 0) fun set (candidate, index) => do
      return if ← pure (among.testBit index) <&&> holds candidate state then set ||| 1 <<< index else set
  let claim := (goal.replaceFVar result loop.call).abstract variables
  let given := (loop.given ++ (← (← loop.state.filterM (isProof ·)).mapM (typeOf ·))).map (·.abstract variables)
  let types ← loop.state.reverse.mapM fun x => return (← typeOf x).abstract variables
  let (further, skipped) := (← reachedStates loop model step 200, loop.skipped.map (·.abstract variables))
  let mut (states, pool, chosen) := ((#[] : Array NearState), further, 0)
  let mut all := 1 <<< candidates.size - 1
  let mut confirmed := 0
  -- Each round looks for a few states that the invariants chosen so far let through by mistake.
  for _ in [0:24] do
    let known := states.size
    for _ in [0:500] do
      unless states.size < known + 4 do break
      let some state ← attempt (mutated types skipped reached (← oneOf pool)) | continue
      unless ← given.allM (holds · state) <&&> (· == chosen) <$> holding chosen state do continue
      let some next? ← attempt (step state) | continue
      let isBad ← pure next?.isNone <&&> (·.seemsFalse) <$> truthIn state claim
      if isBad || (← next?.mapM (holding chosen)).any (· != chosen) then
        states := states.push { holding := ← holding all state, holdingNext := ← next?.mapM (holding all), isBad }
      else pool := pool.push state ++ next?.toArray
    unless ← hasSteps do break
    let allowed := preserved states all
    if states.size == known then
      if chosen == 0 && loop.seen?.isSome then break
      -- A proof may need a bound that no test shows to matter.
      let bounds := (candidates.zipIdx.filter fun (candidate, index) =>
        allowed.testBit index && !chosen.testBit index && candidate.isAppOfArity ``LE.le 4
          && loop.state.contains (candidate.getArg! 2)
          && candidate.appArg!.hasFVar && !loop.state.any (·.occurs candidate.appArg!))
      let informative ← bounds.filterM fun (_, index) => pool.anyM (notM <| holds abstracted[index]!.1 ·)
      return (distinct #[#[], informative.extract 0 (loop.kind == "calls").toNat]).map fun more =>
        loop.given ++ (more ++ candidates.zipIdx.filter (chosen.testBit ·.2)).map (·.1)
    -- A candidate is tried on many more runs once it is chosen.
    repeat
      let some better := fewSufficient? states (preserved states all) costs | return #[]
      let unconfirmed := better ^^^ (better &&& confirmed)
      let held ← further.foldlM holding unconfirmed
      (all, confirmed, chosen) := (all ^^^ unconfirmed ^^^ held, confirmed ||| held, better)
      if held == unconfirmed then break
  return #[]

end Proofgrove
