// Starts `lineagec lsp` for sources in either syntax.
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const command = workspace.getConfiguration("lineagec").get("path");
  const documentSelector = [
    { scheme: "file", language: "lineage" },
    { scheme: "file", pattern: "**/{*.lineage.yaml,*.lineage.yml,lineage.yaml,lineagec.yaml}" },
    { scheme: "file", language: "sql" }, // It may be an input.
  ];
  client = new LanguageClient("lineagec", { command, args: ["lsp"] }, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
