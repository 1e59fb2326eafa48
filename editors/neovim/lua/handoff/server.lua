local M = {}

local start_timeout_ms = 10000

--- Returns the current buffer's client, or starts one for its repository, since a command can run with no markdown buffer open.
---@return vim.lsp.Client?
local function find_or_start_client()
  local attached = vim.lsp.get_clients({ name = 'handoff', bufnr = 0 })[1]
  if attached then
    return attached
  end
  local config = vim.deepcopy(vim.lsp.config.handoff)
  config.root_dir = vim.fs.root(M.get_target_path(), config.root_markers)
  local id = vim.lsp.start(config, { attach = false })
  local client = id and vim.lsp.get_client_by_id(id)
  local is_initialized = client and vim.wait(start_timeout_ms, function()
    return client.initialized == true
  end, 10)
  return is_initialized and client or nil
end

--- Returns the path of the current file, or of the working directory if there is none.
---@return string
function M.get_target_path()
  local name = vim.api.nvim_buf_get_name(0)
  return vim.bo.buftype == '' and name ~= '' and name or vim.fn.getcwd()
end

---@param message string
function M.report_error(message)
  vim.notify('handoff: ' .. message, vim.log.levels.ERROR)
end

--- Returns the contract names that handoff.new accepts, from the initialize result.
---@return string[]
function M.list_contracts()
  local client = find_or_start_client()
  return client and vim.tbl_get(client.server_capabilities, 'experimental', 'contracts') or {}
end

--- Sends workspace/executeCommand, and passes the result to on_result or reports the error.
---@param command string
---@param arguments any[]
---@param on_result? fun(result: any)
function M.execute(command, arguments, on_result)
  local client = find_or_start_client()
  if not client then
    return M.report_error('the server did not start; see :checkhealth handoff')
  end
  client:request('workspace/executeCommand', { command = command, arguments = arguments }, function(err, result)
    if err then
      M.report_error(err.message)
    elseif on_result then
      on_result(result)
    end
  end, 0)
end

return M
