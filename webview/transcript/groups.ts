// A run of look-ups is one row of the transcript, until it is opened.
import type { Slotted } from "../state/transcript";

const LOOK_UPS = new Set(["read_file", "search", "list_files"]);
/** Two rows take hardly more room than one, and say more. */
const MIN_LOOK_UPS = 3;

export interface Group {
  kind: "group";
  slot: string;
  rows: Slotted[];
}

/** `group` is the slot of the open group that a row stands under. */
export type Item = { row: Slotted | Group; group?: string };

/** One that went wrong stays in sight. */
const isLookUp = (row: Slotted): boolean =>
  row.kind === "tool" && LOOK_UPS.has(row.tool) && (row.state === "done" || row.state === "running");

const isThought = (row: Slotted): boolean => row.kind === "assistant" && !row.text;

export function grouped(rows: Slotted[], isOpen: (slot: string) => boolean): Item[] {
  const items: Item[] = [];
  for (let at = 0; at < rows.length;) {
    let [end, lookUps] = [at + 1, 0];
    for (let next = at, row = rows[at]; row; row = rows[++next]) {
      if (isLookUp(row)) [end, lookUps] = [next + 1, lookUps + 1];
      else if (lookUps === 0 || !isThought(row)) break;
    }
    const run = rows.slice(at, end);
    const slot = `group ${run[0]?.slot}`;
    const group = lookUps >= MIN_LOOK_UPS ? slot : undefined;
    if (group) items.push({ row: { kind: "group", slot, rows: run } });
    if (!group || isOpen(group)) for (const row of run) items.push({ row, group });
    at = end;
  }
  return items;
}
