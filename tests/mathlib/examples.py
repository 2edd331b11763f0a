"""For each rule that needs Mathlib, a goal and a part of the candidate that it should offer."""

RING = ("Tactic.Ring",)
LINARITH = ("Tactic.Linarith",)
CASES = (*LINARITH, "Tactic.IntervalCases")
FIELD = (*LINARITH, "Tactic.FieldSimp", "Tactic.Positivity", "Algebra.Order.Field.Rat")
GROUPS = ("Algebra.Group.Basic",)
SETS = ("Data.Set.Image",)
ORDERED = (*LINARITH, "Algebra.Order.Field.Rat", "Algebra.Order.Field.Basic")
SUMS = (*RING, "Algebra.BigOperators.Intervals")
SQRT = ("Analysis.Real.Sqrt",)
LOG = ("Analysis.SpecialFunctions.Log.Base",)
COMPLEX = ("Data.Complex.Basic",)

EXAMPLES = [
    ("norm_num at *", RING, "(x : ℤ) (h : x = 2 + 3) : x = 5"),
    ("ring_nf at *", RING, "(x : ℤ) : (x + 1) ^ 2 = x ^ 2 + 2 * x + 1"),
    ("linarith", LINARITH, "(x y : ℤ) (h : 2 * x < y) : 4 * x < 2 * y"),
    ("gcongr", LINARITH, "(x y : ℤ) (h : x ≤ y) : x + 1 ≤ y + 1"),
    ("mul_right_inj", GROUPS, "{G} [Group G] (a b : G) (h : a ^ 2 = a * b) : b = a"),
    ("mul_left_inj", GROUPS, "{G} [Group G] (a b : G) (h : a * a = b * a) : b = a"),
    ("grind [mul_assoc", GROUPS, "{G} [Monoid G] (a b : G) (h : a * b = 1) : a * (b * a) = a"),
    ("inv_mul_eq_iff", GROUPS, "{G} [Group G] (a b c : G) (h : a * b = c) : b = a⁻¹ * c"),
    ("by_contra", RING, "(p : Prop) (h : ¬¬p) : p"),
    ("have h_0 := h 0", RING, "(f : ℤ → ℤ) (h : ∀ x, f (x + 1) = f x) : f 2 = f 0"),
    ("have h_0 := h (-3)", RING, "(f : ℤ → ℤ) (h : ∀ x, f (x + 1) = f x) : f 2 = f 0"),
    ("[sq_nonneg (a - b), sq_nonneg (a + b)]", LINARITH, "(a b : ℤ) : 2 * a * b ≤ a ^ 2 + b ^ 2"),
    ("mul_pos g h", LINARITH, "(a b : ℤ) (g : 0 < a) (h : b > 0) : a * b ≤ a ^ 2 + b ^ 2"),
    ("[sq_nonneg (a - 3 * b)]", LINARITH, "(a b : ℤ) : 6 * a * b ≤ a ^ 2 + 9 * b ^ 2"),
    ("[sq_nonneg (f a - 2)]", LINARITH, "(f : ℤ → ℤ) (a : ℤ) : 4 * f a ≤ f a ^ 2 + 4"),
    ("suffices 0 ≤", LINARITH, "(a b : ℤ) (h : 0 ≤ b) (g : b ≤ a) : b ^ 2 ≤ a ^ 2"),
    ("simp only [mul_eq_zero] at this", LINARITH, "(x : ℤ) (h : x ^ 2 + 6 = 5 * x) : 1 < x"),
    ("field_simp", FIELD, "(x : ℚ) (h : x ≠ 0) : x ^ 2 / x = x"),
    ("field_simp at h", FIELD, "(x : ℚ) (g : x ≠ 0) (h : 6 / x = 2) : x = 3"),
    ("rw [div_le_iff₀", FIELD, "(x : ℚ) (h : 0 < x) : x / (x + 1) ≤ 1"),
    ("sub_eq_zero] at h", LINARITH, "(x : ℚ) (h : (x - 1) * (x - 2) = 0) : 0 < x"),
    ("le_antisymm <;> nlinarith", LINARITH, "(x : ℚ) (g : 1 ≤ x) (h : 2 * x ≤ 2) : x = 1"),
    (
        "linear_combination 2 * h",
        (*RING, "Tactic.LinearCombination"),
        "(x : ℚ) (h : x = 1) : 2 * x = 2",
    ),
    ("Complex.ext_iff", COMPLEX, ": Complex.I ^ 4 = 1"),
    ("Complex.I_sq", COMPLEX, ": (1 + Complex.I) ^ 2 = 2 * Complex.I"),
    ("interval_cases n <;>", CASES, "(n : ℕ) (h : n < 3) : n * n < 5"),
    ("have hb : n ≤ 12", CASES, "(n : ℕ) (h : n * n = 49) : n = 7"),
    ("rcases le_or_gt n 12", CASES, "(n : ℕ) (h : n * n = 49) : n = 7"),
    ("n = 3 * k ∨", RING, "(n : ℕ) : n ^ 2 % 3 ≠ 2"),
    ("Nat.le_induction", RING, "(n : ℕ) (h : 3 ≤ n) : 2 * n + 1 ≤ 2 ^ n"),
    ("ring_nf; omega", RING, "(n : ℕ) : (2 * n + 1) ^ 2 % 4 = 1"),
    ("Int.ModEq", ("Data.Int.ModEq",), "(n : ℕ) (h : Nat.ModEq 4 n 1) : n ≠ 2"),
    ("push_cast", RING, "(n : ℕ) : ((n + 1 : ℕ) : ℤ) = n + 1"),
    ("qify; linarith", (*LINARITH, "Tactic.Qify"), "(n : ℕ) (h : (n : ℚ) < 3) : n < 4"),
    ("zify at *", LINARITH, "(n : ℕ) (h : (n : ℤ) < 3) : n < 4"),
    ("Nat.gcd_mul_lcm n 40", RING, "(n : ℕ) (h : Nat.gcd n 40 = 10) : Nat.lcm n 40 ≠ 1"),
    ("Nat.le_of_dvd", RING, "(n : ℕ) (h : n ∣ 12) : n < 13"),
    ("Dvd.intro", RING, "(m n : ℕ) (h : m * n = 12) : m < 13"),
    ("n = 5 * k + 3", RING, "(n : ℕ) (h : n % 5 = 3) : n * n % 5 = 4"),
    ("rw [Finset.sum_range_succ]", SUMS, "(n : ℕ) : (Finset.range (n + 1)).sum (· * 2) = n"),
    ("rw [abs_le]", LINARITH, "(x : ℤ) (h : x = 1) : abs x ≤ 2"),
    ("abs_cases (x - 1)", LINARITH, "(x : ℤ) (h : abs (x - 1) = 2) : x < 4"),
    ("Real.sqrt_nonneg (x + 1)", SQRT, "(x : ℝ) (h : 0 ≤ x) : √(x + 1) ≤ x + 1"),
    ("√12 = 2 * √3", SQRT, ": √12 + √3 = 3 * √3"),
    ("Real.sqrt_eq_iff_eq_sq", SQRT, "(x : ℝ) (h : 0 < x) : √(4 * x ^ 2) = 2 * x"),
    ("Real.sqrt_le_left", SQRT, ": √2 < 2"),
    ("rw [Int.floor_eq_iff]", SQRT, "(x : ℝ) (h : x = 1) : ⌊x⌋ = 1"),
    ("Real.log_mul", LOG, "(x : ℝ) (h : 0 < x) : Real.log (x * x) = 2 * Real.log x"),
    ("congrArg Real.log h", LOG, "(x : ℝ) (h : (2 : ℝ) ^ x = 8) : x = 3"),
    ("Real.log 8 = 3 * Real.log 2", LOG, ": Real.log 8 / Real.log 2 = 3"),
    ("0 < Real.log 2", LOG, ": Real.log 2 / Real.log 2 = 1"),
    ("← Real.rpow_add", LOG, "(x : ℝ) : (2 : ℝ) ^ x * 2 ^ x = 2 ^ (x + x)"),
]
"""The part, the modules of Mathlib to import, and the statement."""

PROOFS = {
    SETS: {
        "{α β} (f : α → β) (h : ∀ s t, f '' (s ∩ t) = f '' s ∩ f '' t) : f.Injective": [
            "intro a b hab",
            "have … Set.ext_iff.mp (h {a} {b}) (f a)…clear h; grind",
        ],
    },
    ORDERED: {
        "(a : ℕ → ℚ) (L M) (hL : ∀ ε > 0, ∃ N, ∀ n ≥ N, |a n - L| < ε)"
        " (hM : ∀ ε > 0, ∃ N, ∀ n ≥ N, |a n - M| < ε) : L = M": [
            "by_contra …",
            "obtain … := hL (|L - M| / 2) (by grind); obtain …",
            "have … (max N N') …; grind",
        ],
        "(ε : ℚ) (N n : ℕ) (h : 1 / (N + 1 : ℚ) < ε) (g : n ≥ N) : |1 / (n + 1 : ℚ) - 0| < ε": [
            "have … := (by positivity)…:= (by gcongr)…; grind",
        ],
        "(a b ε : ℚ) (h : |a| < ε) (g : |b| ≤ 1) : |a * b| < ε": [
            "have … := abs_mul a b…; nlinarith",
        ],
    },
}
"""By the modules to import: statements, with steps as `Posed.following` takes them."""
