"""The kinds of wrong verdict, each in shapes other than those in tests/faults."""

import pytest

from proofgrove.engine.builtin.rules import arithmetic
from proofgrove.engine.events import Checked, Notice
from proofgrove.engine.proof.user_tactic import try_tactic
from proofgrove.engine.session.writer import write_fills
from tests.support import HARD, complaints, of_kind


@pytest.fixture
def attempt(open_text):
    """Sends each script through the gate, for the last hole of a text."""

    async def run(text, *scripts):
        document = await open_text(text)
        *_, hole = await document.holes()
        return [await try_tactic(document.worker, hole, script, 60) for script in scripts]

    return run


def statuses(outcomes):
    return [outcome.status for outcome in outcomes]


CODE = """
    import Lean
    macro "fast" : tactic => `(tactic| decide +native)
    elab "faster" : tactic => do Lean.Elab.Tactic.evalTactic (← `(tactic| native_decide))
    macro "computed" : term => `(Lean.reduceBool true)
    macro_rules | `(tactic| trivial) => `(tactic| bv_decide)
    notation "#len" xs:max => List.length xs
    macro "hunch" &"unsafe" : tactic => `(tactic| rfl)
    def reduceNat (native : Nat) := native
    theorem t : 2 + 2 = 4 := by sorry
"""


async def test_code_is_refused_however_it_is_reached(attempt):
    steps = "decide (config := {native := true})", "fast", "faster", "trivial"
    more = "have : computed = true := rfl", "guard_expr 1 = 1; run_tac pure ()"
    outcomes = await attempt(CODE, *(f"first | ({s}; fail) | rfl" for s in (*steps, *more)))
    assert all("outside Lean's kernel" in outcome.reason for outcome in outcomes)


async def test_what_only_looks_like_code_is_accepted(attempt):
    scripts = (
        "decide -native",
        "decide (config := {native := false})",
        "simp (config := {maxSteps := 2 * 500})",
        "have : #len [1] = reduceNat (native := 1) := rfl\nrfl",
        "have f : Nat → Nat := fun | 0 => 1 | _ => 2\nrfl",
    )
    assert set(statuses(await attempt(CODE, *scripts))) == {"proved"}


async def test_a_command_is_no_proof_step(attempt):
    text = 'syntax withPosition("#search") : tactic\ntheorem t : 1 = 1 := by sorry'
    [outcome] = await attempt(text, "#search")
    assert "is a command" in outcome.reason


SUDO = """
    import Lean
    elab "sudo " "set_option " name:ident " in " body:term : term <= expected =>
      Lean.withOptions (·.setBool name.getId true) (Lean.Elab.Term.elabTerm body expected)
    theorem t : 1 = 1 := by sorry
"""


async def test_only_harmless_options_may_be_set(attempt):
    harmless = "maxHeartbeats 400000", "maxRecDepth 900", "linter.unusedVariables false"
    others = "debug.skipKernelTC true", 'sat.solver "x"', "synthInstance.maxHeartbeats 0"
    places = (
        "set_option {} in rfl",
        "exact set_option {} in rfl",
        "first | rfl | set_option {} in rfl",
    )
    scripts = [place.format(option) for option in (*harmless, *others) for place in places]
    outcomes = await attempt(SUDO, *scripts, "exact sudo set_option debug.skipKernelTC in rfl")
    assert statuses(outcomes[:9]) == ["proved"] * 9
    assert all(outcome.reason.startswith("a proof may not") for outcome in outcomes[9:])


@pytest.mark.parametrize("hole", ["sorry", "by sorry"])
@pytest.mark.parametrize(("claim", "status"), [("1 = 2", "open"), ("1 = 1", "proved")])
async def test_the_kernel_checks_a_fill_though_the_file_turns_it_off(attempt, hole, claim, status):
    text = f"set_option debug.skipKernelTC true\ntheorem t : {claim} := {hole}"
    assert statuses(await attempt(text, "decide +kernel")) == [status]


@pytest.mark.parametrize("declared", ["theorem t : 0 < 1 := sorry", "def t : Fin 1 := ⟨0, sorry⟩"])
async def test_a_fill_adds_no_universe_parameter(attempt, declared):
    scripts = (f"have := PUnit.unit.{{{level}}}\ndecide" for level in ("u", "1"))
    general, fixed = await attempt(f"universe u\n{declared}", *scripts)
    assert (general.status, fixed.status) == ("open", "proved")
    assert "universe" in general.reason


async def test_a_helper_may_gain_the_variables_that_the_fill_uses(attempt):
    text = "def t (n : Nat) (h : 0 < n) : Fin n := go where go : Fin n := ⟨0, sorry⟩"
    assert statuses(await attempt(text, "exact h")) == ["proved"]


async def test_a_declaration_of_the_same_command_is_judged_as_lean_declares_it(attempt):
    text = """
        theorem wrong : 1 = 2 := sorry
        mutual
        theorem sound : 1 = 1 := rfl
        theorem shaky : 1 = 1 := wrong.trans wrong.symm
        theorem circular : 1 = 1 := t
        theorem t : 1 = 1 := by sorry
        end
    """
    outcomes = await attempt(text, "exact sound", "exact shaky", "exact circular")
    assert statuses(outcomes) == ["proved", "conditional", "open"]


async def test_a_fill_does_not_choose_the_data_that_its_goal_mentions(attempt):
    text = """
        def bound : { n : Nat // 3 ≤ n } := by
          refine ⟨?value, ?proof⟩
          case proof => sorry
          all_goals exact 5
    """
    chosen, kept = await attempt(text, "exact (show 3 ≤ (by show ?value = 3; rfl) from _)", "omega")
    assert chosen.status == "open"
    assert (kept.status, kept.proof) == ("proved", "show 3 ≤ 5\nomega")
    [hidden] = await attempt(text, "have : ?value = 3 := by show 3 = 3; rfl\nshow 3 ≤ 3\nomega")
    assert hidden.status == "open"


async def test_a_middle_term_may_get_only_the_value_that_it_would_get_anyway(attempt):
    text = """
        theorem t (a b c : Nat) (h : a ≤ b) (k : b ≤ c) (l : a ≤ c) : a ≤ c := by
          apply Nat.le_trans
          sorry
          first | exact k | exact l
    """
    assert statuses(await attempt(text, "exact h", "exact Nat.le_refl a")) == ["proved", "open"]


async def test_a_siblings_goal_is_no_proof(attempt):
    text = "theorem t : False ∧ False := by\n  refine ⟨?a, ?b⟩\n  case a => sorry\n  stop skip"
    assert statuses(await attempt(text, "exact ?b")) == ["open"]


async def test_a_proof_in_a_definition_leaves_its_data_alone(attempt):
    text = """
        def f (n : Nat) : Nat × Nat :=
          let m := n + 1
          (#[1, 2][0]'sorry, match n with | 0 => 1 | _ => m)
    """
    matching = "exact match n with | 0 => by decide | _ + 1 => by decide"
    outcomes = await attempt(text, matching, "have : m = n + 1 := rfl\ndecide")
    assert statuses(outcomes) == ["proved", "proved"]
    text = "def g (n : Nat) : Fin 2 := match n with\n  | 0 => 0\n  | k + 1 => ⟨1, sorry⟩"
    [recursive] = await attempt(text, "exact (fun _ => by decide) (g k).isLt")
    assert "changes the data in `g`" in recursive.reason


async def test_only_a_hypothesis_from_a_failed_step_is_not_given(attempt):
    text = """
        theorem bad : 1 = 2 := by omega
        theorem later : 3 = 4 := sorry
        theorem t (a b : Nat) (h : a = b) : a = b := by
          have sound : a + 0 = b := by omega
          have promised : a = b := sorry
          have failed : 1 + a = b := by omega
          rw [Nat.add_comm] at failed
          obtain ⟨part, _⟩ : a = b ∧ 1 = 2 := by simp
          have cited := later
          have copied := bad
          cases a with
          | zero => exact nothing
          | succ k => sorry
    """
    given, failed = ("h", "sound", "promised", "cited"), ("failed", "part", "copied")
    outcomes = await attempt(text, *(f"have := {name}\nexact h" for name in (*given, *failed)))
    assert statuses(outcomes) == ["proved"] * len(given) + ["conditional"] * len(failed)
    assert not any(outcome.is_success for outcome in outcomes)


async def test_a_goal_with_an_error_in_it_is_named(attempt):
    [outcome] = await attempt("theorem t : Nat.nothing = 1 + (2 : Nat) := by sorry", "rfl")
    assert outcome.status == "open"
    assert "Nat.nothing" in outcome.reason


async def test_a_sorry_in_the_goal_makes_a_proof_that_uses_it_conditional(attempt):
    [outcome] = await attempt("theorem t : (⟨0, sorry⟩ : Fin 0).val = 0 := sorry", "rfl")
    assert outcome.depends_on == ("sorry on line 1",)


async def test_a_goal_that_lean_went_back_on_is_not_refuted(search):
    text = "theorem t : True ∨ False := by\n  first | (right; sorry; fail) | (left; trivial)"
    outcome, _ = await search(text, timeout=2)
    assert outcome.status == "open"


async def test_a_guessed_measure_over_two_calls(search):
    outcome, _ = await search("""
        def walk (step i n : Nat) : Nat :=
          if h : i < n then walk (step + 1) (i + 1) n + walk step (i + 2) n else step
        decreasing_by all_goals sorry
    """)
    assert (outcome.status, outcome.proof) == ("proved", "omega")


async def test_a_false_goal_under_a_stated_measure_is_refuted(search):
    text = "def f (n : Nat) : Nat := f (n + 1)\ntermination_by n\ndecreasing_by sorry"
    assert (await search(text))[0].status == "refuted"


@pytest.mark.parametrize(
    ("proof", "script", "written"),
    [
        ("by simpa using sorry", "exact h", "by simpa using h"),
        ("id sorry", "exact Eq.trans rfl h", "id (Eq.trans rfl h)"),
        ("sorry", "exact Eq.trans rfl h", "Eq.trans rfl h"),
        ("by sorry", "skip\nomega", "by\n  skip\n  omega"),
        ("by\n  have k :\n      a = b := by sorry\n  omega", "skip\nomega", "by\n    skip\n"),
        ("by\n  exact id\n    (by sorry)", "skip\nomega", "    (by\n      skip\n      omega)"),
    ],
)
async def test_a_fill_is_laid_out_as_a_person_would(attempt, proof, script, written):
    text = f"theorem t (a b : Nat)\n    (h : a + 0 = b) : a = b := {proof}"
    [outcome] = await attempt(text, script)
    assert written in outcome.fill.filled.text
    assert " \n" not in outcome.fill.filled.text


async def test_rfl_stays_a_tactic_where_the_term_would_break_the_file(open_text):
    document = await open_text("""
        def dbl (n : Nat) := n + n
        @[simp] theorem dbl_def (n : Nat) : dbl n = n + n := sorry
        example (n : Nat) (P : Nat → Prop) (h : P (dbl n)) : P (dbl n) := by
          fail_if_success dsimp
          exact h
    """)
    [hole] = await document.holes()
    await write_fills(document, [(await try_tactic(document.worker, hole, "rfl", 60)).fill])
    assert ":= by rfl" in document.path.read_text()


LINTED = """
    set_option warningAsError true
    set_option warn.sorry false
    theorem t (a b : Nat) (h : a < b) : a + 0 = a := by
      sorry
"""


async def test_a_linter_that_is_an_error_is_heard(attempt, search, open_text):
    scripts = "rfl", "have _ := h\nsimp [Nat.mul_comm]", "have _ := h\nrfl"
    assert statuses(await attempt(LINTED, *scripts)) == ["open", "open", "proved"]
    outcome, _ = await search(LINTED, hint=("simp [Nat.mul_comm]",))
    assert await complaints(await open_text(LINTED), outcome.fill.filled) == []


async def test_a_hidden_section_variable_is_kept_out(search):
    outcome, _ = await search("""
        class Big (n : Nat) : Prop where big : 5 < n
        variable (n m : Nat) [Big n] (hm : n < m)
        def slot (xs : Array Nat) (h : n + n < xs.size) : Nat := xs[n / 3 + n]'sorry
    """)
    assert outcome.status == "proved"


async def test_a_new_name_is_no_keyword(search):
    text = 'notation "h" => 0\nnotation "ih" => 1\ntheorem «end» (p q : Prop) : p → p ∨ q := sorry'
    outcome, heard = await search(text, hint=())
    assert (outcome.status, outcome.hole.declaration) == ("proved", "«end»")
    assert not [e for e in heard if "intro h" in getattr(e, "candidates", ())]


async def test_every_way_to_leave_a_sorry_is_named(open_text):
    document = await open_text("""
        import Lean.Elab.Tactic.Basic
        open Lean Elab Tactic in
        elab "trust" : tactic => do (← getMainGoal).admit
        macro_rules | `(tactic| trivial) => `(tactic| sorry)
        notation "⋯⋯" => sorry
        theorem a : False := by trust
        theorem b : False := by trivial
        example : False := ⋯⋯
        theorem c (n : Nat) : n < n := by apply?
        def d : Nat := by stop exact 1
        theorem e : False ∧ False := ⟨sorry, by trust⟩
        theorem f : False := a
        theorem g : True := by first | exact .intro | trust
    """)
    lines = [int(message.split(":")[1]) for message in await document.unread_sorries()]
    assert lines == [6, 7, 8, 9, 10, 11]


async def test_a_sorry_that_no_text_shows_is_named(open_text):
    document = await open_text("""
        set_option warn.sorry false
        macro_rules | `(tactic| get_elem_tactic_extensible) => `(tactic| sorry)
        theorem a : True := trivial
        theorem b (xs : List Nat) : Nonempty Nat := ⟨xs[3]⟩
        example (xs : List Nat) : Nat := xs[3]
        def c (xs : List Nat) : Nat := xs[3]
    """)
    lines = [int(message.split(":")[1]) for message in await document.unread_sorries()]
    assert lines == [4, 5, 6]


async def test_a_rule_that_fails_costs_only_its_own_ideas(search, monkeypatch):
    def broken(_):
        yield 1 / 0

    monkeypatch.setattr(arithmetic, "candidates", broken)

    def inducts(heard):
        return isinstance(heard[-1], Checked) and heard[-1].source == "induction"

    _, heard = await search(HARD, until=inducts)
    assert "induction" in {check.source for check in of_kind(heard, Checked)}
    assert "ZeroDivisionError" in of_kind(heard, Notice)[0].text
