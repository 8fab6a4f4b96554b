-- Run by TestNeovim in the workspace, after the documented set-up. A failed assert exits with 1.

local function wait_for(what, condition)
  if not vim.wait(60000, condition, 20) then
    local messages = vim.tbl_map(function(diagnostic) return diagnostic.message end, vim.diagnostic.get())
    error('timed out waiting for ' .. what .. '; the diagnostics are ' .. vim.inspect(messages))
  end
end

local function errors(buffer)
  return vim.diagnostic.get(buffer, { severity = vim.diagnostic.severity.ERROR })
end

local function open(path)
  vim.cmd.edit(path)
  local buffer = vim.api.nvim_get_current_buf()
  wait_for('the server to attach to ' .. path, function() return #vim.lsp.get_clients({ bufnr = buffer }) == 1 end)
  return buffer
end

local function assert_contains(text, part)
  assert(text:find(part, 1, true), ('%q is not in:\n%s'):format(part, text))
end

vim.cmd('filetype on')

-- The squiggle is on the argument that carries the unknown value into the module.
local caller = open('modules/flow-logs/main.tf')
wait_for('the squiggle', function() return #errors(caller) == 1 end)
local finding = errors(caller)[1]
assert(finding.code == 'unknown-count' and finding.lnum + 1 == 20, vim.inspect(finding))

-- The hover on the count, in the other module, names the origin.
local callee = open('modules/role/main.tf')
vim.api.nvim_win_set_cursor(0, { 7, 14 })
vim.lsp.buf.hover()
wait_for('the hover', function() return vim.b[callee].lsp_floating_preview ~= nil end)
local popup = vim.api.nvim_win_get_buf(vim.b[callee].lsp_floating_preview)
local hover = table.concat(vim.api.nvim_buf_get_lines(popup, 0, -1, true), '\n')
assert_contains(hover:gsub('\\', ''), 'aws_cloudwatch_log_group.this')

vim.lsp.inlay_hint.enable(true)
wait_for('the inlay hint', function() return #vim.lsp.inlay_hint.get({ bufnr = callee }) == 1 end)

wait_for('the status', function() return vim.b[callee].tfknown_status == 'Plan fails' end)

-- An explanation, of the cursor or of a log, has links and fixes.
local function follow(text)
  wait_for('the page', function() return vim.bo.filetype == 'markdown' end)
  local page = vim.api.nvim_get_current_win()
  assert(vim.fn.search('\\V' .. text) > 0, text .. ' is not on the page')
  vim.cmd.normal(vim.keycode('<CR>'))
  vim.api.nvim_win_close(page, true)
end
vim.cmd('fclose')
vim.cmd.enew()
vim.bo.buftype = 'nofile'
vim.api.nvim_buf_set_lines(0, 0, -1, true, {
  'Error: Invalid count argument', '', '  on modules/role/main.tf line 7, in resource "aws_iam_policy" "this":', '',
  'The "count" value depends on resource attributes that cannot be determined until apply.',
})
vim.cmd('TfknownExplainLog')
follow('[modules/flow-logs/main.tf:20]')
assert(vim.api.nvim_get_current_buf() == caller and vim.fn.line('.') == 20, 'the link led elsewhere')
vim.cmd('TfknownExplain')
follow('[Apply and review]')
wait_for('the fix from the page', function() return #errors(nil) == 0 end)
vim.cmd('silent bufdo if &modified && expand("%") != "" | undo | endif')
vim.lsp.get_clients()[1]:notify('tfknown/lineFinished') -- which first sends the changes of both buffers
wait_for('the undo', function() return #errors(caller) == 1 end)

-- The fix edits both files.
vim.cmd.buffer(caller)
vim.api.nvim_win_set_cursor(0, { finding.lnum + 1, finding.col })
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action) return vim.startswith(action.title, vim.env.TFKNOWN_FIX_TITLE) end,
})
wait_for('the fix', function() return vim.bo[caller].modified and vim.bo[callee].modified end)
wait_for('the squiggles to go', function() return #errors(nil) == 0 end)
vim.cmd('silent wall')

-- Picking an environment.
vim.fn.mkdir('sized')
vim.fn.writefile({ 'variable "n" {}', 'resource "terraform_data" "a" {', '  count = var.n', '}' }, 'sized/main.tf')
vim.fn.writefile({ 'n = 1' }, 'sized/dev.tfvars')
vim.fn.writefile({ 'n = -1' }, 'sized/prod.tfvars')
local sized = open('sized/main.tf')
wait_for('the failure in prod', function() return vim.b[sized].tfknown_status == 'Plan fails: prod' end)
vim.ui.select = function(choices, _, choose) choose(vim.iter(choices):find(function(choice) return choice.environment == 'dev' end)) end
vim.cmd('TfknownPickEnvironment')
wait_for('dev alone', function() return vim.b[sized].tfknown_status == 'Plan passes: dev' end)
vim.fn.delete('sized', 'rf')

-- Every kind of file that the server reads reaches it, also while new and empty; other JSON does not.
vim.cmd.edit('package.json')
local unrelated = vim.api.nvim_get_current_buf()
for _, name in ipairs({ 'a.tf', 'a.tofu', 'a.tfvars', 'a.tf.json', '.terraform.lock.hcl', '.tfknown.hcl', 'terragrunt.hcl' }) do
  open(name)
end
assert(#vim.lsp.get_clients({ bufnr = unrelated }) == 0, 'the server attached to package.json')
assert(#vim.lsp.get_clients() == 1, 'one workspace started several servers')
