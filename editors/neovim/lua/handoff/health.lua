local M = {}

local timeout_ms = 20000

function M.check()
  vim.health.start('handoff')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('Neovim 0.11 or later is needed')
  end
  local config = vim.lsp.config.handoff
  local program = type(config.cmd) == 'table' and config.cmd[1] or 'handoff'
  if vim.fn.executable(program) == 0 then
    return vim.health.error(program .. ' is not a program on PATH', 'Add its directory to PATH, or see :help handoff-settings')
  end
  vim.health.ok(vim.fn.exepath(program))
  vim.health.info(('servers running: %d'):format(#vim.lsp.get_clients({ name = 'handoff' })))

  vim.health.start('handoff doctor')
  local command = { program, 'doctor' }
  if vim.tbl_get(config, 'settings', 'handoff', 'offline') then
    table.insert(command, '--offline')
  end
  local doctor = vim.system(command, { text = true, env = { NO_COLOR = '1' } }):wait(timeout_ms)
  local report = vim.trim(doctor.stdout .. doctor.stderr)
  if doctor.code == 0 then
    vim.health.ok('all checks passed:\n' .. report)
  else
    vim.health.warn('a check failed:\n' .. report)
  end
end

return M
