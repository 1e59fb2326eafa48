---@type vim.lsp.Config
return {
  cmd = { 'handoff', 'lsp', '--stdio' },
  filetypes = { 'markdown' },
  root_markers = { '.git' },
  init_options = { status = true },
  -- didChangeConfiguration arrives after initialization, and `offline` must apply before any network request.
  before_init = function(params, config)
    local settings = vim.tbl_get(config, 'settings', 'handoff') or {}
    params.initializationOptions = vim.tbl_extend('keep', params.initializationOptions or {}, settings)
  end,
  handlers = {
    ['handoff/status'] = function(_, status, context)
      require('handoff.status').update(status, context.client_id)
    end,
  },
}
