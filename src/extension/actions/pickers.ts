import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import {
  isConfigured,
  lacksKey,
  messageOf,
  modeLabel,
  PERMISSION_MODES,
  PROVIDERS,
  type Provider,
  parseWindowSize,
  sandboxLabel,
  splitModelId,
} from "../../core";
import type { Pane } from "../chat/pane";
import { hostOf } from "../models/address";
import { askModelId, type ModelItem, modelGroup, otherModel, separator } from "../models/pick-model";
import { asListLine } from "../plain-text";
import type { Services } from "../services";

/** Makes `model` that of this chat, and of new ones. */
export async function useModel({ settings }: Services, { session }: Pane, model: string): Promise<void> {
  if (session?.stored && !session.status.readOnly) await session.chat.choose({ model });
  await settings.save("model", model);
  await session?.chat.refresh();
}

export async function selectModel(services: Services, pane: Pane): Promise<void> {
  const { endpoint, settings, log } = services;
  const current = pane.status?.model ?? settings.get().model;
  const other = otherModel();
  const connect: ModelItem = { label: t("Connect a model…"), iconPath: new vscode.ThemeIcon("plug"), alwaysShow: true };
  const inUse = (provider: Provider) => {
    const connection = endpoint.connection(provider);
    return !lacksKey(connection) && (isConfigured(connection) || splitModelId(current).provider === provider);
  };

  // One provider that fails must not hide the others' models.
  const groups = [...PROVIDERS.filter(inUse), "vscode" as const].map(async (provider) => {
    try {
      const label = provider === "vscode" ? "VS Code" : hostOf(endpoint.connection(provider));
      return modelGroup(label, await (await endpoint.models.portOf(provider)).list(), current);
    } catch (error) {
      other.detail = asListLine(t("Not all models could be listed: {0}", log.explain(error)));
      return [];
    }
  });
  const listing = Promise.all(groups).then((lists) => [...lists.flat(), separator(), connect, other]);
  const picked = await vscode.window.showQuickPick(listing, { title: t("Select a model"), matchOnDescription: true });
  if (picked === connect) return vscode.commands.executeCommand("carryover.connectModel");
  const id = picked === other ? await askModelId(current) : picked?.id;
  if (id) await useModel(services, pane, id);
}

export async function selectMode(pane: Pane): Promise<void> {
  const { chat, status } = pane.need();
  const items = PERMISSION_MODES.map((mode) => ({
    mode,
    label: modeLabel(mode),
    description: mode === "auto" && status.sandbox ? sandboxLabel(status.sandbox) : undefined,
    iconPath: new vscode.ThemeIcon(mode === status.mode ? "check" : "blank"),
  }));
  const picked = await vscode.window.showQuickPick(items, { title: t("Permission mode for this chat") });
  if (picked) await chat.choose({ mode: picked.mode });
}

export async function setWindow({ settings }: Services, pane: Pane): Promise<void> {
  const size = await vscode.window.showInputBox({
    prompt: t("How full the context may get: auto, or 100k to 1M tokens"),
    value: settings.get().autocompact,
    validateInput(text) {
      try {
        return void parseWindowSize(text);
      } catch (error) {
        return messageOf(error);
      }
    },
  });
  // The chat's own command also says when something else wins over the setting.
  if (size !== undefined) await pane.need().chat.send({ text: `/autocompact ${size}` });
}
