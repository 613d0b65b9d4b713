import type { ReplyBlock } from "../models/messages";
import type { BlobRef, Entry, MemoryItem } from "./entries";

export const blockText = (block: ReplyBlock): string =>
  block.type === "tool_use" ? `${block.name} ${JSON.stringify(block.input)}` : block.text;

/** What a reply says in words, without its reasoning and calls. */
export const replyText = ({ content }: { content: ReplyBlock[] }): string =>
  content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");

export const itemText = ({ id, text }: MemoryItem): string => `${id}: ${text}`;

/** All that an entry says. With `readBlob`, that includes the parts of long output that were never sent. */
export function entryText(entry: Entry, readBlob?: (ref: BlobRef) => string): string {
  const whole = ({ text, full }: { text: string; full?: BlobRef }) => (full && readBlob ? readBlob(full) : text);
  switch (entry.type) {
    case "user":
      return [
        entry.text,
        ...(entry.attachments ?? []).map((part) =>
          part.kind === "text" ? `${part.label}\n${whole(part)}` : part.label,
        ),
      ].join("\n\n");
    case "assistant":
      return entry.content.map(blockText).filter(Boolean).join("\n\n");
    case "result":
      return whole(entry);
    case "context":
      return entry.text;
    case "compaction":
      return [entry.summary, ...[...entry.changes.added, ...entry.changes.reworded].map(itemText)].join("\n");
    case "revision":
      return entry.summary;
    case "memory":
      return entry.text ? itemText({ id: entry.item, text: entry.text }) : "";
    default:
      return "";
  }
}
