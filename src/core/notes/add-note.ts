import { t } from "@vscode/l10n";
import { PlainError } from "../base/errors";
import { maskSecrets } from "../base/secrets";
import type { Block } from "./blocks";
import { addNote, type Place, tickNote, tickOf, wordsOf } from "./edits";
import { lineCounter } from "./lines";
import type { Change, NotesFile } from "./notes-file";
import { comparable, notesUnder, type Outline, sectionOfKind, withNested } from "./outline";

const MAX_NOTE_CHARACTERS = 20_000;

/** Words fit for the file, which is often committed: no secrets, and no pasted log. */
export async function cleanWords(typed: string): Promise<string> {
  if (typed.length > MAX_NOTE_CHARACTERS)
    throw new PlainError(
      t("A note holds at most {0} characters. Put longer text in a file of its own.", MAX_NOTE_CHARACTERS),
    );
  // A NUL would make the file binary.
  return maskSecrets(typed.replaceAll("\0", "").toWellFormed().trim());
}

/**
 * The file's text with a note added. It is unchanged if that place has the note already. A ticked note does not count,
 * as a step can come up again.
 */
export async function withNote(file: NotesFile, outline: Outline, place: Place, text: string): Promise<string> {
  const wanted = comparable(wordsOf(text));
  if (!wanted) throw new PlainError(t("A note cannot be empty."));
  const twins = neighbours(outline, place).filter((note) => comparable(note.text) === wanted);
  const open = twins.find(({ done }) => !done);
  if (open) return tickOf(text) ? file.edited(outline, tickNote(outline, open, true)) : outline.text;
  if (twins.length > 0 && tickOf(text)) return outline.text;

  const edit = addNote(outline, place, text);
  const after = await file.outline(await file.edited(outline, [edit]));
  const around = after.blocks.findLast((block) => block.start < edit.from);
  if (around && around.type !== "item" && around.end > edit.from + edit.insert.search(/\S/)) {
    const line = lineCounter(after.text)(around.start);
    throw new PlainError(
      t("The code block or comment on line {0} of {1} is never closed, so it would hide the note.", line, file.label),
    );
  }
  return after.text;
}

function neighbours(outline: Outline, place: Place): Block[] {
  if ("inside" in place) return place.inside.children;
  const section = "kind" in place ? sectionOfKind(outline, place.kind) : "section" in place ? place.section : undefined;
  return section ? withNested(notesUnder(section)) : [];
}

/** Gives undefined if the note was there already. */
export async function addUnlessThere(
  file: NotesFile,
  place: (outline: Outline) => Place,
  typed: string,
): Promise<Change | undefined> {
  const text = await cleanWords(typed);
  return file.update((outline) => withNote(file, outline, place(outline), text));
}
