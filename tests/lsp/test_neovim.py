"""The shipped configuration, in headless Neovim."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT, processes_in, wait_until
from tests.tools import program

SCRIPT = """
vim.lsp.config("lean", { cmd = { "lake", "serve" }, filetypes = { "lean" }, root_markers = { "lakefile.toml" } })
vim.lsp.enable("lean")
vim.cmd("filetype on | edit Main.lean")
local function expect(what, condition) assert(vim.wait(120000, condition, 20), what) end
local function warnings() return vim.diagnostic.get(0, { severity = { min = vim.diagnostic.severity.WARN } }) end
expect("both servers", function() return #vim.lsp.get_clients({ bufnr = 0 }) == 2 end)
expect("Lean's warning", function() return #warnings() == 1 end)
local encodings = vim.tbl_map(function(c) return c.name .. " " .. c.offset_encoding end, vim.lsp.get_clients())
table.sort(encodings)
assert(table.concat(encodings, ", ") == "lean utf-16, proofgrove utf-8", table.concat(encodings, ", "))
vim.fn.search("sorry")
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title == "Prove this sorry" end })
expect("the edit", function() return vim.fn.search("sorry", "nc") == 0 and vim.fn.search("sorry", "nbc") == 0 end)
expect("Lean's approval", function() return #warnings() == 0 end)
vim.cmd("write | quit")
"""  # noqa: E501


LATE = """
vim.cmd("filetype on | edit Main.lean")
local function type_above() vim.api.nvim_buf_set_lines(0, 0, 0, true, { "-- typed" }) end
local function reload()
  vim.fn.writefile(vim.list_extend({ "-- typed" }, vim.fn.readfile("Main.lean")), "Main.lean")
  vim.cmd("edit!")
  vim.wait(120000, function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
end
local said
vim.lsp.handlers["window/showMessage"] = function(_, params) said = params.message:match("Filled.*") or said end
assert(vim.wait(120000, function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end))
local handlers, interrupt = vim.lsp.get_clients({ bufnr = 0 })[1].handlers, INTERRUPT
local apply = (GUARDED and handlers or vim.lsp.handlers)["workspace/applyEdit"]
handlers["workspace/applyEdit"] = function(failure, params, context)
  local text = params.edit.documentChanges[1].edits[1].newText
  if interrupt and (CONDITION) then interrupt = interrupt() end
  local result = apply(failure, params, context)
  io.stdout:write(vim.api.nvim_buf_get_lines(0, 1, 2, true)[1] .. "\\n")
  return result
end
vim.fn.search("sorry")
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title:match("all sorries") end })
assert(vim.wait(120000, function() return said end), "no summary")
vim.cmd("write")
io.stdout:write(said)
"""  # noqa: E501


@pytest.fixture
def neovim(lean_file, tmp_path, toolchain):
    def run(script):
        environment = toolchain.environment()
        environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"
        configuration = ROOT / "lsp" / "editors" / "neovim.lua"
        command = [program("nvim", "nvim"), "--headless", "-u", configuration]
        command += ["-l", lean_file(script, "test.lua")]
        ran = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
        )
        assert ran.returncode == 0, ran.stderr
        wait_until(lambda: not processes_in(tmp_path))
        return ran.stdout

    return run


def test_a_sorry_is_filled_beside_leans_own_server(lean_file, neovim):
    lean_file('name = "p"\n[[lean_lib]]\nname = "Main"', "lakefile.toml")
    path = lean_file("theorem t (𝕩 : Nat) : 𝕩 ≤ 𝕩 + 1 ∧ True := ⟨sorry, trivial⟩\n", "Main.lean")
    neovim(SCRIPT)
    assert re.fullmatch(
        r"theorem t \(𝕩 : Nat\) : 𝕩 ≤ 𝕩 \+ 1 ∧ True := ⟨(?!sorry).+, trivial⟩\n", path.read_text()
    )


@pytest.mark.parametrize(
    ("interrupt", "condition", "is_guarded"),
    [
        ("type_above", "true", False),
        ("type_above", "#text > 0", False),
        ("reload", "#text > 0", False),
        ("reload", "#text > 0", True),
    ],
    ids=["typing at version 0", "typing", "reload", "reload, with the shipped handler"],
)
def test_a_change_as_the_edit_arrives_costs_neither_text_nor_proof(
    lean_file, neovim, interrupt, condition, is_guarded
):
    """The user acts in the same tick in which the first edit that meets the condition arrives."""
    statement = "theorem t : 1 = 1 := by"
    path = lean_file(f"{statement}\n  sorry\n", "Main.lean")
    script = LATE.replace("INTERRUPT", interrupt).replace("CONDITION", condition)
    *second_lines, said = neovim(script.replace("GUARDED", str(is_guarded).lower())).splitlines()
    assert path.read_text() == f"-- typed\n{statement}\n  rfl\n"
    assert said == "Filled 1 of 1 sorry."
    was_taken_back = interrupt == "reload" and not is_guarded
    assert set(second_lines) - {"  sorry", statement} == (
        {"thrfl t : 1 = 1 := by"} if was_taken_back else set()
    )


def test_a_proof_that_does_not_fit_on_its_line_lands_whole(lean_file, neovim):
    statement = f"theorem {'t' * 72} (𝕩 : Nat) : 𝕩 = 𝕩 := by"
    path = lean_file(f"{statement} sorry\r\n", "Main.lean")
    script = LATE.replace("INTERRUPT", "type_above").replace("CONDITION", "#text > 0")
    assert neovim(script.replace("GUARDED", "true")).endswith("Filled 1 of 1 sorry.")
    assert re.fullmatch(rf"-- typed\n{re.escape(statement)}\s+rfl\n", path.read_text())
