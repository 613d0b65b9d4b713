import { t } from "@vscode/l10n";
import { PlainError } from "../base/errors";
import { KIND_LETTERS, kindOfId, type MemoryKind } from "../compaction/memory/items";
import { itemText } from "../journal/entry-text";
import { memoryKindLabel } from "./labels";
import type { Memory } from "./memory";

const KIND_NAMES: Record<string, MemoryKind> = { instruction: "I", decision: "D", problem: "P" };

const usage = () =>
  t("/memory add instruction|decision|problem TEXT, edit ID TEXT, retire ID, note ID (keeps it in the notes), unpin N");

/** Carries out `/memory ARGUMENT`, and gives what is in force afterwards. */
export async function memoryCommand(memory: Memory, argument: string): Promise<string> {
  const [, verb = "", subject = "", text = ""] = /^(\S*)\s*(\S*)\s*([\s\S]*)$/.exec(argument.trim()) ?? [];
  const [id, kind] = [
    subject.toUpperCase().replace(/:$/, ""),
    new Map(Object.entries(KIND_NAMES)).get(subject.toLowerCase()),
  ];
  if (verb === "add" && kind) await memory.add(kind, text);
  else if (verb === "edit" && id) await memory.reword(id, text);
  else if (verb === "retire" && id && !text) await memory.retire(id);
  else if (verb === "note" && id && !text) await memory.saveToNotes(id);
  else if (verb === "unpin" && id && !text) memory.pin(Number(id), false);
  else if (verb) throw new PlainError(usage());

  const list = (title: string, lines: string[]) =>
    lines.length > 0 ? [title, ...lines.map((line) => `  ${line}`)] : [];
  const items = memory.items();
  const lines = [
    ...KIND_LETTERS.flatMap((letter) =>
      list(memoryKindLabel(letter), items.filter((item) => kindOfId(item.id) === letter).map(itemText)),
    ),
    ...list(
      t("Pins"),
      memory.pins().map((pin) => `${pin.id}: ${pin.excerpt}`),
    ),
  ];
  if (lines.length === 0) lines.push(t("The memory is empty. It fills as the chat is compacted."));
  return [...lines, ...(verb ? [] : [usage()])].join("\n");
}
