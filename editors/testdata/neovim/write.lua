-- Skeleton, diagnostic, quick fix, hover and measured insert, with Neovim's default keys.
local driver = require('driver')
local head = driver.run_git('rev-parse', '--short=7', 'HEAD')

driver.open_file('HANDOFF.md')
driver.accept_skeleton('compact')
driver.send_keys('Uploads<Tab>')
driver.send_keys('Make uploads survive a restart.<Esc>')
driver.wait_for_text('# Session handoff: Uploads\n')
driver.wait_for_text('## 1. Goal\n\nMake uploads survive a restart.\n')
driver.wait_for_diagnostic('placeholder-left')

driver.move_cursor_to('## 4. Key decisions')
driver.send_keys('4dd')
local missing = driver.wait_for_diagnostic('section-missing')
vim.fn.cursor(missing.lnum + 1, missing.col + 1)
driver.apply_code_action('Insert the section "Key decisions and context"')
driver.wait_for_text('## 4. Key decisions and context')
driver.wait_until('the finding to be removed', function()
  return not driver.find_diagnostic('section-missing')
end)

driver.move_cursor_to('HEAD: `\\zs' .. head)
driver.send_keys('K')
local hover = driver.wait_until('the hover', function()
  return vim.b.lsp_floating_preview
end)
local hover_text = driver.get_text(vim.api.nvim_win_get_buf(hover))
assert(driver.contains(hover_text, 'holds') and driver.contains(hover_text, 'Retry failed uploads'), hover_text)

vim.fn.writefile({ 'package upload' }, 'queue.go')
driver.move_cursor_to('Make uploads survive')
driver.apply_code_action('Insert measured working tree')
driver.wait_for_text('queue.go')

driver.run_git('commit', '--allow-empty', '--message', 'Keep the queue on disk')
driver.wait_for_diagnostic('head-moved')
driver.wait_until('an inlay hint', function()
  return #vim.lsp.inlay_hint.get({ bufnr = 0 }) > 0
end)
