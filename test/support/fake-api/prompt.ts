import { hash } from "node:crypto";
import { type Block, type Body, blocksOf, isThinking, withInner } from "./wire";

/** A request as the server sees it: one flat list of blocks. */
export interface Prompt {
  items: PromptItem[];
  /** The fingerprint of everything but thinking. */
  binding: string;
  tokens: number;
}

export interface PromptItem {
  block: Block;
  /** Such as `messages.2.content.0`; missing for tools and the system prompt. */
  path?: string;
  /** Covers everything up to and including the block. */
  cacheKey: string;
  /** Covers what stands before the block, thinking aside. */
  binding: string;
  tokensSoFar: number;
}

const PIECE = /[A-Za-z]{1,6}|\d{1,3}|\n\s*|[^\sA-Za-z\d]/gu;
const BLOCK_TOKENS = 4;
const UNMEASURED_IMAGE_TOKENS = 1500;

export const digest = (...parts: (string | number)[]): string => hash("sha1", parts.join("\0"));

/** A stand-in tokenizer: about 3.6 characters a token for prose, 2.8 for code, 1 for Japanese. */
export const countTokens = (text: string): number => text.match(PIECE)?.length ?? 0;

export function textOf(block: Block): string {
  if (block.type === "text") return block.text ?? "";
  if (block.type === "thinking") return block.thinking ?? "";
  if (block.type === "tool_use") return `${block.name} ${JSON.stringify(block.input)}`;
  if (block.type === "tool_result") return blocksOf(block.content).map(textOf).join("\n");
  return block.type === "image" ? "" : canonical(block);
}

/** Only a PNG is measured. */
export function imageSize(image: Block): [width: number, height: number] | undefined {
  const header = Buffer.from(image.source?.data?.slice(0, 32) ?? "", "base64");
  const isPng = header.length === 24 && header.toString("latin1", 12, 16) === "IHDR";
  return isPng ? [header.readUInt32BE(16), header.readUInt32BE(20)] : undefined;
}

export const imagesOf = (block: Block): Block[] => withInner(block).filter(({ type }) => type === "image");

function imageTokens(image: Block): number {
  const size = imageSize(image);
  return size ? Math.min(4784, Math.ceil(size[0] / 28) * Math.ceil(size[1] / 28)) : UNMEASURED_IMAGE_TOKENS;
}

function canonical({ cache_control: _, ...block }: Block): string {
  if (block.type === "text") return block.text ?? "";
  if (block.type === "tool_use") return JSON.stringify([block.id, block.name, block.input]);
  if (block.type !== "tool_result") return JSON.stringify(block);
  return [block.tool_use_id, Boolean(block.is_error), ...blocksOf(block.content).map(canonical)].join("\0");
}

export const fingerprint = (role: string, block: Block): string => digest(role, canonical(block));

const counted = new Map<string, number>();

function tokensOf(block: Block, id: string): number {
  const tokens =
    counted.get(id) ??
    imagesOf(block).reduce((sum, image) => sum + imageTokens(image), BLOCK_TOKENS + countTokens(textOf(block)));
  counted.set(id, tokens);
  return tokens;
}

/** `readable` says which thinking blocks this model can read; the rest are dropped without a word. */
export function flatten(body: Body, readable: (thinking: Block) => boolean): Prompt {
  const blocks: { role: string; block: Block; path?: string }[] = [
    ...(body.tools ?? [])
      .filter((tool) => !tool.defer_loading)
      .map(({ eager_input_streaming: _, ...tool }) => ({ role: "tool", block: { type: "tool", ...tool } })),
    ...blocksOf(body.system)
      .filter(({ text }) => !text?.startsWith("x-anthropic-"))
      .map((block) => ({ role: "prompt", block })),
    ...body.messages.flatMap(({ role, content }, i) =>
      blocksOf(content).map((block, j) => ({ role, block, path: `messages.${i}.content.${j}` })),
    ),
  ].filter(({ block }) => !isThinking(block) || readable(block));
  // A change to any of these costs the cache of all messages.
  const settings = JSON.stringify([
    body.thinking?.type,
    body.thinking?.budget_tokens,
    body.output_config?.effort,
    body.tool_choice?.type ?? "auto",
    blocks.some(({ block }) => imagesOf(block).length > 0),
  ]);
  const prompt: Prompt = { items: [], binding: "", tokens: 0 };
  let cacheKey = body.model;
  for (const { role, block, path } of blocks) {
    const id = fingerprint(role, block);
    cacheKey = digest(cacheKey, id, path ? settings : "");
    prompt.tokens += tokensOf(block, id);
    prompt.items.push({ block, path, cacheKey, binding: prompt.binding, tokensSoFar: prompt.tokens });
    if (!isThinking(block)) prompt.binding = digest(prompt.binding, id);
  }
  return prompt;
}
