import * as vscode from "vscode";
import type { Chat } from "../../core";

export const SUMMARY_SCHEME = "carryover-summary";

export const summaryUri = (chatId: string, card: number, name: string): vscode.Uri =>
  vscode.Uri.from({ scheme: SUMMARY_SCHEME, path: `/${chatId}/${card}/${name}.md` });

interface ChatLender {
  sessions: { borrow<Result>(id: string, use: (chat: Chat) => Result): Promise<Awaited<Result>> };
}

/** Each summary as a file, so that it is edited in a real tab: saving applies it, and unsaved typing survives a reload. */
export function summaryFiles(load: () => Promise<ChatLender>): vscode.FileSystemProvider {
  async function withCard<Result>(uri: vscode.Uri, use: (memory: Chat["memory"], card: number) => Result) {
    const [, chatId, card] = /^\/([^/]+)\/(\d+)\/[^/]+\.md$/.exec(uri.path) ?? [];
    if (!chatId) throw vscode.FileSystemError.FileNotFound(uri);
    return (await load()).sessions.borrow(chatId, (chat) => use(chat.memory, Number(card)));
  }
  const readFile = (uri: vscode.Uri) => withCard(uri, (memory, card) => Buffer.from(memory.summaryText(card)));
  const refuse = (uri: vscode.Uri): never => {
    throw vscode.FileSystemError.NoPermissions(uri);
  };
  return {
    onDidChangeFile: () => vscode.Disposable.from(),
    watch: () => vscode.Disposable.from(),
    stat: async (uri) => ({ type: vscode.FileType.File, ctime: 0, mtime: 0, size: (await readFile(uri)).length }),
    readFile,
    writeFile: async (uri, bytes) =>
      withCard(uri, (memory, card) => memory.editSummary(card, new TextDecoder().decode(bytes))),
    readDirectory: () => [],
    createDirectory: refuse,
    delete: refuse,
    rename: refuse,
  };
}
