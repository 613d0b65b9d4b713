import { t } from "@vscode/l10n";
import type * as vscode from "vscode";
import type { Workspace } from "../core";
import { PlainError } from "../core";
import type { ShownText } from "./documents/shown-text";
import type { Log } from "./log";
import type { Endpoint } from "./models/endpoint";
import type { EditorSettings } from "./settings";

/** What all chats of a window share. */
export interface Services {
  context: vscode.ExtensionContext;
  /** Where chats are stored. */
  home: string;
  log: Log;
  settings: EditorSettings;
  endpoint: Endpoint;
  texts: ShownText;
  /** Missing while no folder is open. */
  workspace?: Workspace;
}

export function needWorkspace({ workspace }: Services): Workspace {
  if (!workspace) throw new PlainError(t("Open a folder first."));
  return workspace;
}
