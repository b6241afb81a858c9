-- Rafter for Neovim 0.7 or newer. Copy this file to ~/.config/nvim/plugin/rafter.lua.
local client_id

vim.api.nvim_create_autocmd("FileType", {
  pattern = { "c", "cpp", "fortran" },
  callback = function(event)
    local config = { name = "rafter", cmd = { "rafter", "lsp" } }
    if vim.lsp.start then
      vim.lsp.start(config, { bufnr = event.buf })
    else
      client_id = client_id or vim.lsp.start_client(config)
      vim.lsp.buf_attach_client(event.buf, client_id)
    end
    if type(vim.lsp.inlay_hint) == "table" then
      vim.lsp.inlay_hint.enable(true, { bufnr = event.buf })
    end
  end,
})
