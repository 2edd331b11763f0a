"""Backslash abbreviations, as in Lean's editors."""

import re

_PAIRS = r"""
to → r → imp → l ← gets ← iff ↔ lr ↔ mapsto ↦ u ↑ and ∧ or ∨ not ¬ neg ¬ all ∀ forall ∀ ex ∃
exists ∃ le ≤ ge ≥ ne ≠ equiv ≃ == ≡ ~~ ≈ in ∈ mem ∈ notin ∉ nin ∉ sub ⊆ subseteq ⊆ ssub ⊂
cup ∪ union ∪ cap ∩ inter ∩ empty ∅ sup ⊔ inf ⊓ top ⊤ bot ⊥ | ∣ dvd ∣ o ∘ comp ∘ circ ∘ x × times ×
. · cdot · smul • bu • inv ⁻¹ - ⁻¹ -1 ⁻¹ ^c ᶜ compl ᶜ sum ∑ prod ∏ int ∫ sqrt √ infty ∞ || ‖ norm ‖
< ⟨ > ⟩ langle ⟨ rangle ⟩ f< ‹ f> › lfloor ⌊ rfloor ⌋ lceil ⌈ rceil ⌉ t ▸ |- ⊢ vdash ⊢ fun λ lam λ
N ℕ nat ℕ Z ℤ Q ℚ R ℝ real ℝ C ℂ a α alpha α b β beta β g γ gamma γ delta δ e ε eps ε epsilon ε
zeta ζ eta η theta θ iota ι kappa κ lambda λ mu μ nu ν xi ξ pi π rho ρ sigma σ tau τ phi φ chi χ
psi ψ omega ω Gamma Γ Delta Δ Sigma Σ Pi Π Omega Ω
0 ₀ 1 ₁ 2 ₂ 3 ₃ 4 ₄ 5 ₅ 6 ₆ 7 ₇ 8 ₈ 9 ₉ _0 ₀ _1 ₁ _2 ₂ _3 ₃ _i ᵢ _n ₙ
"""
_SYMBOLS = dict(re.findall(r"(\S+) (\S+)", _PAIRS))
_ESCAPE = re.compile(r"\\([^\s\\]+)")


def expand(typed: str, *, is_finished: bool) -> str:
    """An abbreviation at the very end waits while more typing could make it another."""

    def replace(found: re.Match[str]) -> str:
        word = found[1]
        may_grow = any(name != word and name.startswith(word) for name in _SYMBOLS)
        if may_grow and not is_finished and found.end() == len(typed):
            return found[0]
        name = max(filter(word.startswith, _SYMBOLS), key=len, default=None)
        return _SYMBOLS[name] + word[len(name) :] if name else found[0]

    return _ESCAPE.sub(replace, typed)
