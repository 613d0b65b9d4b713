const vscode = require("vscode");

/** @param {import("vscode").ExtensionContext} context */
exports.activate = async (context) => {
  const folder = vscode.workspace.workspaceFolders?.[0];
  if (!folder || context.workspaceState.get("started")) return;
  await context.workspaceState.update("started", true);
  await vscode.window.showTextDocument(vscode.Uri.joinPath(folder.uri, "src", "box-office.js"));
  await vscode.commands.executeCommand("workbench.view.extension.carryover");
  for (let step = 0; step < 4; step++) await vscode.commands.executeCommand("workbench.action.decreaseViewWidth");
  await vscode.commands.executeCommand("carryover.openChat", { prompt: process.env.CARRYOVER_DEMO_PROMPT });
};
