import type { RequestBlock, RequestMessage } from "../models/messages";
import { type Item, isThinking, textBlock } from "./items";
import { lastBlock, type Window } from "./window";

const LOST_START = textBlock("(The start of this chat could not be read.)");

/** `more` ends the conversation as the user's. */
export function messagesOf(items: Item[], more?: RequestBlock): RequestMessage[] {
  const messages: RequestMessage[] = [];
  const add = (role: RequestMessage["role"], blocks: RequestBlock[]) => {
    const last = messages.at(-1);
    if (last?.role === role) last.content.push(...blocks);
    else if (blocks.length > 0) messages.push({ role, content: [...blocks] });
  };
  for (const { entry, blocks } of items) add(entry.type === "assistant" ? "assistant" : "user", blocks);
  if (more) add("user", [more]);
  if (messages[0]?.role === "assistant") messages.unshift({ role: "user", content: [LOST_START] });
  return messages;
}

/**
 * Where the server already holds the prompt, and the end of the part that the next clearing will leave alone. Keeping
 * that second entry alive means that a clearing pays only for what came after the previous one.
 */
export function readMarks(window: Window): RequestBlock[] {
  const firstToChange = window.items.findIndex((item) => window.canClear(item) || item.blocks.some(isThinking));
  const settled = lastBlock(window.items.slice(0, Math.max(0, firstToChange)));
  return [...new Set([settled, window.cachedThrough])].filter((block) => block !== undefined);
}

export function stepMarks(window: Window): RequestBlock[] {
  const end = lastBlock(window.items);
  return [...new Set([...readMarks(window), ...(end ? [end] : [])])];
}
