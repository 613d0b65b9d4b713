import * as vscode from "vscode";
import type { App } from "../app";

export const SUMMARY_SCHEME = "carryover-summary";

export const summaryUri = (chatId: string, card: number, name: string): vscode.Uri =>
  vscode.Uri.from({ scheme: SUMMARY_SCHEME, path: `/${chatId}/${card}/${name}.md` });

/** Each summary as a file, so that it is edited in a real tab: saving applies it, and unsaved typing survives a reload. */
export function summaryFiles(load: () => Promise<App>): vscode.FileSystemProvider {
  async function tabOf(uri: vscode.Uri) {
    const [, chatId, card] = /^\/([^/]+)\/(\d+)\/[^/]+\.md$/.exec(uri.path) ?? [];
    if (!chatId) throw vscode.FileSystemError.FileNotFound(uri);
    const [app, { SummaryTab }] = [await load(), await import("./summary-tab")];
    return new SummaryTab(app, uri, chatId, Number(card));
  }
  const refuse = (uri: vscode.Uri): never => {
    throw vscode.FileSystemError.NoPermissions(uri);
  };
  return {
    onDidChangeFile: () => vscode.Disposable.from(),
    watch: () => vscode.Disposable.from(),
    async stat(uri) {
      const size = Buffer.byteLength(await (await tabOf(uri)).text());
      return { type: vscode.FileType.File, ctime: 0, mtime: 0, size };
    },
    readFile: async (uri) => Buffer.from(await (await tabOf(uri)).load()),
    writeFile: async (uri, bytes) => (await tabOf(uri)).save(new TextDecoder().decode(bytes)),
    readDirectory: () => [],
    createDirectory: refuse,
    delete: refuse,
    rename: refuse,
  };
}
