import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { deleteChat, exportChat, listChats, PlainError, renameChat } from "../../core";
import type { App } from "../app";
import { isStored } from "../chat/session";
import { asListLine, asListTime } from "../plain-text";
import { needWorkspace } from "../services";
import { confirm } from "./confirm";
import { besideChat } from "./open";

const SEARCH_DELAY_MS = 150;

interface Listed {
  id: string;
  title: string;
}

/** This workspace's chats, the command line's among them. Typing searches their titles and messages. */
export function showHistory(app: App): void {
  const workspace = needWorkspace(app).root;
  const button = (icon: string, tooltip: string, run: (app: App, chat: Listed) => Promise<void>) => ({
    iconPath: new vscode.ThemeIcon(icon),
    tooltip,
    run,
  });
  const buttons = [
    button("edit", t("Rename"), rename),
    button("export", t("Export as Markdown"), exportAsMarkdown),
    button("trash", t("Delete"), remove),
  ];
  const picker = vscode.window.createQuickPick<vscode.QuickPickItem & Listed>();
  picker.title = t("Chat history");
  let timer: NodeJS.Timeout | undefined;

  async function search(query: string): Promise<void> {
    picker.busy = true;
    const chats = await listChats(app.home, { workspace, query });
    if (query !== picker.value) return;
    picker.items = chats.map(({ id, title, updatedAt }) => ({
      id,
      title,
      label: asListLine(title) || t("Untitled chat"),
      description: asListTime(updatedAt),
      iconPath: new vscode.ThemeIcon(app.sessions.find(id)?.busy ? "loading~spin" : "comment-discussion"),
      alwaysShow: true,
      buttons,
    }));
    picker.placeholder = chats.length > 0 ? t("Search titles and messages") : t("This folder has no chats yet.");
    picker.busy = false;
  }

  picker.onDidChangeValue((query) => {
    clearTimeout(timer);
    timer = setTimeout(() => app.log.guard(() => search(query)), SEARCH_DELAY_MS);
  });
  picker.onDidAccept(() => {
    const [chat] = picker.selectedItems;
    if (!chat) return;
    picker.hide();
    void app.log.guard(() => app.panes.showChat(chat.id));
  });
  picker.onDidTriggerItemButton(({ item, button }) => {
    const { run } = button as (typeof buttons)[number];
    picker.hide();
    void app.log.guard(async () => {
      await run(app, item);
      if (run !== exportAsMarkdown) showHistory(app);
    });
  });
  picker.onDidHide(() => {
    clearTimeout(timer);
    picker.dispose();
  });
  picker.show();
  void app.log.guard(() => search(""));
}

export async function rename({ home, sessions }: App, { id, title: old }: Listed): Promise<void> {
  const title = (await vscode.window.showInputBox({ prompt: t("A name for this chat"), value: old }))?.trim();
  if (title) await (sessions.find(id)?.chat.choose({ title }) ?? renameChat(home, id, title));
}

export async function exportAsMarkdown(app: App, { id }: Listed): Promise<void> {
  if (!isStored(app.home, id)) throw new PlainError(t("This chat is empty."));
  const document = await vscode.workspace.openTextDocument({
    language: "markdown",
    content: await exportChat(app.home, id),
  });
  await vscode.window.showTextDocument(document, besideChat());
}

async function remove({ home, sessions, panes }: App, { id, title }: Listed): Promise<void> {
  const detail = t("Its messages, summaries and earlier versions of files go for good. Your files and notes stay.");
  if (!(await confirm(t("Delete “{0}”?", title), detail, t("Delete")))) return;
  const open = sessions.find(id);
  if (open) {
    const closed = sessions.close(open);
    panes.showing(open)?.showNew();
    await closed;
  }
  await deleteChat(home, id);
}
