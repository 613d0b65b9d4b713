import { estimateTokens } from "../base/tokens";
import type { Block } from "./blocks";
import { applyEdits, removeNotes } from "./edits";
import { excerpt } from "./excerpt";
import type { NotesFile } from "./notes-file";
import { comparable, type Outline, type Section, withNested } from "./outline";

/** What a new context gets of the notes, under a title that starts with `lead`. */
export async function openNotes(
  file: NotesFile,
  text: string,
  lead: string,
  budgetTokens: number,
  inMemory: string[] = [],
): Promise<string> {
  // A new chat's first request need not wait for the parser when there is nothing to leave out.
  const omitted = inMemory.length > 0 || /\[x\]/i.test(text) ? unwanted(await file.outline(text), inMemory) : [];
  const ticked = omitted.filter(({ done }) => done).length;
  const title = `${lead} (${file.label}; background, not orders${ticked > 0 ? `; ${ticked} ticked not shown` : ""}):\n`;
  return title + (await excerpt(file, text, budgetTokens - estimateTokens(title), omitted));
}

export async function openTokens(file: NotesFile, text: string): Promise<number> {
  const outline = await file.outline(text);
  return estimateTokens(applyEdits(text, removeNotes(outline, unwanted(outline, []))));
}

/** Finished steps, solved problems, and notes that memory holds too. A note stays while one nested in it is open. */
function unwanted({ sections }: Outline, inMemory: string[]): Block[] {
  const known = new Set(inMemory.map(comparable));
  const finished = (note: Block) => note.done && withNested(note.children).every(({ done }) => done !== false);
  const repeated = (note: Block) => known.size > 0 && note.children.length === 0 && known.has(comparable(note.text));
  const among = (notes: Block[], keepTicked: boolean): Block[] =>
    notes.flatMap((note) =>
      (finished(note) && !keepTicked) || repeated(note) ? [note] : among(note.children, keepTicked),
    );
  return sections.flatMap((section) => among(section.notes, holdsDecisions(section)));
}

const holdsDecisions = ({ kind, parent }: Section): boolean =>
  kind ? kind === "decisions" : parent !== undefined && holdsDecisions(parent);
