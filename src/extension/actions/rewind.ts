import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { Chat, RewindOptions } from "../../core";
import { PlainError } from "../../core";
import type { Pane } from "../chat/pane";
import { asListLine, asListTime } from "../plain-text";
import { restoreFiles } from "./changes";

/** Offers the ways back to the prompt `chosen`; without one, first asks which prompt. */
export async function rewind(pane: Pane, chosen?: number): Promise<void> {
  const { chat } = pane.need();
  const id = chosen ?? (await pickPrompt(chat));
  if (id === undefined) return;

  const restore = (options: RewindOptions) => async () => {
    const result = await restoreFiles((overwrite) => chat.changes.rewind(id, { ...options, overwrite }));
    if (result && options.code)
      vscode.window.setStatusBarMessage(t("Files restored: {0}", result.restored.length), 5000);
    if (result?.prompt) await pane.handBack(result.prompt);
  };
  const files = t("Undoes the agent's file edits since this prompt, but not what commands did.");
  const way = await vscode.window.showQuickPick(
    [
      { label: t("Restore code and conversation"), detail: files, run: restore({ conversation: true, code: true }) },
      {
        label: t("Restore conversation only"),
        detail: t("Files stay as they are. The prompt goes back into the box."),
        run: restore({ conversation: true, code: false }),
      },
      { label: t("Restore code only"), detail: files, run: restore({ conversation: false, code: true }) },
      {
        label: t("Summarise from here"),
        detail: t("This prompt and all after it become a summary."),
        run: () => chat.memory.compact({ from: id }),
      },
      {
        label: t("Summarise up to here"),
        detail: t("All before this prompt becomes a summary."),
        run: () => chat.memory.compact({ upTo: id }),
      },
    ],
    { title: t("Rewind"), placeHolder: asListLine(chat.textOf(id)) },
  );
  await way?.run();
}

async function pickPrompt(chat: Chat): Promise<number | undefined> {
  const prompts = chat.changes.prompts().toSorted((a, b) => b.id - a.id);
  if (prompts.length === 0) throw new PlainError(t("There is no prompt to go back to yet."));
  const items = prompts.map(({ id, text, at }) => ({ id, label: asListLine(text), description: asListTime(at) }));
  return (
    await vscode.window.showQuickPick(items, { title: t("Rewind"), placeHolder: t("Go back to before which prompt?") })
  )?.id;
}
