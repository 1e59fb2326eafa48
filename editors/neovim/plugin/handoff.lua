if vim.g.loaded_handoff then
  return
end
vim.g.loaded_handoff = true

if vim.fn.has('nvim-0.11') == 0 then
  vim.notify('handoff needs Neovim 0.11 or later', vim.log.levels.WARN)
  return
end

vim.lsp.enable('handoff')

vim.api.nvim_create_user_command('Handoff', function(command)
  require('handoff.commands').run(command.fargs)
end, {
  nargs = '+',
  desc = 'Create, pick up, refresh or verify a handoff',
  complete = function(prefix, line)
    return require('handoff.commands').complete(prefix, line)
  end,
})
