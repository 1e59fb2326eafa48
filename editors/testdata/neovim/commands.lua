-- Tests the plugin's commands, status, inlay hints, health check and help file.
local driver = require('driver')

assert(vim.deep_equal(vim.fn.getcompletion('Handoff ', 'cmdline'), { 'new', 'pickup', 'refresh', 'verify' }))
assert(vim.deep_equal(vim.fn.getcompletion('Handoff new c', 'cmdline'), { 'compact' }))
driver.send_keys(':Handoff renew<CR>')
driver.wait_for_message('usage:')
driver.send_keys(':Handoff new sonnet<CR>')
driver.wait_for_message('sonnet')

driver.send_keys(':Handoff new compact<CR>')
driver.wait_for_text('<!-- handoff: compact -->')
local handoff = vim.api.nvim_get_current_buf()
driver.wait_until('the status', function()
  return vim.b.handoff and vim.b.handoff.contract == 'compact' and vim.b.handoff.holds > 0
end)
assert(vim.lsp.inlay_hint.is_enabled({ bufnr = 0 }))
assert(#vim.lsp.get_clients() == 1, 'the new file should reuse the client that created it')

driver.run_git('commit', '--allow-empty', '--message', 'Keep the queue on disk')
driver.send_keys(':Handoff verify<CR>')
driver.wait_for_message('differ')

driver.send_keys(':Handoff pickup<CR>')
driver.wait_for_text('Keep the queue on disk')
assert(not vim.bo.modifiable and #vim.lsp.get_clients({ bufnr = 0 }) == 0)
driver.send_keys('q')
assert(vim.api.nvim_get_current_buf() == handoff)

driver.send_keys(':Handoff refresh<CR>')
driver.wait_for_text(driver.run_git('rev-parse', '--short=7', 'HEAD'))
vim.cmd.write()

driver.open_file('plan.md')
driver.send_keys(':Handoff verify<CR>')
driver.wait_for_message('no such handoff')
assert(vim.b.handoff == nil and not vim.lsp.inlay_hint.is_enabled({ bufnr = 0 }) and #vim.diagnostic.get(0) == 0)

vim.cmd.checkhealth('handoff')
driver.wait_for_text('handoff doctor')
assert(driver.contains(driver.get_text(), 'servers running: 1') and not driver.contains(driver.get_text(), 'ERROR'))

-- The help file is copied, because :helptags writes to its directory.
local copy = vim.fn.tempname()
vim.fn.mkdir(copy .. '/doc', 'p')
vim.uv.fs_copyfile(vim.api.nvim_get_runtime_file('doc/handoff.txt', false)[1], copy .. '/doc/handoff.txt')
vim.opt.runtimepath:append(copy)
vim.cmd.helptags(copy .. '/doc')
vim.cmd.help(':Handoff')
driver.wait_for_text(':Handoff pickup')
