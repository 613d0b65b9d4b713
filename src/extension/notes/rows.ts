import { t } from "@vscode/l10n";
import type { Block, NotesFile, Outline, Section } from "../../core";
import { PlainError } from "../../core";

/** Names a section or note among its siblings by its words, which outlast any change of position. */
interface Step {
  text: string;
  /** How many earlier siblings have the same words. */
  twins: number;
}

interface Placed {
  file: NotesFile;
  sections: Step[];
  notes: Step[];
}

export type SectionRow = Placed & { type: "section"; section: Section };
export type NoteRow = Placed & { type: "note"; note: Block; within: Section };
export type FolderRow = { type: "folder"; name: string; file: NotesFile; outline: Outline };
export type Row = (
  | FolderRow
  | SectionRow
  | NoteRow
  | { type: "more"; list: string; hidden: number }
  | { type: "problem"; text: string }
) & { /** The row that it is drawn under. */ parent?: Row };

/** VS Code draws the tree on the thread that also takes the typing, so a long list shows only its two ends. */
const FIRST_ROWS = 50;
const PAGE_ROWS = 150;

export const keyOf = ({ file, sections, notes }: Placed): string => JSON.stringify([file.path, sections, notes]);

/** `pages` says how often the user asked for more of a list. */
export function childRows(row: Row, pages: ReadonlyMap<string, number>): Row[] {
  const list = <Item>(
    key: string,
    items: Item[],
    words: (item: Item) => string,
    make: (item: Item, step: Step) => Row,
  ) => {
    const hidden = Math.max(0, items.length - FIRST_ROWS - PAGE_ROWS * (1 + (pages.get(key) ?? 0)));
    const seen = new Map<string, number>();
    return items.flatMap((item, index): Row[] => {
      const step = { text: words(item), twins: seen.get(words(item)) ?? 0 };
      seen.set(step.text, step.twins + 1);
      if (index < FIRST_ROWS || index >= FIRST_ROWS + hidden) return [make(item, step)];
      return index === FIRST_ROWS ? [{ type: "more", list: key, hidden }] : [];
    });
  };
  const noteRows = (parent: Placed, notes: Block[], within: Section) =>
    list(
      `notes ${keyOf(parent)}`,
      notes,
      (note) => note.text,
      (note, step) => {
        return {
          type: "note",
          file: parent.file,
          sections: parent.sections,
          notes: [...parent.notes, step],
          note,
          within,
        };
      },
    );

  if (row.type === "note") return noteRows(row, row.note.children, row.within);
  if (row.type === "section") {
    const inner = list(`sections ${keyOf(row)}`, row.section.sections, titleOf, (section, step) => {
      return { ...row, sections: [...row.sections, step], section };
    });
    return [...noteRows(row, row.section.notes, row.section), ...inner];
  }
  if (row.type !== "folder") return [];
  const { root } = row.outline;
  const rows = childRows({ type: "section", file: row.file, sections: [], notes: [], section: root }, pages);
  const [title, second] = root.sections;
  // The file's title would only add a level.
  if (second || title?.heading?.depth !== 1 || title.kind) return rows;
  return rows.flatMap((child) => (child.type === "section" ? childRows(child, pages) : child));
}

export const titleOf = (section: Section): string => section.heading?.text ?? "";

function follow<Item>(items: Item[], words: (item: Item) => string, step: Step): Item {
  const found = items.filter((item) => words(item) === step.text)[step.twins];
  if (!found) throw new PlainError(t("That note or section was changed in the meantime. Nothing was written."));
  return found;
}

/** A row's section in the file as it is now. */
export const findSection = (outline: Outline, row: Placed): Section =>
  row.sections.reduce((section, step) => follow(section.sections, titleOf, step), outline.root);

/** A row's note in the file as it is now. */
export function findNote(outline: Outline, row: NoteRow): Block {
  let [note, siblings] = [row.note, findSection(outline, row).notes];
  for (const step of row.notes) {
    note = follow(siblings, ({ text }) => text, step);
    siblings = note.children;
  }
  return note;
}
