import type { Block } from "./blocks";
import { applyEdits, removeNotes } from "./edits";
import { endingOf } from "./lines";
import { NotesFile } from "./notes-file";
import { notesUnder, type Outline, type Section } from "./outline";

/** The three standard sections hold the task's notes. Any other is the user's own, and stays. */
function taskSections(section: Section): Section[] {
  const standard = section.kind && !section.sections.some((inner) => inner.kind);
  return standard ? [section] : section.sections.flatMap(taskSections);
}

export const taskNotes = (outline: Outline): Block[] => taskSections(outline.root).flatMap(notesUnder);

/** NOTES.archive.md for NOTES.md. */
export const archiveOf = (file: NotesFile): NotesFile =>
  new NotesFile(file.workspace, file.path.replace(/\.\w+$/, ".archive$&"));

/** Moves the task's notes, as they were in `finished`, under `title` in the archive. Notes made since then stay. */
export async function archiveNotes(file: NotesFile, finished: Outline, title: string): Promise<void> {
  const sourceOf = ({ text }: Outline, note: Block) => text.slice(note.start, note.end);
  const ending = endingOf(finished.text);
  const parts = taskSections(finished.root).flatMap((section) => {
    const last = notesUnder(section).at(-1);
    return last ? [finished.text.slice(section.heading?.start, last.end)] : [];
  });
  // The copy comes first, so that a failure loses nothing.
  await archiveOf(file).update(
    ({ text }) => text + (text && ending) + [`# ${title}`, ...parts].join(ending + ending) + ending,
  );
  const archived = new Set(taskNotes(finished).map((note) => sourceOf(finished, note)));
  await file.update((now) => {
    const notes = taskNotes(now).filter((note) => archived.has(sourceOf(now, note)));
    return applyEdits(now.text, removeNotes(now, notes));
  });
}
