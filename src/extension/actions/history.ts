import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { deleteChat, exportChat, listChats, PlainError, renameChat } from "../../core";
import type { App } from "../app";
import { isStored } from "../chat/session";
import { asListLine, asListTime } from "../plain-text";
import { needWorkspace } from "../services";
import { confirm, jobsWarning } from "./confirm";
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
  picker.placeholder = t("Search titles and messages");
  let timer: NodeJS.Timeout | undefined;
  let listed: string | undefined;

  async function search(query: string): Promise<Listed[]> {
    picker.busy = true;
    const chats = await listChats(app.home, { workspace, query });
    if (query !== picker.value) return chats;
    const items = chats.map(({ id, title, updatedAt }) => ({
      id,
      title,
      label: asListLine(title) || t("Untitled chat"),
      description: asListTime(updatedAt),
      iconPath: new vscode.ThemeIcon(app.sessions.find(id)?.busy ? "loading~spin" : "comment-discussion"),
      alwaysShow: true,
      buttons,
    }));
    const none = query ? t("No chat mentions “{0}”.", asListLine(query)) : t("This folder has no chats yet.");
    picker.items = items.length > 0 ? items : [{ id: "", title: "", label: none, alwaysShow: true }];
    picker.busy = false;
    listed = query;
    return chats;
  }

  picker.onDidChangeValue((query) => {
    clearTimeout(timer);
    timer = setTimeout(() => app.log.guard(() => search(query)), SEARCH_DELAY_MS);
  });
  picker.onDidAccept(() =>
    app.log.guard(async () => {
      clearTimeout(timer);
      // Enter can come before the list has caught up with the typing.
      const [chat] = listed === picker.value ? picker.selectedItems : await search(picker.value);
      if (!chat?.id) return;
      picker.hide();
      await app.panes.showChat(chat.id);
    }),
  );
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
  const open = sessions.find(id);
  const details = [detail, open && jobsWarning(open.status)].filter(Boolean).join("\n\n");
  if (!(await confirm(t("Delete “{0}”?", title), details, t("Delete")))) return;
  if (open) {
    const closed = sessions.close(open);
    panes.showing(open)?.showNew();
    await closed;
  }
  await deleteChat(home, id);
  sessions.drafts.discard(id);
}
