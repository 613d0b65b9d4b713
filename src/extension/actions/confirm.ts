import * as vscode from "vscode";

/** A modal question. True if the user chose `action`. */
export const confirm = async (message: string, detail: string, action: string): Promise<boolean> =>
  (await vscode.window.showWarningMessage(message, { modal: true, detail }, action)) === action;
