import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { Chat, RestoreOptions, RewindOptions, RewindPreview } from "../../core";
import { PlainError } from "../../core";
import type { Pane } from "../chat/pane";
import { asListLine, asListTime } from "../plain-text";
import { askAboutMine, describeFiles, offerUndo, restoreFiles, undoRestore } from "./changes";
import { confirm } from "./confirm";

const MAX_UNCONFIRMED_FILES = 3;

/** Offers the ways back to the prompt `chosen`; without one, first asks which prompt. */
export async function rewind(pane: Pane, chosen?: number): Promise<void> {
  const { chat } = pane.need();
  const id = chosen ?? (await pickPrompt(chat));
  if (id === undefined) return;

  const preview = await chat.changes.preview(id);
  const restore = (what: RewindOptions) => async () => {
    const agreed = what.code ? await confirmFiles(preview) : {};
    if (!agreed) return;
    const result = await restoreFiles(chat, (options) => chat.changes.rewind(id, { ...what, ...options }), { agreed });
    if (!result) return;
    if (result.prompt) await pane.handBack(result.prompt);
    const { length } = result.restored;
    if (length > 0 || what.conversation)
      offerUndo(chat, length > 0 ? t("Rewound. Files restored: {0}.", length) : t("Rewound. No file was changed."));
  };
  const files = summaryOf(preview);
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

const notCovered = (): string => t("What commands did is not covered.");

function summaryOf({ files, missed }: RewindPreview): string {
  const names = asListLine(files.map(({ label }) => label).join(", "));
  const changed = files.length > 0 ? t("Files to restore ({0}): {1}", files.length, names) : t("No file would change.");
  return missed ? `${notCovered()} ${changed}` : changed;
}

/** The list of ways has shown a few plain restores in full. More than that is shown again, file by file. */
async function confirmFiles({ files, missed }: RewindPreview): Promise<RestoreOptions | undefined> {
  const detail = [describeFiles(files), ...(missed ? [notCovered()] : [])].join("\n\n");
  if (files.some(({ mine }) => mine)) return askAboutMine(t("You have changed some of these files too."), detail);
  if (files.length <= MAX_UNCONFIRMED_FILES) return {};
  return (await confirm(t("Restore {0} files?", files.length), detail, t("Restore"))) ? {} : undefined;
}

/** Undefined if the user cancels, or undoes the last rewind instead. */
async function pickPrompt(chat: Chat): Promise<number | undefined> {
  const prompts = chat.changes.prompts().toSorted((a, b) => b.id - a.id);
  const undo = { id: undefined, label: t("Undo the last rewind or revert"), iconPath: new vscode.ThemeIcon("redo") };
  const items = [
    ...prompts.map(({ id, text, at }) => ({ id, label: asListLine(text), description: asListTime(at) })),
    ...(chat.changes.undoable() === undefined ? [] : [undo]),
  ];
  if (items.length === 0) throw new PlainError(t("There is no prompt to go back to yet."));
  const picked = await vscode.window.showQuickPick(items, {
    title: t("Rewind"),
    placeHolder: t("Go back to before which prompt?"),
  });
  if (picked === undo) await undoRestore(chat);
  return picked?.id;
}
