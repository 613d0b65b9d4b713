import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { importableChats, importChat, personalFolders } from "../../core";
import type { App } from "../app";
import { asListLine, asListTime } from "../plain-text";
import { needWorkspace } from "../services";

/** Offers this folder's Claude Code chats, and opens the copy of the one that is picked. */
export async function pickChatToImport(app: App): Promise<void> {
  const workspace = needWorkspace(app);
  const chats = await importableChats(personalFolders().claude, workspace.root);
  const items = chats.map(({ path, title, updatedAt }) => ({
    path,
    label: asListLine(title),
    description: asListTime(updatedAt),
    iconPath: new vscode.ThemeIcon("comment-discussion"),
  }));
  const browse = {
    path: "",
    label: t("Choose a file…"),
    iconPath: new vscode.ThemeIcon("folder-opened"),
    alwaysShow: true,
  };
  const picked = await vscode.window.showQuickPick([...items, browse], {
    title: t("Import a chat from Claude Code"),
    placeHolder: chats.length > 0 ? t("The original is only read.") : t("Claude Code has no chats in this folder."),
  });
  const path =
    picked === browse
      ? (await vscode.window.showOpenDialog({ filters: { "JSON Lines": ["jsonl"] } }))?.[0]?.fsPath
      : picked?.path;
  if (!path) return;
  const progress = { location: vscode.ProgressLocation.Notification, title: t("Importing the chat…") };
  const id = await vscode.window.withProgress(progress, () =>
    importChat({ home: app.home, workspace, keys: () => app.endpoint.keys() }, path),
  );
  await app.panes.showChat(id);
}
