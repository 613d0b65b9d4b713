import type { RequestBlock, RequestMessage } from "../models/messages";
import type { ModelRequest } from "../models/port";
import { type Item, isReasoning, textBlock } from "./items";
import type { Meter } from "./meter";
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
  for (const { entry, blocks, cleared } of items)
    add(entry.type === "assistant" && !cleared ? "assistant" : "user", blocks);
  if (more) add("user", [more]);
  if (messages[0]?.role === "assistant") messages.unshift({ role: "user", content: [LOST_START] });
  return messages;
}

/**
 * Where the server already holds the prompt, and the end of the part that the next clearing will leave alone. Keeping
 * that second entry alive means that a clearing pays only for what came after the previous one.
 */
export function readMarks(window: Window): RequestBlock[] {
  const firstToChange = window.items.findIndex((item) => window.canClear(item) || item.blocks.some(isReasoning));
  const settled = lastBlock(window.items.slice(0, Math.max(0, firstToChange)));
  return [...new Set([settled, window.cachedThrough])].filter((block) => block !== undefined);
}

/** The chat's next request, as it stands in `window`. */
export function requestOf(meter: Meter, window: Window = meter.state.window): ModelRequest {
  const { effort, cacheLifetime } = meter.settings();
  const { system, tools } = meter.state.head;
  const end = lastBlock(window.items);
  return {
    model: meter.model,
    system,
    tools,
    messages: messagesOf(window.items),
    maxTokens: meter.inputLimit().reserve,
    ...(effort !== "default" && { effort }),
    cache: { lifetime: cacheLifetime, at: [...new Set([...readMarks(window), ...(end ? [end] : [])])] },
  };
}
