-- Sets up tfknown-ls, which must be on PATH, in Neovim 0.11 or later.
-- Copy this file into the folder plugin of your Neovim configuration.

vim.filetype.add({ extension = { tofu = 'opentofu' } })

-- The server reads only some JSON files, so the file's name decides.
local suffixes = { '.tf', '.tofu', '.tfvars', '.tf.json', '.tofu.json', '.tfvars.json', '.hcl' }

vim.lsp.config('tfknown', {
  cmd = { 'tfknown-ls', 'serve' },
  filetypes = { 'terraform', 'terraform-vars', 'tf', 'opentofu', 'opentofu-vars', 'json', 'hcl' },
  root_dir = function(buffer, on_dir)
    local name = vim.api.nvim_buf_get_name(buffer)
    if not vim.iter(suffixes):any(function(suffix) return vim.endswith(name, suffix) end) then
      return
    end
    -- A module's callers are found only inside the root, so it is the whole project, not the module.
    local cwd = vim.fn.getcwd()
    on_dir(
      vim.fs.root(buffer, '.git')
        or vim.fs.root(buffer, '.tfknown.hcl')
        or vim.fs.relpath(cwd, name) and cwd
        or vim.fs.dirname(name)
    )
  end,
  settings = {
    tfknown = {
      -- engine = 'opentofu-1.11.5',
      -- firstApply = true,
      inlayHints = true, -- shown after :lua vim.lsp.inlay_hint.enable()
    },
  },
})

vim.lsp.enable('tfknown')
