// Starts `micromach lsp` for models, and hands Objective-C++, which shares the ending `.mm`, back to its own language.

const { execFile } = require("node:child_process");
const { promisify } = require("node:util");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** No model has such a line, and hardly any Objective-C++ lacks one. */
const OBJECTIVE_CPP = /^\s*(#\s*(import|include)\s*[<"]|@(import|interface|implementation)\b)/m;

/** @type {LanguageClient | undefined} */
let client;

/** Each start waits for the one before, so that only one server runs. */
let starting = Promise.resolve();

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  const output = vscode.window.createOutputChannel("micromach", { log: true });
  const restart = () => (starting = starting.then(deactivate).then(() => start(output)));
  context.subscriptions.push(
    output,
    vscode.commands.registerCommand("micromach.restart", restart),
    vscode.workspace.onDidChangeConfiguration((it) => it.affectsConfiguration("micromach") && restart()),
    vscode.workspace.onDidOpenTextDocument(handBackObjectiveCpp),
  );
  return Promise.all(vscode.workspace.textDocuments.map(handBackObjectiveCpp)).then(restart);
}

async function deactivate() {
  if (client?.isRunning()) await client.dispose();
}

/** @param {vscode.TextDocument} document */
async function handBackObjectiveCpp(document) {
  const isUnclear = document.languageId === "micromach" && document.fileName.endsWith(".mm");
  if (isUnclear && OBJECTIVE_CPP.test(document.getText())) {
    await vscode.languages.setTextDocumentLanguage(document, "objective-cpp");
  }
}

/** @param {vscode.LogOutputChannel} outputChannel */
async function start(outputChannel) {
  const command = vscode.workspace.getConfiguration("micromach").get("command", "micromach");
  try {
    await promisify(execFile)(command, ["lsp", "--help"]);
  } catch {
    return void offerSetting(`Cannot start "${command} lsp". Install micromach, or say where it is.`);
  }
  // A comparison's or an old commit's copy of a file has a scheme of its own, and no tables beside it.
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "micromach" }));
  client = new LanguageClient("micromach", { command, args: ["lsp"] }, { documentSelector, outputChannel });
  // The client shows a failure itself, and a later restart must still run.
  await client.start().catch(() => {});
}

/** @param {string} message */
async function offerSetting(message) {
  if (await vscode.window.showErrorMessage(message, "Open the Setting")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "micromach.command");
  }
}

module.exports = { activate, deactivate };
