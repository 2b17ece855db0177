vim.filetype.add({
  extension = { lineage = "lineage" },
  filename = { ["lineage.yaml"] = "yaml.lineage" },
  pattern = { [".*%.lineage%.ya?ml"] = "yaml.lineage" },
})

vim.lsp.config("lineagec", {
  cmd = { "lineagec", "lsp" },
  filetypes = { "lineage", "yaml.lineage", "sql" }, -- SQL may be an input.
  root_markers = { "lineagec.yaml", ".git" },
})
vim.lsp.enable("lineagec")
