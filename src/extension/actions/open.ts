// What the chat opens in an editor tab.
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { Chat } from "../../core";
import { PlainError } from "../../core";
import { summaryUri } from "../documents/summary-files";
import { CHAT_TAB } from "../ids";
import { needWorkspace, type Services } from "../services";
import { uriOf } from "../workspace/open-documents";

/** Where to open an editor so that it does not cover a chat that is in a tab. */
export function besideChat(): vscode.TextDocumentShowOptions {
  const { all, activeTabGroup } = vscode.window.tabGroups;
  const showsChat = ({ activeTab }: vscode.TabGroup) =>
    activeTab?.input instanceof vscode.TabInputWebview && activeTab.input.viewType.endsWith(CHAT_TAB);
  const free = [activeTabGroup, ...all].find((group) => !showsChat(group));
  return { viewColumn: free?.viewColumn ?? vscode.ViewColumn.Beside };
}

/** `written` is as the model wrote it: perhaps relative, perhaps with `:12`, `:12:3`, `:12-20` or `#L12`. */
export async function openPath(services: Services, written: string): Promise<void> {
  const workspace = needWorkspace(services);
  const place = /(?::|#L)(\d{1,9})(?:[:-]L?\d+)?$/.exec(written);
  const name = written.slice(0, place?.index);
  // Only looking at a UNC path would make Windows connect to the host that it names.
  const remote = /^[\\/]{2}/.test(name) && !workspace.contains(name);
  const places = remote ? [] : [name, ...workspace.roots.slice(1).map((root) => join(root, name))];
  const path = places.map((path) => workspace.resolve(path)).find((path) => existsSync(path));
  if (!path) throw new PlainError(t("There is no file {0}.", name));
  if (statSync(path).isDirectory()) return vscode.commands.executeCommand("revealInExplorer", uriOf(path));
  const line = Math.max(0, Number(place?.[1]) - 1);
  const selection = place ? new vscode.Range(line, 0, line, 0) : undefined;
  await vscode.commands.executeCommand("vscode.open", uriOf(path), { ...besideChat(), selection });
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
