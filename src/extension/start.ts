import { config } from "@vscode/l10n";
import * as vscode from "vscode";
import type { App } from "./app";

/** Sets the language before any module that shows text is loaded. */
export async function start(context: vscode.ExtensionContext, meter: vscode.StatusBarItem): Promise<App> {
  config({ contents: vscode.l10n.bundle ?? {} });
  const { createApp } = await import("./create-app");
  return createApp(context, meter);
}
