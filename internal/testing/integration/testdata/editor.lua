-- Edits files in Neovim without saving them, and prints what the language server makes of each step.
local patience = 30000
local answered = {}

local client = vim.lsp.start_client({
  name = 'schedlint',
  cmd = { 'schedlint', 'lsp' },
  root_dir = vim.fn.getcwd(),
  handlers = {
    ['textDocument/publishDiagnostics'] = function(err, result, context, config)
      vim.lsp.diagnostic.on_publish_diagnostics(err, result, context, config)
      answered[result.uri] = result.version
    end,
  },
})

local function say(step, text)
  io.stdout:write(step .. ': ' .. text .. '\n')
end

-- diagnostics waits for those of the buffer's present text.
local function diagnostics()
  local buffer = vim.api.nvim_get_current_buf()
  assert(vim.wait(patience, function()
    local version = answered[vim.uri_from_bufnr(buffer)]
    return version ~= nil and version == vim.lsp.util.buf_versions[buffer]
  end), 'no diagnostics came')
  local found = vim.diagnostic.get(buffer)[1]
  return found and string.format('%s at %d:%d', found.code, found.lnum, found.col) or 'nothing'
end

local function open(path)
  vim.cmd('hide edit ' .. path)
  vim.lsp.buf_attach_client(0, client)
  assert(diagnostics() == 'nothing', path .. ' is not clean')
end

local function ask(method, line)
  local at = { line = line, character = 0 }
  local params = {
    textDocument = { uri = vim.uri_from_bufnr(0) },
    position = at,
    range = { start = at, ['end'] = at },
    context = { diagnostics = {} },
  }
  return vim.lsp.buf_request_sync(0, method, params, patience)[client].result
end

local function apply(title, line)
  for _, action in ipairs(ask('textDocument/codeAction', line)) do
    if vim.startswith(action.title, title) then
      return vim.lsp.util.apply_workspace_edit(action.edit, 'utf-16')
    end
  end
  error('no action starts with ' .. title)
end

local succeeded, failure = pcall(function()
  open('chart/values.yaml')
  vim.api.nvim_buf_set_lines(0, 0, -1, true, { 'replicas: 5' })
  say('too many', diagnostics())
  say('hover', ask('textDocument/hover', 0).contents.value)
  apply('Ignore anti-affinity', 0)
  say('ignored', diagnostics())

  open('pod.yaml')
  vim.api.nvim_buf_set_lines(0, 4, 4, true, { '  nodeSelecter: {kubernetes.io/' })
  say('half typed', diagnostics())
  vim.api.nvim_buf_set_lines(0, 4, 5, true, { '  nodeSelecter: {kubernetes.io/os: linux}' })
  say('misspelt', diagnostics())
  apply('Fix', 4)
  say('fixed', diagnostics())
  say('text', vim.trim(vim.api.nvim_buf_get_lines(0, 4, 5, true)[1]))
end)
if not succeeded then
  say('failed', tostring(failure))
end
vim.cmd(succeeded and 'qall!' or 'cquit!')
