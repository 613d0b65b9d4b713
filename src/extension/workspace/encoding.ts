import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { type Editor, PlainError, type Workspace } from "../../core";
import { documentOf, uriOf } from "./open-documents";

/** VS Code's own conversions: in the encoding that an open file has, else by `files.encoding`. */
export function fileEncoding(workspace: () => Workspace): Editor["encoding"] {
  return {
    async decode(bytes, path) {
      const encoding = documentOf(path)?.encoding;
      const text = encoding
        ? vscode.workspace.decode(bytes, { encoding })
        : vscode.workspace.decode(bytes, { uri: uriOf(path) });
      return Promise.resolve(text).catch((cause) => {
        throw new PlainError(t("{0} is a binary file, not text.", workspace().label(path)), { cause });
      });
    },

    async encode(text, path) {
      const encoding = documentOf(path)?.encoding;
      return encoding
        ? vscode.workspace.encode(text, { encoding })
        : vscode.workspace.encode(text, { uri: uriOf(path) });
    },
  };
}
