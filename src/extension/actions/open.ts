// What the chat opens in an editor tab.
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { Chat } from "../../core";
import { PlainError } from "../../core";
import { summaryUri } from "../documents/summary-files";
import { CHAT_TAB } from "../ids";
import type { Services } from "../services";

/** Where to open an editor so that it does not cover a chat that is in a tab. */
export function besideChat(): vscode.TextDocumentShowOptions {
  const { all, activeTabGroup } = vscode.window.tabGroups;
  const showsChat = ({ activeTab }: vscode.TabGroup) =>
    activeTab?.input instanceof vscode.TabInputWebview && activeTab.input.viewType.endsWith(CHAT_TAB);
  const free = [activeTabGroup, ...all].find((group) => !showsChat(group));
  return { viewColumn: free?.viewColumn ?? vscode.ViewColumn.Beside };
}

export async function openLink(url: string): Promise<void> {
  if (!/^https?:\/\//i.test(url)) throw new PlainError(t("Only web links can be opened."));
  await vscode.env.openExternal(vscode.Uri.parse(url, true));
}

export async function openOutput({ texts }: Services, chat: Chat, id: number, agent?: string): Promise<void> {
  const uri = texts.offer(`${chat.id}/${agent ?? "chat"}/${t("Output {0}", id)}.log`, chat.textOf(id, agent));
  await vscode.window.showTextDocument(uri, besideChat());
}

export async function showRequest({ texts }: Services, chat: Chat): Promise<void> {
  const request = await chat.memory.nextRequest();
  await vscode.window.showTextDocument(texts.offer(`${chat.id}/${t("Next request")}.json`, request), besideChat());
}

export async function editSummary(chat: Chat, card: number): Promise<void> {
  // Fails with the reason, if there is no such summary.
  chat.memory.summaryText(card);
  await vscode.window.showTextDocument(summaryUri(chat.id, card, t("Summary")), { ...besideChat(), preview: false });
  vscode.window.setStatusBarMessage(t("Save the summary to apply your changes."), 8000);
}
