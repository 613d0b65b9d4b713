// What the user adds, rewords or retires is stored apart from the summaries, and laid over whichever are in force.
import type { ChatState } from "../../context/chat-state";
import { is } from "../../context/items";
import type { Meter } from "../../context/meter";
import type { Window } from "../../context/window";
import type { CompactionEntry, EntryOf, MemoryItem } from "../../journal/entries";
import { inOrder, memoryParts } from "../compose/compose";
import type { Plan } from "../plan";
import { itemLine, KIND_LETTERS, kindOfId, type MemoryKind } from "./items";
import type { MemoryBefore } from "./update";

type Correction = EntryOf<"memory">;

const latestCorrections = ({ corrections }: Window) => new Map(corrections.map((entry) => [entry.item, entry]));

const itemOf = ({ item, text, source }: Correction): MemoryItem[] =>
  text === undefined ? [] : [{ id: item, text, ...(source && { source }), byUser: true }];

function corrected(items: MemoryItem[], window: Window): MemoryItem[] {
  const latest = latestCorrections(window);
  return items.flatMap((item) => {
    const correction = latest.get(item.id);
    return correction ? itemOf(correction) : item;
  });
}

const carriedBy = (compactions: Window["compactions"]) => compactions.flatMap(({ entry }) => entry.carried);

/** The corrections to items that no compaction in force carries. */
function uncarried(window: Window): Correction[] {
  const carried = new Set(carriedBy(window.compactions).map(({ id }) => id));
  return [...latestCorrections(window).values()].filter(({ item }) => !carried.has(item));
}

/** Every item in force. */
export const memoryOf = (window: Window): MemoryItem[] => [
  ...corrected(carriedBy(window.compactions), window),
  ...uncarried(window).flatMap(itemOf),
];

/** An id is never given twice, not even after an undo or a redo. */
function issuedIn({ journal, window }: ChatState): CompactionEntry["issued"] {
  const [latest] = journal.latest("compaction");
  const counts = [latest, ...window.compactions.map(({ entry }) => entry)].map((entry) => entry?.issued);
  const ids = [...window.corrections.map(({ item }) => item), ...carriedBy(window.compactions).map(({ id }) => id)];
  const highest = (kind: MemoryKind) =>
    Math.max(
      ...counts.map((issued) => issued?.[kind] ?? 0),
      ...ids.filter((id) => kindOfId(id) === kind).map((id) => Number(id.slice(1))),
    );
  return Object.fromEntries(KIND_LETTERS.map((kind) => [kind, highest(kind)]));
}

export const nextItemId = (state: ChatState, kind: MemoryKind): string => `${kind}${(issuedIn(state)[kind] ?? 0) + 1}`;

export function memoryBefore(state: ChatState, { from, through, absorbed }: Plan): MemoryBefore {
  const { window } = state;
  const others = window.compactions.filter(({ entry }) => entry.through < from || entry.from > through);
  const taken = corrected(carriedBy(absorbed), window);
  const elsewhere = corrected(carriedBy(others), window);
  const held = new Set([...taken, ...elsewhere].map(({ id }) => id));
  const usersOwn = [...latestCorrections(window).values()].filter(({ item }) => !held.has(item)).flatMap(itemOf);
  return { carried: [...taken, ...usersOwn], elsewhere, issued: issuedIn(state), corrections: window.corrections };
}

/** Brings the window in line with the corrections: a compaction is revised, and anything else is told in a message. */
export function applyCorrections(meter: Meter): void {
  const { state } = meter;
  if (state.window.corrections.length === 0) return;
  for (const { entry } of state.window.compactions) {
    const carried = corrected(entry.carried, state.window);
    if (JSON.stringify(carried) === JSON.stringify(entry.carried)) continue;
    const others = entry.parts.filter(({ kind }) => kind !== "memory");
    const parts = inOrder([...others, ...memoryParts(carried, meter.budgets().carried)]);
    state.append({ type: "revision", target: entry.id, summary: entry.summary, carried, parts });
  }
  const told = state.window.items.filter(is("context")).filter(({ entry }) => entry.source === "memory");
  const untaken = new Set(uncarried(state.window));
  for (const correction of latestCorrections(state.window).values()) {
    const toldAt = told.findLast(({ entry }) => entry.names?.includes(correction.item))?.entry.id;
    const [item] = itemOf(correction);
    if (toldAt === undefined ? !(item && untaken.has(correction)) : toldAt > correction.id) continue;
    const lead =
      kindOfId(correction.item) === "I" ? "A standing instruction of the user" : "The user put this in the memory";
    const text = item ? `${lead}:\n${itemLine(item)}` : `The user has withdrawn ${correction.item}.`;
    state.append({ type: "context", source: "memory", text, names: [correction.item] });
  }
}
