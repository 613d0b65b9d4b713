import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { formatTokens, type ModelInfo } from "../../core";
import { asListLine } from "../plain-text";

export type ModelItem = vscode.QuickPickItem & { id?: string };

const dollars = (amount: number): string => `$${Number(amount.toFixed(2))}`;

function facts({ id, name, contextTokens, source, price, quota }: ModelInfo): string {
  const paid = price && price.input + price.output > 0;
  return [
    id !== name && id,
    source !== "guess" && t("{0} tokens", formatTokens(contextTokens)),
    paid && t("{0} in, {1} out", dollars(price.input), dollars(price.output)),
    quota && t("each step may use quota"),
  ]
    .filter(Boolean)
    .join(" · ");
}

/** A heading and its models, or nothing if there are none. */
export function modelGroup(label: string, models: ModelInfo[], current?: string): ModelItem[] {
  const items = models.map((model) => ({
    id: model.id,
    label: asListLine(model.name),
    description: asListLine(facts(model)),
    iconPath: new vscode.ThemeIcon(model.id === current ? "check" : "blank"),
  }));
  return items.length > 0 ? [separator(label), ...items] : [];
}

export const separator = (label = ""): ModelItem => ({ label, kind: vscode.QuickPickItemKind.Separator });

export const otherModel = (): ModelItem => ({
  label: t("Enter a model id…"),
  iconPath: new vscode.ThemeIcon("edit"),
  alwaysShow: true,
});

export const askModelId = async (value?: string): Promise<string | undefined> =>
  (await vscode.window.showInputBox({ prompt: t("The model's id"), value, ignoreFocusOut: true }))?.trim();
