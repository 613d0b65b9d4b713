import type { Block } from "./blocks";
import type { Parsed } from "./parse";
import { kindOfHeading, type SectionKind } from "./section-names";

export interface Section {
  /** Missing for the file itself, which holds what stands before the first heading. */
  heading?: Block;
  kind?: SectionKind;
  notes: Block[];
  sections: Section[];
}

export interface Outline extends Parsed {
  root: Section;
  /** In the file's order, the root first. */
  sections: Section[];
}

export function outlineOf(parsed: Parsed): Outline {
  const root: Section = { notes: [], sections: [] };
  const sections = [root];
  let open = [root];
  for (const block of parsed.blocks) {
    if (block.type === "heading") {
      const section: Section = { heading: block, kind: kindOfHeading(block.text), notes: [], sections: [] };
      open = open.filter((outer) => depthOf(outer) < depthOf(section));
      open.at(-1)?.sections.push(section);
      open.push(section);
      sections.push(section);
    } else if (block.type !== "hidden") sections.at(-1)?.notes.push(block);
  }
  return { ...parsed, root, sections };
}

export const depthOf = (section: Section): number => section.heading?.depth ?? 0;

/** Where new notes of a kind go. A title such as "# Plan" above the real sections is passed over. */
export function sectionOfKind(outline: Outline, kind: SectionKind): Section | undefined {
  return outline.sections.find((section) => section.kind === kind && !section.sections.some((inner) => inner.kind));
}

/** The notes with all those nested in them. */
export const withNested = (notes: Block[]): Block[] => notes.flatMap((note) => [note, ...withNested(note.children)]);

/** The top-level notes of a section and of the sections inside it. */
export const notesUnder = (section: Section): Block[] => [...section.notes, ...section.sections.flatMap(notesUnder)];

/** With checkboxes about, `total` counts the things to do, and `done` is set. */
export function countOf(notes: Block[]): { done?: number; total: number } {
  const boxes = withNested(notes).filter((note) => note.done !== undefined);
  if (boxes.length === 0) return { total: notes.length };
  const plain = notes.filter((note) => note.type === "item" && note.done === undefined && note.children.length === 0);
  return { done: boxes.filter((note) => note.done).length, total: boxes.length + plain.length };
}

/** The form in which two notes are compared. */
export const comparable = (text: string): string =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\s+/g, " ")
    .trim()
    .replace(/[.。]$/, "");
