// The memory passes from one summary to the next by code, so that loss does not compound.
import type { MemoryItem } from "../../journal/entries";
import { itemText } from "../../journal/entry-text";

/** Each kind by the letter of its ids: its heading in a summary, and its section in the notes. */
export const MEMORY_KINDS = {
  I: { heading: "Instructions", notes: "decisions" },
  D: { heading: "Decisions", notes: "decisions" },
  P: { heading: "Open problems", notes: "open" },
} as const;

export type MemoryKind = keyof typeof MEMORY_KINDS;

export const KIND_LETTERS = Object.keys(MEMORY_KINDS) as MemoryKind[];

export const kindOfId = (id: string): MemoryKind => id.charAt(0) as MemoryKind;

export const isInstruction = ({ id }: MemoryItem): boolean => kindOfId(id) === "I";

/** Further lines are indented, so that none can pass for a heading or another item. */
export const itemLine = (item: MemoryItem): string => `- ${itemText(item).replace(/\n(?=\S)/g, "\n  ")}`;

/** The items under their headings. */
export function memoryText(items: MemoryItem[], headings: "all" | "used" = "used"): string {
  const lists = KIND_LETTERS.flatMap((kind) => {
    const lines = items.filter(({ id }) => kindOfId(id) === kind).map(itemLine);
    return lines.length > 0 || headings === "all" ? [`## ${MEMORY_KINDS[kind].heading}`, ...lines].join("\n") : [];
  });
  return lists.join("\n\n");
}

/** A compaction's summary and memory as one Markdown text, which `parseSummary` reads back. */
export const summaryWithMemory = ({ summary, carried }: { summary: string; carried: MemoryItem[] }): string =>
  `${[summary, memoryText(carried, "all")].filter(Boolean).join("\n\n")}\n`;

/** The same for two texts that differ only in case, spacing, or a full stop at the end. */
export const comparable = (text: string): string =>
  text
    .toLowerCase()
    .replace(/\s+/g, " ")
    .replace(/[.。]?\s*$/, "")
    .trim();
