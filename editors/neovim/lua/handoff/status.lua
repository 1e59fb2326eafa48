local M = {}

--- The handoff/status notification.
---@class handoff.Status
---@field uri string
---@field handoff boolean
---@field contract string
---@field holds integer
---@field exists integer
---@field differs integer
---@field unknown integer
---@field summary string

--- Stores status in b:handoff of the buffer that status.uri identifies.
---@param status handoff.Status
---@param client_id integer
function M.update(status, client_id)
  -- vim.uri_to_bufnr would recreate a buffer that was wiped out.
  local buffer = vim.iter(vim.api.nvim_list_bufs()):find(function(candidate)
    return vim.lsp.buf_is_attached(candidate, client_id) and vim.uri_from_bufnr(candidate) == status.uri
  end)
  if not buffer then
    return
  end
  -- Inlay hints are toggled only when status.handoff changes, which preserves a manual toggle.
  if status.handoff ~= (vim.b[buffer].handoff ~= nil) then
    vim.lsp.inlay_hint.enable(status.handoff, { bufnr = buffer })
  end
  vim.b[buffer].handoff = status.handoff and status or nil
  vim.cmd.redrawstatus({ bang = true })
end

return M
