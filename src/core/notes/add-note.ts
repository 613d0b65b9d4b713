import { t } from "@vscode/l10n";
import { PlainError } from "../base/errors";
import { maskSecrets } from "../base/secrets";
import type { Block } from "./blocks";
import { addNote, applyEdits, type Place, wordsOf } from "./edits";
import { lineCounter } from "./lines";
import type { Change, NotesFile } from "./notes-file";
import { comparable, notesUnder, type Outline, withNested } from "./outline";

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

/** Adds a note, unless one with the same words exists: that one is then given as `twin`. */
export async function addUnlessThere(
  file: NotesFile,
  place: (outline: Outline) => Place,
  typed: string,
): Promise<{ change?: Change; twin?: Block }> {
  const text = await cleanWords(typed);
  const wanted = comparable(wordsOf(text));
  if (!wanted) throw new PlainError(t("A note cannot be empty."));
  let twin: Block | undefined;
  const change = await file.update(async (outline) => {
    const where = place(outline);
    const others = "inside" in where ? where.inside.children : withNested(notesUnder(outline.root));
    twin = others.find((note) => comparable(note.text) === wanted);
    if (twin) return outline.text;
    const edit = addNote(outline, where, text);
    const after = await file.outline(applyEdits(outline.text, [edit]));
    const around = after.blocks.findLast((block) => block.start < edit.from);
    if (around && around.type !== "item" && around.end > edit.from + edit.insert.search(/\S/)) {
      const line = lineCounter(after.text)(around.start);
      throw new PlainError(
        t("The code block or comment on line {0} of {1} is never closed, so it would hide the note.", line, file.label),
      );
    }
    return after.text;
  });
  return { change, twin };
}
