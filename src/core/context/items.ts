// How each journal entry is put to the model, and the smaller forms that it can take later.

import { sum } from "../base/text";
import { estimateTokens } from "../base/tokens";
import type { Blobs } from "../journal/blobs";
import type { Attachment, ContextEntry, EntryOf, PartKind } from "../journal/entries";
import { blockText } from "../journal/entry-text";
import type { RequestBlock, ToolCall } from "../models/messages";
import { fromCarryover, recallHint } from "./markers";
import type { Category } from "./usage";

export type ItemEntry = EntryOf<"user" | "assistant" | "result" | "context" | "compaction">;

/** Never changed once made, so that a block's identity stands for its bytes. */
export interface Item<Source extends ItemEntry = ItemEntry> {
  entry: Source;
  blocks: RequestBlock[];
  /** Uncalibrated. */
  tokens: number;
  cleared?: true;
}

export type ItemOf<Type extends ItemEntry["type"]> = Item<EntryOf<Type>>;

const BLOCK_TOKENS = 5;
/** Output shorter than this is hardly longer than its stub. */
const MIN_WORTH_CLEARING = 50;

const CATEGORY: Partial<Record<ContextEntry["source"] | PartKind, Category>> = {
  rules: "rules",
  "scoped-rules": "rules",
  skills: "rules",
  skill: "rules",
  hook: "rules",
  hooks: "rules",
  catalogue: "mcp",
  mcp: "mcp",
  notes: "notes",
  files: "output",
};

export const is =
  <Type extends ItemEntry["type"]>(type: Type) =>
  (item: Item): item is ItemOf<Type> =>
    item.entry.type === type;

export const isThinking = (block: RequestBlock): boolean => block.type === "reasoning";

export const isCall = (block: RequestBlock): block is ToolCall => block.type === "tool_use";

export const tokensOf = (items: Item[]): number => sum(items, (item) => item.tokens);

export const textBlock = (text: string): RequestBlock => ({ type: "text", text });

export const textTokens = (text: string): number => BLOCK_TOKENS + estimateTokens(text);

/** What the model can read of a block. */
export const sentText = (block: RequestBlock): string =>
  block.type === "media" ? "" : block.type === "tool_result" ? block.text : blockText(block);

function item<Source extends ItemEntry>(entry: Source, all: RequestBlock[]): Item<Source> {
  const blocks = all.filter((block) => block.type !== "text" || block.text.trim());
  return { entry, blocks, tokens: sum(blocks, (block) => textTokens(sentText(block))) };
}

export const imagesOf = ({ entry, blocks }: Item) =>
  entry.type === "user" && blocks.some((block) => block.type === "media")
    ? (entry.attachments ?? []).filter((attachment) => attachment.kind === "image")
    : [];

function attachmentBlock(attachment: Attachment, blobs?: Blobs): RequestBlock {
  if (attachment.kind === "text")
    return textBlock(fromCarryover("attachment", `${attachment.label}\n${attachment.text}`));
  if (!blobs?.has(attachment.blob)) return textBlock(`[Image no longer sent: ${attachment.label}]`);
  const data = blobs.bytes(attachment.blob).toString("base64");
  return { type: "media", mediaType: attachment.mediaType, base64: data };
}

/** Without `blobs`, images become placeholders. */
export function userItem(entry: EntryOf<"user">, blobs?: Blobs): Item {
  const attachments = (entry.attachments ?? []).map((attachment) => attachmentBlock(attachment, blobs));
  const made = item(entry, [...attachments, textBlock(entry.sent ?? entry.text)]);
  return { ...made, tokens: made.tokens + sum(imagesOf(made), (image) => image.tokens) };
}

export function assistantItem(entry: EntryOf<"assistant">): Item {
  // The API refuses a message that ends in thinking.
  const end = entry.content.findLastIndex((block) => !isThinking(block) && blockText(block).trim()) + 1;
  const made = item(entry, entry.content.slice(0, end));
  // We see a digest of the thinking, but the server keeps, and counts, all of it.
  return made.blocks.some(isThinking) ? { ...made, tokens: Math.max(made.tokens, entry.bill.output) } : made;
}

export function resultItem(entry: EntryOf<"result">): ItemOf<"result"> {
  const content = entry.text.trim() ? entry.text : "(no output)";
  const failed = entry.outcome !== "done" && { failed: true as const };
  return item(entry, [{ type: "tool_result", callId: entry.callId, text: content, ...failed }]);
}

export const contextItem = (entry: EntryOf<"context">): Item =>
  item(entry, [textBlock(fromCarryover(entry.source, entry.text))]);

export const compactionItem = (entry: EntryOf<"compaction">): Item =>
  item(
    entry,
    entry.parts.map((part) => textBlock(part.text)),
  );

export function withoutThinking(source: Item): Item {
  if (!source.blocks.some(isThinking)) return source;
  return item(
    source.entry,
    source.blocks.filter((block) => !isThinking(block)),
  );
}

export const withoutImages = (source: Item): Item =>
  source.entry.type === "user" && imagesOf(source).length > 0 ? userItem(source.entry) : source;

export const isClearable = (source: Item): source is ItemOf<"result"> =>
  source.entry.type === "result" && !source.entry.keep && !source.cleared && source.tokens > MIN_WORTH_CLEARING;

/** The call just before the stub already names the file or command. */
export function stubOf({ entry }: ItemOf<"result">): Item {
  return {
    ...resultItem({ ...entry, text: `[${entry.tool} output cleared; ${recallHint(entry.id)}]` }),
    cleared: true,
  };
}

/** An item's tokens by what they are spent on. */
export function sharesOf({ entry, tokens }: Item): [Category, number][] {
  if (entry.type === "compaction")
    return entry.parts.map((part) => [CATEGORY[part.kind] ?? "summary", partTokens(part)]);
  if (entry.type === "context") return [[CATEGORY[entry.source] ?? "messages", tokens]];
  return [[entry.type === "result" ? "output" : "messages", tokens]];
}

const partSizes = new WeakMap<object, number>();

/** Remembered, because the meter asks at every step and parts are long. */
export function partTokens(part: { text: string }): number {
  if (!partSizes.has(part)) partSizes.set(part, textTokens(part.text));
  return partSizes.get(part) as number;
}
