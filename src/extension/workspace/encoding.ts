import { isUtf8 } from "node:buffer";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { type Editor, PlainError, type Workspace } from "../../core";
import { documentOf, uriOf } from "./open-documents";

const LABELS: Record<string, string> = { shiftjis: "sjis", cp950: "big5", big5hkscs: "big5", macroman: "mac" };

/** Each of VS Code's conversions asks its window, which may be busy or far away. Plain UTF-8 needs none. */
function meansUtf8(path: string): boolean {
  const open = documentOf(path)?.encoding;
  if (open) return open === "utf8";
  const files = vscode.workspace.getConfiguration("files", uriOf(path));
  // Only the window knows the language of a file that is not open.
  return files.get("encoding") === "utf8" && !files.inspect("encoding")?.languageIds?.length;
}

/** VS Code's own conversions: in the encoding that an open file has, else by `files.encoding`. */
export function fileEncoding(workspace: () => Workspace): Editor["encoding"] {
  return {
    async decode(bytes, path) {
      if (isUtf8(bytes) && !bytes.includes(0) && meansUtf8(path)) return new TextDecoder().decode(bytes);
      const encoding = documentOf(path)?.encoding;
      const text = encoding
        ? vscode.workspace.decode(bytes, { encoding })
        : vscode.workspace.decode(bytes, { uri: uriOf(path) });
      return Promise.resolve(text).catch((cause) => {
        throw new PlainError(t("{0} is a binary file, not text.", workspace().label(path)), { cause });
      });
    },

    async encode(text, path) {
      // A byte order mark or a guess can overrule the setting, and only a document tells which encoding won.
      const document =
        documentOf(path) ??
        (isUtf8(workspace().readBytes(path) ?? Buffer.alloc(0))
          ? undefined
          : await vscode.workspace.openTextDocument(uriOf(path)));
      if (meansUtf8(path)) return Buffer.from(text);
      return document
        ? vscode.workspace.encode(text, { encoding: document.encoding })
        : vscode.workspace.encode(text, { uri: uriOf(path) });
    },

    label(folder) {
      const name = vscode.workspace.getConfiguration("files", uriOf(folder)).get("encoding", "utf8");
      try {
        const { encoding } = new TextDecoder(LABELS[name] ?? name.replace(/^(windows|euc|koi8|utf)/, "$1-"));
        return encoding === "utf-8" ? undefined : encoding;
      } catch {
        return undefined;
      }
    },
  };
}
