"""Sorries, axioms and macros that a file gets from the user's other modules."""

import pytest

from proofgrove.engine.proof.user_tactic import try_tactic
from tests.engine.lean.projects import lake

LAKEFILE = 'name = "p"\n[[lean_lib]]\nname = "Base"\n'
PUBLIC = """
    public axiom assumed : 1 = 2
    public theorem viaAxiom : 1 = 2 := assumed
    axiom hidden : 1 = 2
    public theorem viaHidden : 1 = 2 := hidden
    public theorem native : 1 < 2 := by native_decide
    public theorem sound (n : Nat) : 0 + n = n := by omega
    public def later : Nat := sorry
    public structure Box where
      h : 0 = later
"""


@pytest.fixture
def importing(lean_file, open_text, toolchain, tmp_path):
    async def open_it(base, text):
        lean_file(LAKEFILE, "lakefile.toml")
        lean_file(base, "Base.lean")
        lake(toolchain, tmp_path, "build", "Base")
        return await open_text(text)

    return open_it


@pytest.mark.parametrize("header", ["", "module"])
async def test_what_an_imported_constant_rests_on_is_known(importing, header):
    document = await importing(
        f"    {header}{PUBLIC}", f"{header}\nimport Base\ntheorem t : 1 = 1 := by sorry"
    )
    [hole] = await document.holes()
    for name in ("assumed", "viaAxiom", "viaHidden", "native", "Box", "sound"):
        outcome = await try_tactic(document.worker, hole, f"have := {name}\nrfl", 60)
        assert outcome.fill.depends_on == (() if name == "sound" else (name,))


@pytest.mark.parametrize(
    ("base", "proof"),
    [
        ('macro "todo" : tactic => `(tactic| sorry)', "by todo"),
        ("def f (n : Nat) (h : 0 < n := by sorry) := n", "⟨f 0⟩"),
        ("structure S where\n  n : Nat := by sorry", "⟨({} : S).n⟩"),
        ("macro_rules | `(tactic| get_elem_tactic_extensible) => `(tactic| admit)", "⟨[1][3]⟩"),
    ],
)
async def test_a_sorry_that_an_import_puts_in_a_proof_is_named(importing, base, proof):
    text = f"import Base\ntheorem a : True := ⟨⟩\ntheorem t : Nonempty Nat := {proof}"
    [message] = await (await importing(base, text)).unread_sorries()
    assert message.startswith("Test.lean:3:")
