import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { removeApiKey, setApiKey } from "./actions/api-key";
import { addFiles, addSelection } from "./actions/attach";
import { exportAsMarkdown, rename, showHistory } from "./actions/history";
import { pickChatToImport } from "./actions/import-chat";
import { showRequest } from "./actions/open";
import { selectMode, selectModel, setWindow } from "./actions/pickers";
import { acceptEdit, rejectEdit } from "./actions/proposed-edits";
import { rewind } from "./actions/rewind";
import { handOff, send } from "./actions/send";
import type { App } from "./app";
import type { CommandName } from "./ids";
import { connectModel } from "./models/connect";
import { needWorkspace } from "./services";

/** Runs a palette command, on the chat that the user was last in. */
export function runCommand(app: App, name: CommandName, args: unknown[]): Promise<void> {
  const { panes, sessions } = app;
  const pane = panes.current;
  const chat = () => pane.need().chat;
  const show = (panel: "context" | "preview" | "changes") => () => pane.need() && pane.tell({ type: "show", panel });

  const commands: Record<CommandName, () => unknown> = {
    async openChat() {
      await pane.tell({ type: "compose" });
      // A key binding or another extension can pass `{ prompt }`.
      const text = (args[0] as { prompt?: unknown } | undefined)?.prompt;
      if (typeof text === "string") await send(app, pane, { text });
    },
    newChat() {
      panes.sidebar.showNew();
      return panes.sidebar.tell({ type: "compose" });
    },
    newChatInTab() {
      needWorkspace(app);
      const tab = panes.openTab();
      tab.showNew();
      return tab.tell({ type: "compose" });
    },
    async moveToTab() {
      const session = await sessions.open(panes.sidebar.need().id);
      panes.openTab().show(session);
      panes.sidebar.showNew();
    },
    history: () => showHistory(app),
    renameChat: () => rename(app, pane.need().status),
    exportChat: () => exportAsMarkdown(app, pane.need().status),
    importChat: () => pickChatToImport(app),
    stop: () => chat().stop(),
    async compact() {
      const compacting = app.log.guard(() => chat().memory.compact());
      if (!pane.visible) await pane.reveal();
      await compacting;
    },
    previewCompaction: show("preview"),
    clearOutput: () => chat().memory.clearOutput(),
    showContext: show("context"),
    showRequest: () => showRequest(app, chat()),
    setWindow: () => setWindow(app, pane),
    usageActions: () => (app.workspace ? pickUsageAction(app) : pane.reveal()),
    showChanges: show("changes"),
    rewind: () => rewind(pane),
    handoff: () => handOff(pane),
    addSelection: () => addSelection(app),
    addFile: () => addFiles(app, args[0], args[1]),
    acceptEdit: () => acceptEdit(app, args[0]),
    rejectEdit: () => rejectEdit(app, args[0]),
    connectModel: () => connectModel(app, app.panes.current),
    setApiKey: () => setApiKey(app),
    removeApiKey: () => removeApiKey(app),
    selectModel: () => selectModel(app, pane),
    selectMode: () => selectMode(pane),
    openSettings: () =>
      vscode.commands.executeCommand("workbench.action.openSettings", `@ext:${app.context.extension.id}`),
    showLog: () => app.log.channel.show(),
  };
  return app.log.guard(commands[name]);
}

/** What a click on the status bar offers. */
async function pickUsageAction(app: App): Promise<void> {
  const actions: [CommandName, icon: string, label: string][] = [
    ["openChat", "comment-discussion", t("Open Chat")],
    ["showContext", "pie-chart", t("Show Context Usage")],
    ["compact", "fold", t("Compact Now")],
    ["previewCompaction", "eye", t("Preview Compaction")],
    ["clearOutput", "clear-all", t("Clear Old Tool Output")],
    ["showRequest", "json", t("Show What the Model Sees")],
    ["setWindow", "settings", t("Set Window Size")],
    ["handoff", "arrow-right", t("Hand Off to a New Chat")],
    ["newChat", "add", t("New Chat")],
  ];
  const items = actions.map(([name, icon, label]) => ({ name, label, iconPath: new vscode.ThemeIcon(icon) }));
  const picked = await vscode.window.showQuickPick(items, { title: "Carryover" });
  if (picked) await runCommand(app, picked.name, []);
}
