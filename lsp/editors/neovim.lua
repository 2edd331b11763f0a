-- Neovim 0.11 or later. It works beside lean.nvim; `gra` on a sorry lists the actions.
vim.lsp.config("proofgrove", {
  cmd = { "proofgrove", "lsp" },
  filetypes = { "lean" },
  root_markers = { "lakefile.toml", "lakefile.lean", "lean-toolchain" },
  settings = { proofgrove = { background = false } },
  capabilities = { experimental = { proofgroveWatch = true } },
  handlers = {
    -- Neovim would apply an edit to a buffer that has since been reloaded or closed.
    ["workspace/applyEdit"] = function(failure, params, context)
      local document = params.edit.documentChanges[1].textDocument
      if vim.lsp.util.buf_versions[vim.uri_to_bufnr(document.uri)] ~= document.version then
        return { applied = false }
      end
      return vim.lsp.handlers["workspace/applyEdit"](failure, params, context)
    end,
    ["proofgrove/watch"] = function(_, params)
      vim.cmd("botright new")
      vim.fn.jobstart(params.command, { term = true })
    end,
  },
})
vim.lsp.enable("proofgrove")
