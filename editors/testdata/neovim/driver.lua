-- Runs test scripts that send keys. Each is a coroutine, because Neovim reads input only between events.
local M = {}

local timeout_ms = 90000

--- The messages passed to vim.notify, and the open vim.ui.select menu.
M.messages, M.menu = {}, nil

function M.wait_until(description, condition)
  local script, deadline = coroutine.running(), vim.uv.now() + timeout_ms
  repeat
    vim.defer_fn(function()
      coroutine.resume(script)
    end, 20)
    coroutine.yield()
    local value = condition()
    if value then
      return value
    end
  until vim.uv.now() > deadline
  error('timed out waiting for ' .. description, 2)
end

--- A snippet's <Tab> feeds keys of its own, so it must come last.
function M.send_keys(keys)
  vim.api.nvim_input(keys)
  -- A deferred function runs only once the input has been read.
  M.wait_until('the keys ' .. keys, function()
    return vim.fn.state('m') == ''
  end)
end

function M.get_text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, true), '\n')
end

function M.contains(text, substring)
  return text:find(substring, 1, true) ~= nil
end

function M.wait_for_text(substring)
  M.wait_until(substring, function()
    return M.contains(M.get_text(), substring)
  end)
end

function M.wait_for_message(substring)
  M.wait_until('the message ' .. substring, function()
    return M.contains(table.concat(M.messages, '\n'), substring)
  end)
end

function M.move_cursor_to(text)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search('\\V' .. text, 'c') > 0, 'the buffer does not contain ' .. text)
end

function M.open_file(path)
  vim.cmd.edit(path)
  M.wait_until('the servers', function()
    return #vim.lsp.get_clients({ bufnr = 0 }) == (vim.g.server_count or 1)
  end)
end

function M.find_diagnostic(rule)
  return vim.iter(vim.diagnostic.get(0)):find(function(diagnostic)
    return diagnostic.code == rule
  end)
end

function M.wait_for_diagnostic(rule)
  return M.wait_until(rule, function()
    return M.find_diagnostic(rule)
  end)
end

function M.run_git(...)
  local result = vim.system({ 'git', ... }):wait()
  assert(result.code == 0, result.stderr)
  return vim.trim(result.stdout)
end

--- Accepts a skeleton in an empty buffer, which leaves its first hint selected.
function M.accept_skeleton(contract)
  M.send_keys('i<C-x><C-o>')
  local index = M.wait_until('the skeletons', function()
    for i, item in ipairs(vim.fn.complete_info({ 'items' }).items) do
      if item.abbr == 'handoff: ' .. contract .. ' skeleton' then
        return i
      end
    end
  end)
  M.send_keys(('<C-n>'):rep(index - 1 - vim.fn.complete_info({ 'selected' }).selected) .. '<C-y>')
  M.wait_for_text('<!-- handoff: ' .. contract .. ' -->')
end

function M.apply_code_action(title)
  M.menu = nil
  M.send_keys('gra')
  local menu = M.wait_until('the code actions', function()
    return M.menu
  end)
  local selected = vim.iter(menu.items):find(function(item)
    return item.action.title == title
  end)
  menu.choose(assert(selected, 'no action is titled ' .. title))
end

function M.run_script(name)
  vim.notify = function(message)
    table.insert(M.messages, message)
  end
  vim.ui.select = function(items, _, choose)
    M.menu = { items = items, choose = choose }
  end
  coroutine.wrap(function()
    local ok, traceback = xpcall(function()
      M.wait_until('the start', function()
        return vim.v.vim_did_enter == 1
      end)
      assert(loadfile(package.searchpath(name, package.path)))()
      assert(vim.v.errmsg == '', vim.v.errmsg)
    end, debug.traceback)
    if ok then
      io.stdout:write('finished ', name, '\n')
    else
      local findings = vim.tbl_map(function(diagnostic)
        return diagnostic.code .. ': ' .. diagnostic.message
      end, vim.diagnostic.get(0))
      io.stderr:write(traceback, '\n', M.get_text(), '\n', vim.inspect({ messages = M.messages, findings = findings }), '\n')
    end
    vim.cmd(ok and 'qall!' or 'cquit')
  end)()
end

return M
