import * as vscode from "vscode";

const MAX_LIST_CHARACTERS = 200;

/** Notifications turn `[label](command:...)` into a link, and lists turn `$(name)` into an icon. This prevents both. */
export const asPlainText = (text: string): string => text.replace(/([\]$])\(/g, "$1\u200b(");

export const asListLine = (text: string): string =>
  asPlainText(text.trim().slice(0, MAX_LIST_CHARACTERS).replace(/\s+/g, " "));

export const asListTime = (at: number): string =>
  new Date(at).toLocaleString(vscode.env.language, { dateStyle: "medium", timeStyle: "short" });
