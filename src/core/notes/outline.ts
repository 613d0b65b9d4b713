import type { Block } from "./blocks";
import type { Parsed } from "./parse";
import { isLater, isNumbered, kindOfHeading, namesIn, type SectionKind } from "./section-names";

export interface Section {
  /** Missing for the file itself, which holds what stands before the first heading. */
  heading?: Block;
  kind?: SectionKind;
  /** The file's only first-level heading, with other sections below it. */
  isTitle?: boolean;
  parent?: Section;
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
      section.parent = open.at(-1);
      section.parent?.sections.push(section);
      open.push(section);
      sections.push(section);
    } else if (block.type !== "hidden") sections.at(-1)?.notes.push(block);
  }
  const [title, another] = root.sections.filter((section) => depthOf(section) === 1);
  if (title && !another && title.sections.length > 0) title.isTitle = true;
  for (const section of sections) if (section.kind && onlyGroups(section)) section.kind = undefined;
  return { ...parsed, root, sections };
}

/** Whether a heading such as "# Plan" just stands above the real sections, with no list of its own. */
function onlyGroups({ isTitle, kind, notes, sections }: Section): boolean {
  if (isTitle) return sections.some((inner) => inner.kind === kind) || notes.every(({ done }) => done === undefined);
  return sections.some((inner) => inner.kind) && notes.every(({ type }) => type !== "item");
}

export const depthOf = (section: Section): number => section.heading?.depth ?? 0;

const levelOf = ({ parent }: Section): number => (parent ? levelOf(parent) + 1 : 0);

/** Where new notes of a kind go: the outermost such section, and in a log the current one. */
export function sectionOfKind({ sections }: Outline, kind: SectionKind): Section | undefined {
  const all = sections.filter((section) => section.kind === kind);
  const level = all.reduce((lowest, section) => Math.min(lowest, levelOf(section)), Infinity);
  const outermost = all.filter((section) => levelOf(section) === level);
  const [first] = outermost;
  if (!first || outermost.length === 1) return first;

  const nameOf = ({ heading }: Section) => namesIn(heading?.text ?? "").join();
  // "Checklist" beside "Next steps" is another list, not a later version of it.
  const last = outermost.findLast((other) => other.parent !== first.parent || nameOf(other) === nameOf(first)) ?? first;
  const entryOf = (section: Section) =>
    [section, section.parent, ...sections.slice(0, sections.indexOf(section)).reverse()].find(
      (above) => above?.heading && !above.isTitle && isNumbered(above.heading.text),
    )?.heading?.text;
  const [top, bottom] = [entryOf(first), entryOf(last)];
  return top && bottom && isLater(top, bottom) ? first : last;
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
