import { maskSecrets } from "../../base/secrets";
import type { CompactionEntry, EntryOf, MemoryChanges, MemoryItem } from "../../journal/entries";
import type { ListedItem, ParsedSummary } from "../summary/parse";
import { comparable, kindOfId } from "./items";
import { findInstruction, findSource, type Quotable } from "./quotations";

export interface MemoryBefore {
  /** What this summary takes over, and may reword or retire. */
  carried: MemoryItem[];
  /** In force too, but carried by a compaction that this one leaves alone. */
  elsewhere: MemoryItem[];
  issued: CompactionEntry["issued"];
  corrections: EntryOf<"memory">[];
}

/** Applies a summary's explicit lines to the memory. Where they are ambiguous, nothing is removed. */
export async function updateMemory(
  before: MemoryBefore,
  summary: Pick<ParsedSummary, "items" | "retired">,
  quotable: Quotable,
): Promise<Pick<CompactionEntry, "carried" | "issued" | "changes">> {
  const items = new Map(before.carried.map((item) => [item.id, item]));
  const issued = { ...before.issued };
  const changes: MemoryChanges = { added: [], reworded: [], retired: [], unmatched: [] };
  const targetOf = ({ id = "", kind }: ListedItem) => (kindOfId(id) === kind ? id : "");
  const listed = new Set(summary.items.map(targetOf));

  for (const { id, why } of summary.retired) {
    const item = items.get(id);
    if (!item || item.byUser || listed.has(id)) continue;
    items.delete(id);
    changes.retired.push({ ...item, ...(why && { why: await maskSecrets(why) }) });
  }

  for (const line of summary.items) {
    const target = targetOf(line);
    const old = before.carried.find(({ id }) => id === target);
    const usersOwn = before.corrections.some(({ item }) => item === target);
    const known = [...items.values(), ...before.elsewhere];
    const isKnown = (text: string) =>
      known.some((item) => kindOfId(item.id) === line.kind && comparable(item.text) === comparable(text));
    if (usersOwn || isKnown(line.text.replace(/^["“「](.*)["”」]$/s, "$1"))) continue;

    const found =
      line.kind === "I"
        ? findInstruction(line.text, quotable)
        : { text: line.text, id: findSource(line.text, quotable) };
    const text = await maskSecrets(found?.text ?? line.text);
    const source = found?.id ?? old?.source;
    if (!found) changes.unmatched.push(text);
    else if (isKnown(text) || wasTakenOut(line.kind, text, source, before.corrections)) continue;
    else if (old && items.get(old.id) === old) {
      const item = { id: old.id, text, ...(source && { source }) };
      items.set(item.id, item);
      changes.reworded.push({ ...item, was: old.text });
    } else {
      issued[line.kind] = (issued[line.kind] ?? 0) + 1;
      const item = { id: `${line.kind}${issued[line.kind]}`, text, ...(source && { source }) };
      items.set(item.id, item);
      changes.added.push(item);
    }
  }
  return { carried: [...items.values()], issued, changes };
}

/** The user retired or replaced this text. An instruction comes back only if they have given it again since. */
function wasTakenOut(kind: string, text: string, source = 0, corrections: EntryOf<"memory">[]): boolean {
  const words = comparable(text);
  return corrections.some(({ id, item, was }) => {
    if (was === undefined) return false;
    const old = comparable(was);
    if (kind !== "I" || kindOfId(item) !== "I") return old === words && source < id;
    return source < id && (old.includes(words) || words.includes(old));
  });
}
