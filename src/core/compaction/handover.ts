// Decisions and open problems move from one summary to the next by code, so that loss does not compound.
import type { CarriedItem, Handover } from "../journal/entries";
import { type ListedItem, type ParsedSummary, parseSummary } from "./parse-summary";
import { fingerprint } from "./words";

type Base = Pick<Handover, "carried" | "issued">;

/** What the `absorbed` compactions carry. Ids are never used twice among all those `inForce`. */
export function baseOf(absorbed: Handover[], inForce: Handover[]): Base {
  const highest = (kind: "D" | "P") => Math.max(0, ...inForce.map(({ issued }) => issued[kind]));
  return { carried: absorbed.flatMap(({ carried }) => carried), issued: { D: highest("D"), P: highest("P") } };
}

export function handoverAfter(base: Base, { body, items, retired }: Omit<ParsedSummary, "structured">): Handover {
  const issued = { ...base.issued };
  const seen = new Set(base.carried.map(({ text }) => fingerprint(text)));
  const added: CarriedItem[] = [];
  for (const { kind, text } of items) {
    if (seen.has(fingerprint(text))) continue;
    seen.add(fingerprint(text));
    added.push({ id: `${kind}${++issued[kind]}`, text });
  }
  const gone = base.carried.filter(({ id }) => retired.includes(id));
  const carried = [...base.carried.filter((item) => !gone.includes(item)), ...added];
  return { summary: body, added, retired: gone.map(({ id }) => id), carried, issued };
}

export const itemLine = ({ id, text }: CarriedItem): string => `- ${id}: ${text}`;

export const itemSections = (items: CarriedItem[]): [heading: string, items: CarriedItem[]][] => [
  ["## Decisions", items.filter(({ id }) => id.startsWith("D"))],
  ["## Open problems", items.filter(({ id }) => id.startsWith("P"))],
];

/** The whole handover as Markdown, which `editedHandover` reads back. */
export function handoverText({ summary, carried }: Pick<Handover, "summary" | "carried">): string {
  const lists = itemSections(carried).map(([heading, items]) => [heading, ...items.map(itemLine)].join("\n"));
  return `${[summary, ...lists].filter(Boolean).join("\n\n")}\n`;
}

/** An item that keeps its id is reworded, one that is gone is retired, and any other is new. */
export function editedHandover(before: Handover, issued: Handover["issued"], text: string): Handover {
  const { body, items, retired } = parseSummary(text, "untagged");
  const rewording = (id: string) => items.find((item) => item.id === id);
  const kept = before.carried.flatMap(({ id }) => {
    const item = rewording(id);
    return item ? [{ id, text: item.text }] : [];
  });
  const isNew = (item: ListedItem) => !kept.some(({ id }) => rewording(id) === item);
  const next = handoverAfter({ carried: kept, issued }, { body, items: items.filter(isNew), retired });
  const stays = ({ id }: CarriedItem) => next.carried.some((item) => item.id === id);
  return {
    ...next,
    added: next.carried.filter(({ id }) => [...before.added, ...next.added].some((item) => item.id === id)),
    retired: [...before.retired, ...before.carried.filter((item) => !stays(item)).map(({ id }) => id)],
  };
}
