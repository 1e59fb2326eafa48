-- Completion lists the server's contracts. In each skeleton, Tab reaches every placeholder, and typing replaces it.
local driver = require('driver')

vim.fn.writefile({ 'template = "team.md"' }, '.handoff.toml')
vim.fn.writefile({ '# Notes', '', '## Weather', '', '## Next steps' }, 'team.md')
local contracts = vim.fn.getcompletion('Handoff new ', 'cmdline')
assert(vim.deep_equal(contracts, { 'bullets', 'compact', 'freeform', 'lineage', 'paired', 'template' }), vim.inspect(contracts))

for _, contract in ipairs(contracts) do
  driver.open_file(contract .. '.md')
  driver.accept_skeleton(contract)
  driver.wait_for_diagnostic('placeholder-left')
  local _, hint_count = driver.get_text():gsub('%[TODO: ', '')
  for _ = 1, hint_count do
    if vim.snippet.active({ direction = 1 }) then
      driver.send_keys('filled in<Tab>')
    end
  end
  driver.send_keys('<Esc>')
  driver.wait_until('the hints of ' .. contract .. ' to be removed', function()
    return not driver.find_diagnostic('placeholder-left')
  end)
  assert(not driver.contains(driver.get_text(), 'TODO'))
  vim.cmd.write()
end
