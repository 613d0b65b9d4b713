import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { Outline, Place } from "../../core";
import { PlainError, SECTION_KINDS } from "../../core";
import { asPlainText } from "../plain-text";
import type { NotesTree } from "./notes-tree";
import { type FolderRow, findSection, type Row, titleOf } from "./rows";
import { plain, SECTION_ICONS } from "./tree-item";

/** A place in the file as it is at the moment of writing. */
export type Placing = (outline: Outline) => Place;

/** The folder of `row`, else the only one, else the one that the user picks. */
export async function pickFolder(tree: NotesTree, row?: Row): Promise<FolderRow | undefined> {
  const rows = await tree.folders();
  const folders = rows.filter((folder) => folder.type === "folder");
  if (folders.length === 0)
    throw new PlainError(rows[0]?.type === "problem" ? rows[0].text : t("Open a folder first."));
  const own = folders.find((folder) => row && "file" in row && folder.file.path === row.file.path);
  if (own || folders.length === 1) return own ?? folders[0];
  const items = folders.map((folder) => ({ label: asPlainText(folder.name), folder }));
  return (await vscode.window.showQuickPick(items, { placeHolder: t("Which folder's notes?") }))?.folder;
}

/** The three standard sections, whether or not they exist yet, and the file's other ones. */
export async function pickSection(tree: NotesTree, folder: FolderRow): Promise<Placing | undefined> {
  const names = { decisions: t("Decisions"), open: t("Open problems"), next: t("Next steps") };
  const items: { label: string; place: Placing }[] = SECTION_KINDS.map((kind) => ({
    label: `$(${SECTION_ICONS[kind]}) ${names[kind]}`,
    place: () => ({ kind }),
  }));
  for (const row of await tree.children(folder))
    if (row.type === "section" && !row.section.kind)
      items.push({
        label: `$(list-unordered) ${asPlainText(plain(titleOf(row.section)))}`,
        place: (outline) => ({ section: findSection(outline, row) }),
      });
  return (await vscode.window.showQuickPick(items, { placeHolder: t("Which section?") }))?.place;
}

/** Asks for words and writes them. If that fails, the box comes back with the words and the reason. */
export async function askAndWrite(
  prompt: string,
  value: string,
  write: (words: string) => Promise<unknown>,
): Promise<void> {
  const words = await vscode.window.showInputBox({ prompt, value, ignoreFocusOut: true });
  if (words === undefined) return;
  try {
    await write(words);
  } catch (error) {
    if (!(error instanceof PlainError)) throw error;
    await askAndWrite(asPlainText(error.message), words, write);
  }
}
