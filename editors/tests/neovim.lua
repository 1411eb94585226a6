-- Run by `editors/test` in a copy of `game`, with the manual's lines as Neovim's only settings.

local function wait_for(what, test)
  assert(vim.wait(20000, test, 10), "timed out waiting for " .. what)
end

local function same(actual, expected)
  assert(vim.deep_equal(actual, expected), vim.inspect(actual) .. " is not " .. vim.inspect(expected))
end

local function line(number)
  return vim.fn.getline(number)
end

local function point_at(number, word)
  vim.api.nvim_win_set_cursor(0, { number, line(number):find(word, 1, true) - 1 })
end

local function ask(method)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local answer = client:request_sync(method, vim.lsp.util.make_position_params(0, client.offset_encoding), 20000)
  return assert(answer and answer.result, method .. " has no answer")
end

local function highlight_of(number, word)
  local tokens = vim.lsp.semantic_tokens.get_at_pos(0, number - 1, line(number):find(word, 1, true) - 1)
  return tokens and tokens[1] and tokens[1].type
end

vim.cmd.edit("bridge.mm")
same(vim.bo.filetype, "objcpp")

vim.cmd.edit("shop.mm")
wait_for("highlighting", function()
  return highlight_of(1, "table")
end)
same(highlight_of(1, "table"), "keyword")
same(highlight_of(8, "end"), "variable")

-- The typo stands after characters that every way of counting columns counts differently.
vim.fn.setline(7, "/* 💰 é */ gld .>= 5.> mine")
wait_for("the error", function()
  return #vim.diagnostic.get(0, { severity = "ERROR" }) == 1
end)
local typo = vim.diagnostic.get(0, { severity = "ERROR" })[1]
same({ typo.code, line(7):sub(typo.col + 1, typo.end_col) }, { "E012", "gld" })
point_at(7, "gld")
vim.lsp.buf.code_action({ apply = true })
wait_for("the fix", function()
  return #vim.diagnostic.get(0, { severity = "ERROR" }) == 0
end)
same(line(7), "/* 💰 é */ gold .>= 5.> mine")

point_at(6, "markup")
assert(ask("textDocument/hover").contents.value:find("6"), "the hover lacks the constant's value")

point_at(6, "cost")
local offered = ask("textDocument/completion")
assert(vim.iter(offered.items or offered):any(function(item)
  return item.label == "cost"
end))

point_at(4, "gold")
vim.lsp.buf.rename("coins")
wait_for("the rename", function()
  return line(4):find("coins")
end)
assert(vim.fn.search("^moved gold to coins$", "nw") > 0, "the rename wrote no `moved`")
assert(vim.fn.search("💰 é \\*/ coins \\.>= 5", "nw") > 0, "the rename missed a use")

vim.fn.setline(2, "let   markup=2*3")
vim.lsp.buf.format({ timeout_ms = 20000 })
same(line(2), "let markup = 2 * 3")

point_at(vim.fn.search("sword"), "sword")
vim.lsp.buf.definition()
wait_for("the table", function()
  return vim.fn.expand("%:t") == "items.csv"
end)
same(line("."), "Sword,7")

print("Neovim: passed\n")
