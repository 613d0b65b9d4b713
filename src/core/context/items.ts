// How each journal entry is put to the model, and the smaller forms that it can take later.

import { excerpt, sum } from "../base/text";
import { estimateTokens } from "../base/tokens";
import type { Blobs } from "../journal/blobs";
import type { Attachment, EntryOf, Part, StoredMedia } from "../journal/entries";
import { blockText, replyText } from "../journal/entry-text";
import type { MediaBlock, RequestBlock, ToolCall, ToolResult } from "../models/messages";
import { kindOf } from "./kinds";
import { fromCarryover, recallHint } from "./markers";
import type { Category } from "./usage";

export type ItemEntry = EntryOf<"user" | "assistant" | "result" | "context" | "compaction">;

/** Never changed once made, so that a block's identity stands for its bytes. */
export interface Item<Source extends ItemEntry = ItemEntry> {
  entry: Source;
  blocks: RequestBlock[];
  /** Uncalibrated. */
  tokens: number;
  /** A cleared result is a stub. A cleared reply is a record of its whole step, sent as ours. */
  cleared?: true;
}

export type ItemOf<Type extends ItemEntry["type"]> = Item<EntryOf<Type>>;

const BLOCK_TOKENS = 5;
/** Output shorter than this is hardly longer than its stub. */
const MIN_WORTH_CLEARING = 50;

export const is =
  <Type extends ItemEntry["type"]>(type: Type) =>
  (item: Item): item is ItemOf<Type> =>
    item.entry.type === type;

export const isReasoning = (block: RequestBlock): boolean => block.type === "reasoning";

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

/** The images and PDFs that an item still sends. */
export function mediaOf({ entry, blocks }: Item): StoredMedia[] {
  if (entry.type === "result") return blocks.some((block) => "media" in block) ? (entry.media ?? []) : [];
  const sent = entry.type === "user" && blocks.some((block) => block.type === "media");
  return sent ? (entry.attachments ?? []).filter((attachment) => attachment.kind === "image") : [];
}

const withMediaTokens = (made: Item): Item => ({
  ...made,
  tokens: made.tokens + sum(mediaOf(made), (one) => one.tokens),
});

const mediaBlock = ({ blob, mediaType }: StoredMedia, blobs?: Blobs): MediaBlock | undefined =>
  blobs?.has(blob) ? { type: "media", mediaType, base64: blobs.bytes(blob).toString("base64") } : undefined;

const placeholder = ({ label }: StoredMedia): string => `[Image no longer sent: ${label}]`;

function attachmentBlock(attachment: Attachment, blobs?: Blobs): RequestBlock {
  if (attachment.kind === "image") return mediaBlock(attachment, blobs) ?? textBlock(placeholder(attachment));
  return textBlock(fromCarryover("attachment", `${attachment.label}\n${attachment.text}`));
}

/** Without `blobs`, images become placeholders. */
export function userItem(entry: EntryOf<"user">, blobs?: Blobs): Item {
  const attachments = (entry.attachments ?? []).map((attachment) => attachmentBlock(attachment, blobs));
  return withMediaTokens(item(entry, [...attachments, textBlock(entry.sent ?? entry.text)]));
}

export function assistantItem(entry: EntryOf<"assistant">): Item {
  // The API refuses a message that ends in thinking.
  const end = entry.content.findLastIndex((block) => !isReasoning(block) && blockText(block).trim()) + 1;
  const made = item(entry, entry.content.slice(0, end));
  // We see a digest of the thinking, but the server keeps, and counts, all of it.
  return made.blocks.some(isReasoning) ? { ...made, tokens: Math.max(made.tokens, entry.bill.output) } : made;
}

export function resultItem(entry: EntryOf<"result">, blobs?: Blobs): Item {
  const media = entry.media?.flatMap((one) => mediaBlock(one, blobs) ?? []) ?? [];
  const said = [entry.text, ...(media.length > 0 ? [] : (entry.media ?? []).map(placeholder))].join("\n");
  const result: ToolResult = {
    type: "tool_result",
    callId: entry.callId,
    text: said.trim() ? said : "(no output)",
    ...(media.length > 0 && { media }),
    ...(entry.outcome !== "done" && { failed: true }),
  };
  return withMediaTokens(item(entry, [result]));
}

export const contextItem = (entry: EntryOf<"context">): Item =>
  item(entry, [textBlock(fromCarryover(entry.source, entry.text))]);

export const compactionItem = (entry: EntryOf<"compaction">): Item =>
  item(
    entry,
    entry.parts.map((part) => textBlock(part.text)),
  );

export function withoutReasoning(source: Item): Item {
  if (!source.blocks.some(isReasoning)) return source;
  return item(
    source.entry,
    source.blocks.filter((block) => !isReasoning(block)),
  );
}

export function withoutMedia(source: Item): Item {
  if (mediaOf(source).length === 0) return source;
  return source.entry.type === "result" ? resultItem(source.entry) : userItem(source.entry as EntryOf<"user">);
}

export const isClearable = (source: Item): source is ItemOf<"result"> =>
  source.entry.type === "result" && !source.entry.keep && !source.cleared && source.tokens > MIN_WORTH_CLEARING;

/** The call just before the stub already names the file or command. */
export const stubOf = ({ entry }: ItemOf<"result">): Item => ({
  ...resultItem({ ...entry, media: undefined, text: `[${entry.tool} output cleared; ${recallHint(entry.id)}]` }),
  cleared: true,
});

/**
 * A step without its calls. It is reported in our voice, not the model's: shown a call with a marker for its input, or
 * words that announce a call and none after them, a model does the same.
 */
export function clearedStep({ entry }: ItemOf<"assistant">, results: EntryOf<"result">[]): Item {
  const said = replyText(entry).trim();
  const calls = results.map(
    ({ id, tool, target, outcome }) => `[${tool} ${excerpt(target)}: ${outcome}; ${recallHint(id)}]`,
  );
  const record = [...(said ? [`You said: ${said}`] : []), ...calls].join("\n");
  return { ...item(entry, [textBlock(fromCarryover("cleared", record))]), cleared: true };
}

/** The entries whose words a part or a pin's copy holds. */
export function copiedBy(holder: Part | ItemEntry): number[] {
  if (!("type" in holder)) return holder.holds ?? [];
  if (holder.type === "compaction") return holder.parts.flatMap(copiedBy);
  return holder.type === "context" && holder.source === "pin" ? (holder.names ?? []).map(Number) : [];
}

/** An item's tokens by what they are spent on. */
export function sharesOf({ entry, tokens }: Item): [Category, number][] {
  if (entry.type === "compaction") return entry.parts.map((part) => [kindOf(part.kind).category, partTokens(part)]);
  if (entry.type === "context") return [[kindOf(entry.source).category, tokens]];
  return [[entry.type === "result" ? "output" : "messages", tokens]];
}

const partSizes = new WeakMap<object, number>();

/** Remembered, because the meter asks at every step and parts are long. */
export function partTokens(part: { text: string }): number {
  if (!partSizes.has(part)) partSizes.set(part, textTokens(part.text));
  return partSizes.get(part) as number;
}
