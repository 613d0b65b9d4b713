import type { Prompt, PromptItem } from "./prompt";
import { type Body, type Usage, withInner } from "./wire";

const LOOK_BACK = 20;
const MIN_TOKENS = 512;
const LIFETIME_MS = { "5m": 300_000, "1h": 3_600_000 };

interface Breakpoint {
  at: number;
  item: PromptItem;
  ttl: keyof typeof LIFETIME_MS;
}

export function breakpoints(body: Body, { items }: Prompt): Breakpoint[] {
  return items.flatMap((item, at) => {
    const own = withInner(item.block).find((block) => block.cache_control)?.cache_control;
    const mark = own ?? (at === items.length - 1 ? body.cache_control : undefined);
    return mark ? [{ at, item, ttl: mark.ttl ?? "5m" }] : [];
  });
}

/** What a breakpoint searches. A run of calls, or of results, is one position. */
function* inReach(items: PromptItem[], from: number): Generator<PromptItem> {
  for (let at = from, positions = 0; at >= 0 && positions < LOOK_BACK; at--) {
    const item = items[at] as PromptItem;
    yield item;
    const { type } = item.block;
    if (!(type === "tool_use" || type === "tool_result") || items[at - 1]?.block.type !== type) positions++;
  }
}

export class PromptCache {
  readonly #entries = new Map<string, { ttl: Breakpoint["ttl"]; usedAt: number }>();

  /** The request's input usage, and `commit`, which makes what it wrote readable. */
  charge(body: Body, prompt: Prompt, now: number): { usage: Omit<Usage, "output_tokens">; commit(): void } {
    const points = breakpoints(body, prompt).filter(({ item }) => item.tokensSoFar >= MIN_TOKENS);
    let read = 0;
    for (const item of points.flatMap(({ at }) => [...inReach(prompt.items, at)])) {
      const entry = this.#entries.get(item.cacheKey);
      if (!entry || entry.usedAt + LIFETIME_MS[entry.ttl] < now) continue;
      entry.usedAt = now;
      read = Math.max(read, item.tokensSoFar);
    }
    const written = { "5m": 0, "1h": 0 };
    let cached = read;
    for (const { item, ttl } of points) {
      written[ttl] += Math.max(0, item.tokensSoFar - cached);
      cached = Math.max(cached, item.tokensSoFar);
    }
    return {
      usage: {
        input_tokens: prompt.tokens - cached,
        cache_read_input_tokens: read,
        cache_creation_input_tokens: cached - read,
        cache_creation: { ephemeral_5m_input_tokens: written["5m"], ephemeral_1h_input_tokens: written["1h"] },
      },
      commit: () => {
        for (const { item, ttl } of points) this.#entries.set(item.cacheKey, { ttl, usedAt: now });
      },
    };
  }
}

/** A bill in uncached input tokens, at the price ratios of the current Opus and Sonnet. */
export const costInTokens = (usage: Usage): number =>
  usage.input_tokens +
  0.05 * usage.cache_read_input_tokens +
  1.25 * usage.cache_creation.ephemeral_5m_input_tokens +
  2 * usage.cache_creation.ephemeral_1h_input_tokens +
  5 * usage.output_tokens;
