import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { type Connection, splitModelId } from "../../core";
import type { App } from "../app";
import { hostOf } from "../models/address";
import { askKey, connectModel } from "../models/connect";

/** That of the chat's model. VS Code's own models have no key. */
function connectionInUse({ endpoint, panes, settings }: App): Connection {
  const { provider } = splitModelId(panes.current.status?.model ?? settings.get().model);
  return endpoint.connection(provider === "vscode" ? "anthropic" : provider);
}

export async function setApiKey(app: App): Promise<void> {
  const connection = connectionInUse(app);
  if (connection.provider === "vertex") return connectModel(app, app.panes.current);
  const key = await askKey(connection);
  if (!key) return;
  await app.endpoint.storeKey(connection, key);
  vscode.window.setStatusBarMessage(t("The key for {0} is saved.", hostOf(connection)), 5000);
}

export async function removeApiKey(app: App): Promise<void> {
  const connection = connectionInUse(app);
  await app.endpoint.storeKey(connection, undefined);
  vscode.window.setStatusBarMessage(t("No key is stored for {0} now.", hostOf(connection)), 5000);
}
