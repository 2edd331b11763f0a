"""Goals as data: kinds of binders, terms and their text, whatever the notation."""

from tests.goals import goals_of

NOTATION = """
notation:50 a:51 " ≼ " b:51 => LE.le a b
notation:50 a:51 " divides " b:51 => Dvd.dvd a b
notation:35 a:36 " also " b:35 => And a b
"""


def inductive(posed):
    return [fact.name for fact in posed.goal.induction_hypotheses]


async def test_binders_have_their_kinds(open_text):
    text = """
        example {α : Type} [Inhabited α] (a : α) (ih : a = a) (n : Nat) : n = n + 0 := by
          let m := 2
          induction n with
          | zero => rfl
          | succ k assumed => sorry"""
    [posed] = await goals_of(await open_text(text))
    assert [(h.name, h.kind) for h in posed.goal.shape.hypotheses] == [
        ("α", "type"),
        ("", "instance"),
        ("a", "variable"),
        ("ih", "proof"),
        ("m", "let"),
        ("k", "variable"),
        ("assumed", "induction hypothesis"),
    ]


async def test_an_induction_hypothesis_is_known_by_its_origin(open_text):
    text = """
        def f : Nat → Nat | 0 => 0 | n + 1 => f n + 2
        example (n m : Nat) (ih : 0 < m) : f n + m = 2 * n + m := sorry"""
    [posed] = await goals_of(await open_text(text))
    step = "induction n with\n| zero => rfl\n| succ n h => ?_"
    for script, names in {
        step: ["h"],
        f"{step}\nsimp only [Nat.add_right_cancel_iff] at h\nunfold f": ["h"],
        f"{step}\ncases n": ["h"],
        "induction n generalizing m\nrfl\nrename_i k h": ["h"],
        "induction n using Nat.strongRecOn with\n| ind n h => ?_": ["h"],
        "fun_induction f n with\n| case1 => rfl\n| case2 n h => ?_": ["h"],
        "cases n with\n| zero => rfl\n| succ n => ?_\nhave h := ih": [],
        "have : n - n = 0 := by induction n with | zero => rfl | succ n ih => omega": [],
    }.items():
        assert inductive(await posed.after(script)) == names, script


async def test_own_notation_changes_no_candidate(open_text):
    plain = "(a b : Int) (n : Nat) (g : 3 ≤ n) (d : n ∣ 12) (h : 0 ≤ a ∧ 0 ≤ b ∧ 2 ∣ n)"
    plain = f"example {plain} : 6 * a * b ≤ a ^ 2 + 9 * b ^ 2 := sorry"
    own = plain.replace("≤", "≼").replace("∣", "divides").replace("∧", "also")
    [usual] = await goals_of(await open_text(plain))
    [posed] = await goals_of(await open_text(NOTATION + own))
    assert await posed.spell(f"{posed.goal.facts[1].type:bare}") == ["n divides 12"]
    offered = await posed.offered()
    assert offered == await usual.offered()
    assert {
        "obtain ⟨h', h₁, h₂⟩ := h",
        "have hb := Nat.le_of_dvd (by norm_num) d",
        "induction n, g using Nat.le_induction with\n| base => ?_\n| succ n g ih => ?_",
        "nlinarith [sq_nonneg (a - 3 * b)]",
    } <= set(offered)


async def test_goals_that_print_alike_have_their_own_terms(open_text):
    claim = "example : (if (2 : {}) - 3 = 0 then 1 else 0) = 1 := sorry\n"
    natural, signed = await goals_of(await open_text(claim.format("Nat") + claim.format("Int")))
    for posed, kind, closes in ((natural, "Nat", True), (signed, "Int", False)):
        [difference] = posed.goal.target.find("HSub.hSub")
        assert (difference.type.head, difference.numerals) == (kind, [2, 3])
        [split] = [text for text in await posed.offered() if text.startswith("by_cases")]
        assert ("Int" in split) == (kind == "Int")
        assert (await posed.run(f"{split.partition(' <;>')[0]}\nrfl\nomega")).closes == closes


async def test_every_closed_term_can_be_spliced_as_an_argument(open_text):
    text = """
        example (f : Int → Int) (n : Nat) (l : List Nat) («at» : Fin 3) (p : Nat × Nat)
            (h : ∀ x : Int, f (-x) ≼ n + 2) (g : (n : Int) < «at».val also p.1 = [1, 2][0])
            (k : (match n with | 0 => 1 | m + 1 => m) = ([] : List Int).length) :
            l.map (fun x => x + 1) = if n = 0 then [] else let y := n; [y] := sorry"""
    [posed] = await goals_of(await open_text(NOTATION + text.replace("\n        ", "\n")))
    terms = [term for term in posed.goal.whole.subterms[1:] if term.is_closed and term.type]
    assert len(terms) > 30
    texts = await posed.spell(*(f"have := @Eq.refl {term.type} {term}" for term in terms))
    assert None not in texts
    assert (await posed.run("\n".join(texts))).fault is None
    [call] = [t for t in posed.goal.whole.subterms if t.arguments and t.arguments[0].name == "f"]
    assert not call.is_closed
    assert await posed.spell(f"{call:bare}, {call:operand}, {call}") == ["f (-x), f (-x), (f (-x))"]


async def test_a_term_with_an_inaccessible_variable_has_no_text(open_text):
    [posed] = await goals_of(await open_text("example : ∀ n : Nat, n + 1 = 2 := by intros; sorry"))
    assert await posed.spell(*map(format, posed.goal.target.arguments)) == [None, "2"]


async def test_a_large_goal_is_cut_short(open_text):
    large = " ∧ ".join(f"n + {k} = {10**120}" for k in range(150))
    [posed] = await goals_of(await open_text(f"example (n : Nat) (h : {large}) : {large} := sorry"))
    assert 100 < len(posed.goal.whole.subterms) < 400
    assert "constructor" in await posed.offered()
