import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { ChatStatus } from "../../core";

/** A modal question. True if the user chose `action`. */
export const confirm = async (message: string, detail: string, action: string): Promise<boolean> =>
  (await vscode.window.showWarningMessage(message, { modal: true, detail }, action)) === action;

/** Empty for a chat that has no jobs. */
export const jobsWarning = ({ jobs }: ChatStatus): string =>
  jobs.length > 0 ? [t("These background jobs will end:"), ...jobs.map(({ command }) => command)].join("\n") : "";
