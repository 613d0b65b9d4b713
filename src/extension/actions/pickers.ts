import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { ModelInfo } from "../../core";
import { formatTokens, messageOf, modeLabel, PERMISSION_MODES, parseWindowSize } from "../../core";
import type { Pane } from "../chat/pane";
import { editorModels } from "../models/editor-models";
import { asListLine } from "../plain-text";
import type { Services } from "../services";

/** Makes `model` that of this chat, and of new ones. */
export async function useModel({ settings }: Services, { session }: Pane, model: string): Promise<void> {
  if (session?.stored && !session.status.readOnly) await session.chat.choose({ model });
  await settings.save("model", model);
  await session?.chat.refresh();
}

type ModelItem = vscode.QuickPickItem & { id?: string };

export async function selectModel(services: Services, pane: Pane): Promise<void> {
  const { endpoint, settings, log } = services;
  const current = pane.status?.model ?? settings.get().model;
  const item = ({ id, name, contextTokens }: ModelInfo): ModelItem => ({
    id,
    label: asListLine(name),
    description: asListLine(`${id} · ${t("{0} tokens", formatTokens(contextTokens))}`),
    iconPath: new vscode.ThemeIcon(id === current ? "check" : "blank"),
  });
  const group = (label: string, items: ModelItem[]): ModelItem[] =>
    items.length > 0 ? [{ label, kind: vscode.QuickPickItemKind.Separator }, ...items] : [];
  const other: ModelItem = { label: t("Enter a model id…"), iconPath: new vscode.ThemeIcon("edit"), alwaysShow: true };
  const connect: ModelItem = { label: t("Set an API key…"), iconPath: new vscode.ThemeIcon("key"), alwaysShow: true };

  // One source that fails must not hide the other's models.
  const listing = Promise.allSettled([endpoint.models.list(), editorModels.list()]).then((lists) => {
    const [served = [], editors = []] = lists.map((list) => (list.status === "fulfilled" ? list.value.map(item) : []));
    const failure = lists.find((list) => list.status === "rejected");
    if (failure) other.detail = asListLine(t("Not all models could be listed: {0}", log.explain(failure.reason)));
    const more = group("", endpoint.needsKey ? [connect, other] : [other]);
    return [...group(endpoint.host, served), ...group("VS Code", editors), ...more];
  });
  const picked = await vscode.window.showQuickPick(listing, { title: t("Select a model"), matchOnDescription: true });
  if (picked === connect) return vscode.commands.executeCommand("carryover.setApiKey");
  const id =
    picked === other ? await vscode.window.showInputBox({ prompt: t("The model's id"), value: current }) : picked?.id;
  if (id?.trim()) await useModel(services, pane, id.trim());
}

export async function selectMode(pane: Pane): Promise<void> {
  const { chat, status } = pane.need();
  const items = PERMISSION_MODES.map((mode) => ({
    mode,
    label: modeLabel(mode),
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
