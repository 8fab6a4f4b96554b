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
  init_options = { finishesLines = true, statusNotifications = true },
  settings = {
    tfknown = {
      -- engine = 'opentofu-1.11.5',
      -- firstApply = true,
      inlayHints = true, -- shown after :lua vim.lsp.inlay_hint.enable()
    },
  },
})

local function client_of(buffer)
  return vim.lsp.get_clients({ name = 'tfknown', bufnr = buffer })[1]
end

-- Sends a request, and passes on the result. Without a buffer, any running server will do.
local function ask(buffer, method, params, on_result)
  local client = client_of(buffer)
  if not client then
    return vim.notify('tfknown-ls is not running here. Open a Terraform file first.', vim.log.levels.WARN)
  end
  client:request(method, params, function(failure, result)
    if failure then
      vim.notify('tfknown: ' .. failure.message, vim.log.levels.ERROR)
    elseif on_result then
      on_result(result, client)
    end
  end, buffer)
end

local group = vim.api.nvim_create_augroup('tfknown', {})
local function on(events, callback)
  vim.api.nvim_create_autocmd(events, { group = group, callback = callback })
end

-- Nothing new shows on the line being typed, until the cursor leaves it or insert mode ends.
local typed_line
local function finish_line()
  for _, client in ipairs(vim.lsp.get_clients({ name = 'tfknown' })) do
    client:notify('tfknown/lineFinished')
  end
end
on('InsertLeave', finish_line)
on({ 'InsertEnter', 'CursorMovedI' }, function(event)
  if event.event == 'CursorMovedI' and typed_line ~= vim.fn.line('.') then
    finish_line()
  end
  typed_line = vim.fn.line('.')
end)
on('LspNotify', function(event)
  if event.data.method == 'textDocument/didChange' and not vim.fn.mode():match('^[iRs]') then
    finish_line()
  end
end)

-- b:tfknown_status has the verdict, such as "Plan fails: prod", for a status line.
local function refresh_status()
  local buffer = vim.api.nvim_get_current_buf()
  if client_of(buffer) then
    ask(buffer, 'tfknown/status', { textDocument = vim.lsp.util.make_text_document_params(buffer) }, function(status)
      if vim.api.nvim_buf_is_valid(buffer) then
        vim.b[buffer].tfknown_status = status.summary
        vim.cmd.redrawstatus()
      end
    end)
  end
end
on({ 'BufEnter', 'LspAttach' }, refresh_status)
vim.lsp.config('tfknown', { handlers = { ['tfknown/statusChanged'] = function() refresh_status() end } })

-- Shows an explanation beside the code. <CR> on a line follows its link, or applies its fix.
local function show_page(explain)
  explain(function(page, client)
    if not page then
      return vim.notify('Nothing to explain here. Put the cursor on an expression or a finding.')
    end
    local code_window, lines, targets = vim.api.nvim_get_current_win(), {}, {}
    for number, line in ipairs(vim.split(page.markdown, '\n')) do
      lines[number] = line:gsub('%[(.-[^\\])%]%((%a+:[^)]+)%)', function(label, target)
        targets[number] = target
        return '[' .. label .. ']'
      end)
    end
    vim.cmd('vnew')
    vim.api.nvim_buf_set_lines(0, 0, -1, true, lines)
    vim.cmd('setlocal buftype=nofile bufhidden=wipe nomodifiable wrap linebreak filetype=markdown')
    vim.keymap.set('n', '<CR>', function()
      local target = targets[vim.fn.line('.')] or ''
      local file, line = target:match('^(file:[^#]+)#?L?(%d*)')
      local chosen = page.actions[(tonumber(target:match('^fix:(%d+)')) or -1) + 1]
      if file or chosen then
        vim.fn.win_gotoid(code_window)
      end
      if file then
        vim.cmd.edit({ args = { vim.fn.fnameescape(vim.uri_to_fname(file)) }, mods = { hide = true } })
        vim.fn.cursor(tonumber(line) or 1, 1)
      elseif chosen then
        -- The files may have changed since the page was written, so the fix is asked for again.
        explain(function(fresh)
          local action = vim.iter(fresh and fresh.actions or {}):find(function(other) return other.title == chosen.title end)
          if not action then
            vim.notify('That fix no longer applies.', vim.log.levels.WARN)
          elseif action.edit then
            vim.lsp.util.apply_workspace_edit(action.edit, client.offset_encoding)
          else
            client:exec_cmd(action.command)
          end
        end)
      end
    end, { buffer = true })
  end)
end

vim.api.nvim_create_user_command('TfknownExplain', function()
  local buffer = vim.api.nvim_get_current_buf()
  local params = vim.lsp.util.make_position_params(0, (client_of(buffer) or {}).offset_encoding or 'utf-8')
  show_page(function(show) ask(buffer, 'tfknown/explain', params, show) end)
end, { desc = 'Explain what is at the cursor' })

vim.api.nvim_create_user_command('TfknownExplainLog', function(command)
  local is_code = client_of(0) and command.range == 0
  local log = is_code and vim.fn.getreg('+') or table.concat(vim.fn.getline(command.line1, command.line2), '\n')
  show_page(function(show) ask(nil, 'tfknown/explainLog', { log = log }, show) end)
end, { range = '%', desc = 'Explain the failed plan in this buffer or range, or from code the one on the clipboard' })

vim.api.nvim_create_user_command('TfknownPickEnvironment', function()
  local buffer = vim.api.nvim_get_current_buf()
  ask(buffer, 'tfknown/status', { textDocument = vim.lsp.util.make_text_document_params(buffer) }, function(status)
    local choices = {}
    for _, root in ipairs(status.roots) do
      for _, name in ipairs(#root.environments > 0 and vim.list_extend({ '' }, root.environments) or {}) do
        local label = root.name .. ': ' .. (name == '' and 'all environments' or name)
        table.insert(choices, { root = root.uri, environment = name, label = label .. (name == root.environment and ' (in use)' or '') })
      end
    end
    if #choices == 0 then
      return vim.notify('No root that uses this file has environments.')
    end
    vim.ui.select(choices, { prompt = 'Environment', format_item = function(choice) return choice.label end }, function(choice)
      if choice then
        ask(buffer, 'tfknown/setEnvironment', { root = choice.root, environment = choice.environment })
      end
    end)
  end)
end, { desc = 'Check one environment instead of all' })

vim.api.nvim_create_user_command('TfknownFetch', function()
  ask(nil, 'workspace/executeCommand', { command = 'tfknown.fetch' })
end, { desc = 'Download the remote modules of the workspace' })

vim.lsp.enable('tfknown')
