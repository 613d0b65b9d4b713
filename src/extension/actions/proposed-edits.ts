import { basename } from "node:path";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { PlainError } from "../../core";
import type { App } from "../app";
import type { PendingAsk } from "../chat/asks";
import { PROPOSED_SCHEME, tabsShowing } from "../documents/shown-text";
import { uriOf } from "../workspace/open-documents";
import { besideChat } from "./open";

/** Shows a proposed edit in the diff editor until it is answered. Any other ask needs nothing opened. */
export async function reviewEdit(
  app: App,
  pending: PendingAsk | undefined,
  options: { preserveFocus: boolean },
): Promise<void> {
  if (pending?.ask.kind !== "edit") return;
  const { path, before, after } = pending.ask;
  const name = basename(path);
  const original = app.texts.offer(`${pending.shown.id}/before/${name}`, before ?? "");
  const proposed = app.texts.offer(`${pending.shown.id}/${name}`, after, PROPOSED_SCHEME);
  const title = before === undefined ? t("{0} (proposed new file)", name) : t("{0} (proposed edit)", name);
  await vscode.commands.executeCommand("vscode.diff", original, proposed, title, { ...besideChat(), ...options });
  void pending.over.then((answer) =>
    app.log.guard(async () => {
      const [watched] = tabsShowing(proposed).filter((tab) => tab.isActive);
      // The file takes the diff's place: the user sees the edit land, and language servers check it.
      if (watched && answer?.accepted && before !== undefined)
        await vscode.commands.executeCommand("vscode.open", uriOf(path), {
          viewColumn: watched.group.viewColumn,
          preserveFocus: true,
        });
      await vscode.window.tabGroups.close(tabsShowing(proposed), true);
    }),
  );
}

/** The ask behind the diff editor that `uri` belongs to, or else the active one. */
function proposalAt({ sessions }: App, uri: unknown): PendingAsk {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  const shown = uri instanceof vscode.Uri ? uri : input instanceof vscode.TabInputTextDiff ? input.modified : undefined;
  const id = shown?.scheme === PROPOSED_SCHEME ? Number(shown.path.split("/")[1]) : 0;
  const [pending] = sessions.all().flatMap(({ asks }) => asks.pending.get(id) ?? []);
  if (!pending) throw new PlainError(t("This edit is no longer waiting for an answer."));
  return pending;
}

export const acceptEdit = (app: App, uri: unknown): void => proposalAt(app, uri).answer({ accepted: true });

export async function rejectEdit(app: App, uri: unknown): Promise<void> {
  const pending = proposalAt(app, uri);
  const reason = await vscode.window.showInputBox({
    title: t("Reject the edit to {0}", pending.shown.kind === "edit" ? pending.shown.label : ""),
    value: pending.reason,
    prompt: t("Tell the agent why, or leave this empty."),
    ignoreFocusOut: true,
  });
  if (reason !== undefined) pending.answer({ accepted: false, text: reason.trim() || undefined });
}
