import { basename } from "node:path";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { PromptAttachment } from "../../core";
import { PlainError, priceAttachment } from "../../core";
import type { PricedAttachment } from "../../protocol";
import type { App } from "../app";
import { needWorkspace, type Services } from "../services";
import { describeProblem, listProblems } from "../workspace/problems";

export const priced = async (services: Services, attachment: PromptAttachment): Promise<PricedAttachment> => ({
  attachment,
  ...(await priceAttachment(attachment, needWorkspace(services))),
});

export function priceProblems(services: Services): Promise<PricedAttachment> {
  const problems = listProblems(needWorkspace(services), vscode.DiagnosticSeverity.Warning);
  if (problems.length === 0) throw new PlainError(t("The Problems panel has no errors or warnings."));
  const text = problems.map(describeProblem).join("\n");
  return priced(services, { kind: "text", label: t("Problems ({0})", problems.length), text });
}

async function addToDraft(app: App, attachments: PromptAttachment[]): Promise<void> {
  const all = await Promise.all(attachments.map((attachment) => priced(app, attachment)));
  await app.panes.current.tell({ type: "compose", attachments: all });
}

/** Each selection of the active editor, or the cursor's line where nothing is selected. */
export function addSelection(app: App): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) throw new PlainError(t("Select some text in an editor first."));
  const { document, selections } = editor;
  const workspace = needWorkspace(app);
  const { scheme, fsPath } = document.uri;
  const name = scheme === "file" ? workspace.label(workspace.resolve(fsPath)) : basename(fsPath);
  const selected = selections.filter(({ isEmpty }) => !isEmpty);
  const ranges = selected.length > 0 ? selected : [document.lineAt(editor.selection.active).range];
  return addToDraft(
    app,
    ranges.map((range) => {
      const first = range.start.line + 1;
      const last = range.end.line + (range.end.character > 0 ? 1 : 0);
      const label = last > first ? `${name}:${first}-${last}` : `${name}:${first}`;
      return { kind: "text", label, text: document.getText(range) };
    }),
  );
}

/** The Explorer passes the clicked file and then the whole selection; the palette passes nothing. */
export function addFiles(app: App, clicked: unknown, selection: unknown): Promise<void> {
  const given = Array.isArray(selection) ? selection : [clicked ?? vscode.window.activeTextEditor?.document.uri];
  const files = given.filter((uri) => uri instanceof vscode.Uri).filter(({ scheme }) => scheme === "file");
  if (files.length === 0) throw new PlainError(t("Open a saved file first."));
  const workspace = needWorkspace(app);
  return addToDraft(
    app,
    files.map(({ fsPath }) => ({ kind: "path", path: workspace.label(workspace.resolve(fsPath)) })),
  );
}
