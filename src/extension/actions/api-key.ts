import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { Services } from "../services";

export async function setApiKey({ endpoint }: Services): Promise<void> {
  const store = endpoint.keyStore();
  const key = await vscode.window.showInputBox({
    title: "Carryover",
    prompt: t("API key for {0}. It is kept in VS Code's secret storage, and sent nowhere else.", endpoint.host),
    password: true,
    ignoreFocusOut: true,
    validateInput: (text) =>
      /^[!-~]*$/.test(text.trim()) ? undefined : t("A key has no spaces, and only ASCII letters, digits and signs."),
  });
  if (!key?.trim()) return;
  await store(key.trim());
  vscode.window.setStatusBarMessage(t("The key for {0} is saved.", endpoint.host), 5000);
}

export async function removeApiKey({ endpoint }: Services): Promise<void> {
  await endpoint.keyStore()(undefined);
  vscode.window.setStatusBarMessage(t("No key is stored for {0} now.", endpoint.host), 5000);
}
