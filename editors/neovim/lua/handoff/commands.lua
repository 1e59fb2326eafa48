local server = require('handoff.server')

local M = {}

-- The last argument of a server command, which stops the server from showing the result itself.
local no_show_options = { show = false }

---@param markdown string
local function show_pickup(markdown)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, vim.split(markdown, '\n', { trimempty = true }))
  vim.bo[buffer].modifiable = false
  vim.bo[buffer].bufhidden = 'wipe'
  -- markdown contains untrusted commit subjects and comments, which must not set options.
  vim.bo[buffer].modeline = false
  vim.api.nvim_open_win(buffer, true, { split = 'below' })
  vim.bo[buffer].filetype = 'markdown'
  vim.keymap.set('n', 'q', '<Cmd>close<CR>', { buffer = buffer, desc = 'Close the pickup' })
end

---@param command string
---@return fun()
local function make_buffer_command(command)
  return function()
    server.execute(command, { vim.uri_from_bufnr(0) })
  end
end

---@type table<string, fun(argument: string?)>
local subcommands = {
  new = function(contract)
    server.execute('handoff.new', { vim.uri_from_fname(server.get_target_path()), contract or '', no_show_options }, function(created)
      vim.cmd.drop(vim.fn.fnameescape(vim.uri_to_fname(created.uri)))
    end)
  end,
  pickup = function()
    server.execute('handoff.pickup', { vim.uri_from_fname(server.get_target_path()), no_show_options }, function(pickup)
      show_pickup(pickup.markdown)
    end)
  end,
  refresh = make_buffer_command('handoff.refresh'),
  verify = make_buffer_command('handoff.verify'),
}

---@param arguments string[]
function M.run(arguments)
  local subcommand = subcommands[arguments[1]]
  if not subcommand or #arguments > (arguments[1] == 'new' and 2 or 1) then
    return server.report_error('usage: :Handoff new [CONTRACT] | pickup | refresh | verify')
  end
  subcommand(arguments[2])
end

---@param prefix string the word under the cursor
---@param line string
---@return string[]
function M.complete(prefix, line)
  local choices = {}
  if line:match('^%s*%S+%s+%S*$') then
    choices = vim.fn.sort(vim.tbl_keys(subcommands))
  elseif line:match('^%s*%S+%s+new%s+%S*$') then
    choices = server.list_contracts()
  end
  return vim.tbl_filter(function(choice)
    return vim.startswith(choice, prefix)
  end, choices)
end

return M
