// The entry point. It only registers: everything else is loaded when it is first used.
import * as vscode from "vscode";
import type { App } from "./app";
import { SUMMARY_SCHEME, summaryFiles } from "./documents/summary-files";
import { CHAT_TAB, CHAT_VIEW, COMMANDS } from "./ids";
import { registerNotes } from "./notes/register";

let loading: Promise<App> | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const meter = vscode.window.createStatusBarItem("usage", vscode.StatusBarAlignment.Right, 100);
  meter.name = "Carryover";
  meter.text = "$(layers) Carryover";
  meter.command = "carryover.usageActions";
  meter.show();

  const app = () => {
    loading ??= import("./start").then(({ start }) => start(context, meter));
    return loading;
  };
  const notes = registerNotes(context, async () => (await app()).workspace);
  context.subscriptions.push(
    meter,
    ...COMMANDS.map((name) =>
      vscode.commands.registerCommand(`carryover.${name}`, async (...args: unknown[]) => {
        const [loaded, { runCommand }] = [await app(), await import("./commands")];
        await runCommand(loaded, name, args);
      }),
    ),
    vscode.window.registerWebviewViewProvider(
      CHAT_VIEW,
      {
        async resolveWebviewView(view) {
          notes.watch();
          return (await app()).panes.attachView(view);
        },
      },
      { webviewOptions: { retainContextWhenHidden: true } },
    ),
    vscode.window.registerWebviewPanelSerializer(CHAT_TAB, {
      deserializeWebviewPanel: async (panel, state) => (await app()).panes.restoreTab(panel, state),
    }),
    vscode.workspace.registerFileSystemProvider(SUMMARY_SCHEME, summaryFiles(app), { isCaseSensitive: true }),
  );
}

/** Closing the window ends every turn, job and server, and releases the chats' locks. */
export async function deactivate(): Promise<void> {
  await (await loading)?.sessions.closeAll();
}
