-- If the executable is missing, the error refers to :checkhealth.
local driver = require('driver')

vim.lsp.config('handoff', { cmd = { 'handoff-is-not-installed', 'lsp' } })
driver.send_keys(':Handoff new<CR>')
driver.wait_for_message(':checkhealth handoff')
vim.cmd.checkhealth('handoff')
driver.wait_for_text('handoff-is-not-installed is not a program on PATH')
