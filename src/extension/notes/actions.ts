import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { Block, NotesFile, Outline } from "../../core";
import {
  addUnlessThere,
  cleanWords,
  copyNote,
  type Edit,
  HEADINGS,
  lineCounter,
  moveNote,
  PlainError,
  removeNote,
  rewordNote,
  SECTION_KINDS,
  tickNote,
} from "../../core";
import { NOTES_VIEW, type NotesCommand } from "../ids";
import { asPlainText } from "../plain-text";
import { uriOf } from "../workspace/open-documents";
import { archive, showProblem } from "./archiving";
import type { NotesTree } from "./notes-tree";
import { askAndWrite, type Placing, pickFolder, pickSection } from "./pickers";
import { findNote, findSection, type NoteRow, type Row, titleOf } from "./rows";
import { plain } from "./tree-item";

const change = (row: NoteRow, edits: (outline: Outline, note: Block) => Edit[]) =>
  row.file.edit((outline) => edits(outline, findNote(outline, row)));

const ON_A_NOTE = {
  delete: (row) => change(row, (outline, note) => [removeNote(outline, note)]),
  resolve: (row) =>
    askAndWrite(t("How was it resolved? (optional)"), "", async (typed) => {
      const remark = await cleanWords(typed);
      await change(row, (outline, note) => tickNote(outline, note, true, remark));
    }),
  addInside: (row) => add(row.file, (outline) => ({ inside: findNote(outline, row) })),
  async edit(row) {
    await askAndWrite(t("Edit the note"), row.note.text, async (typed) => {
      const words = await cleanWords(typed);
      if (!words) throw new PlainError(t("A note cannot be empty."));
      await change(row, (outline, note) => [rewordNote(outline, note, words)]);
    });
  },
  async move(row, tree) {
    const folder = await pickFolder(tree, row);
    const place = folder && (await pickSection(tree, folder));
    if (place) await move(row, row.file, place);
  },
} satisfies Partial<Record<NotesCommand, (row: NoteRow, tree: NotesTree) => Promise<unknown>>>;

const OTHERS: Record<
  Exclude<NotesCommand, "reveal" | keyof typeof ON_A_NOTE>,
  (tree: NotesTree, row?: Row) => Promise<unknown>
> = {
  showMore: async (tree, row) => row?.type === "more" && tree.showMore(row.list),
  async add(tree, row) {
    if (row?.type === "section")
      return add(row.file, (outline) => ({ section: findSection(outline, row) }), titleOf(row.section));
    const folder = await pickFolder(tree, row);
    const place = folder && (await pickSection(tree, folder));
    if (place) await add(folder.file, place);
  },
  async open(tree, row) {
    const { file } = (await pickFolder(tree, row)) ?? {};
    if (!file) return;
    const language = vscode.env.language.startsWith("ja") ? "ja" : "en";
    const headings = SECTION_KINDS.map((kind) => `\n## ${HEADINGS[kind][language]}\n`).join("");
    if ((await file.read()) === undefined) await file.update(({ text }) => text || `# ${t("Notes")}\n${headings}`);
    await vscode.window.showTextDocument(uriOf(file.path));
  },
  async archive(tree, row) {
    const folder = await pickFolder(tree, row);
    if (folder) await archive(folder.file, folder.outline);
  },
  async undo(tree) {
    const files = (await tree.folders()).flatMap((row) =>
      row.type === "folder" && row.file.undoableAt ? row.file : [],
    );
    const [latest] = files.sort((a, b) => (b.undoableAt ?? 0) - (a.undoableAt ?? 0));
    if (latest) await latest.undo();
    else void vscode.window.showInformationMessage(t("There is no change to the notes to undo."));
  },
};

/** Title buttons pass the row that has the focus, if any. So do key bindings, through their `args` in the manifest. */
export async function run(tree: NotesTree, name: NotesCommand, row?: Row, triedAt?: number): Promise<void> {
  if (name === "reveal") return row?.type === "note" ? show(row, true).catch(showProblem) : undefined;
  if (!isOnANote(name)) return guarded(tree, () => OTHERS[name](tree, row));
  if (!row) return runOnceDrawn(tree, name, triedAt);
  if (row.type !== "note") return;
  // An input box would join the lines.
  if (name === "edit" && (row.note.text.includes("\n") || row.note.type === "code"))
    return show(row, false).catch(showProblem);
  await tree.redrawn(row);
  // The focus comes back at once, as later it could be taken from the user's next input box.
  const backToTree = () => vscode.commands.executeCommand(`${NOTES_VIEW}.focus`);
  await guarded(tree, () => ON_A_NOTE[name](row, tree).finally(backToTree));
  await tree.focusPlaceOf(row);
}

/**
 * While the tree is redrawn, VS Code cannot say which row has the focus, so a key arrives without one. It is sent
 * through VS Code again for as long as the drawing goes on.
 */
async function runOnceDrawn(tree: NotesTree, name: NotesCommand, triedAt?: number): Promise<void> {
  await tree.drawing;
  // One trip to VS Code and back, in which it asks for the next level of rows if there is one.
  await vscode.commands.executeCommand("noop");
  if (triedAt === tree.draws) return;
  const args = [{ $treeViewId: NOTES_VIEW, $focusedTreeItem: true }, tree.draws];
  await vscode.commands.executeCommand("runCommands", { commands: [{ command: `${NOTES_VIEW}.${name}`, args }] });
}

const isOnANote = (name: NotesCommand): name is keyof typeof ON_A_NOTE => name in ON_A_NOTE;

export function tick(tree: NotesTree, row: Row, done: boolean): Promise<void> {
  return guarded(
    tree,
    async () => row.type === "note" && change(row, (outline, note) => tickNote(outline, note, done)),
  );
}

/** Onto a section, a note goes to its end. Onto another note, it takes that one's place. */
export function drop(tree: NotesTree, row?: Row, target?: Row): Promise<void> {
  return guarded(tree, async () => {
    if (row?.type !== "note" || !target || !("file" in target)) return;
    await move(row, target.file, (outline) => {
      if (target.type === "section") return { section: findSection(outline, target) };
      if (target.type === "folder") return row.within.kind ? { kind: row.within.kind } : { section: outline.root };
      const beside = findNote(outline, target);
      const downwards = row.within === target.within && row.note.start < target.note.start;
      return downwards ? { after: beside } : { before: beside };
    });
  });
}

async function guarded(tree: NotesTree, action: () => Promise<unknown>): Promise<void> {
  try {
    await action();
    await tree.refreshIfChanged();
  } catch (error) {
    showProblem(error);
    // Takes back a tick that was not written.
    tree.refresh();
  }
}

const add = (file: NotesFile, place: Placing, section?: string) =>
  askAndWrite(
    section ? t("Write the note for {0}", asPlainText(plain(section))) : t("Write the note"),
    "",
    async (words) => {
      if (!(await addUnlessThere(file, place, words))) throw new PlainError(t("That note is there already."));
    },
  );

async function move(row: NoteRow, file: NotesFile, place: Placing): Promise<unknown> {
  if (file.path === row.file.path) return change(row, (outline, note) => moveNote(outline, note, place(outline)));
  const source = await row.file.outline((await row.file.read()) ?? "");
  return row.file.moveTo(
    file,
    (target) => [copyNote(source, findNote(source, row), target, place(target))],
    (outline) => [removeNote(outline, findNote(outline, row))],
  );
}

async function show(row: NoteRow, preserveFocus: boolean): Promise<void> {
  const outline = await row.file.outline((await row.file.read()) ?? "");
  const { start, textFrom } = findNote(outline, row);
  const at = new vscode.Position(lineCounter(outline.text)(start) - 1, textFrom);
  await vscode.window.showTextDocument(uriOf(row.file.path), { selection: new vscode.Range(at, at), preserveFocus });
}
