import type { Block } from "./blocks";
import { removeNotes } from "./edits";
import { endingOf } from "./lines";
import { NotesFile } from "./notes-file";
import type { Outline, Section } from "./outline";

/** A standard section and those inside it hold the task's notes. Any other is the user's own, and stays. */
const isTask = (section: Section | undefined): boolean =>
  section !== undefined && (section.kind !== undefined || (!section.parent?.isTitle && isTask(section.parent)));

/** The sections that archiving would empty. */
export const taskSections = (outline: Outline): Section[] =>
  outline.sections.filter((section) => section.notes.length > 0 && isTask(section));

export const taskNotes = (outline: Outline): Block[] => taskSections(outline).flatMap(({ notes }) => notes);

/** NOTES.archive.md for NOTES.md. */
export const archiveOf = (file: NotesFile): NotesFile =>
  new NotesFile(file.workspace, file.path.replace(/\.\w+$/, ".archive$&"));

/** Moves the task's notes, as they were in `finished`, under `title` in the archive. Notes made since then stay. */
export async function archiveNotes(file: NotesFile, finished: Outline, title: string): Promise<void> {
  const sourceOf = ({ text }: Outline, note: Block) => text.slice(note.start, note.end);
  const ending = endingOf(finished.text);
  const moving = new Set(taskSections(finished));
  if (moving.size === 0) return;
  const holdsMoving = (section: Section): boolean => moving.has(section) || section.sections.some(holdsMoving);
  const parts = finished.sections.flatMap((section) => {
    const { heading, notes, isTitle } = section;
    if (moving.has(section)) return finished.text.slice(heading?.start, notes.at(-1)?.end);
    // The headings above them, such as the dates of a log, are copied too.
    return heading && !isTitle && holdsMoving(section) ? sourceOf(finished, heading) : [];
  });
  const archived = new Set(taskNotes(finished).map((note) => sourceOf(finished, note)));
  await file.moveTo(
    archiveOf(file),
    ({ text }) => [
      {
        from: text.length,
        to: text.length,
        insert: (text && ending) + [`# ${title}`, ...parts].join(ending + ending) + ending,
      },
    ],
    (now) =>
      removeNotes(
        now,
        taskNotes(now).filter((note) => archived.has(sourceOf(now, note))),
      ),
  );
}
