// From the counts that a server reports to a bill, and what those counts give away about the server.
import { sum } from "../base/text";
import { estimateTokens } from "../base/tokens";
import type { Bill, RequestBlock } from "./messages";
import { costOf } from "./model-table";
import type { ModelRequest } from "./port";

export interface ReportedUsage {
  input?: number | null;
  cacheRead?: number | null;
  cacheWrite?: number | null;
  output?: number | null;
  /** Whether `input` counts the cached tokens in. Missing where servers differ. */
  inclusive?: boolean;
  webSearches?: number;
}

const TYPICAL_IMAGE_TOKENS = 1500;
const WEB_SEARCH_DOLLARS = 0.01;
/** The most frugal tokenizers count about this share of our estimate. */
const LEAST_SCALE = 0.55;

const estimates = new WeakMap<object, number>();

function jsonTokens(value: object): number {
  const tokens = estimates.get(value) ?? estimateTokens(JSON.stringify(value));
  estimates.set(value, tokens);
  return tokens;
}

/** Reasoning is left out, as most chat templates drop it. */
function blockTokens(block: RequestBlock): number {
  if (block.type === "reasoning") return 0;
  if (block.type === "media") return TYPICAL_IMAGE_TOKENS;
  if (block.type !== "tool_result" || !block.media) return jsonTokens(block);
  return estimateTokens(block.text) + block.media.length * TYPICAL_IMAGE_TOKENS;
}

const estimate = ({ system, tools, messages }: ModelRequest): number =>
  estimateTokens(system) + jsonTokens(tools) + sum(messages, ({ content }) => sum(content, blockTokens));

/** A count that is negative or no number is taken as none. */
export const countOf = (reported: unknown): number =>
  Number.isFinite(Number(reported)) ? Math.max(0, Math.round(Number(reported))) : 0;

/** The usage of Chat Completions, which Copilot also passes on. */
export interface CompletionUsage {
  prompt_tokens?: number;
  completion_tokens?: number;
  prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
  /** DeepSeek's. */
  prompt_cache_hit_tokens?: number;
}

export const completionUsage = (usage: CompletionUsage): ReportedUsage => ({
  input: usage.prompt_tokens,
  output: usage.completion_tokens,
  cacheRead: usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens,
  cacheWrite: usage.prompt_tokens_details?.cache_write_tokens,
  inclusive: true,
});

export class Billing {
  /** For each model, the server's tokens to one of ours, in the last request whose size was beyond doubt. */
  readonly #scales = new Map<string, number>();

  billOf(request: ModelRequest, usage: ReportedUsage): Bill {
    const [cacheRead, cacheWrite] = [countOf(usage.cacheRead), countOf(usage.cacheWrite)];
    const [reported, cached] = [countOf(usage.input), cacheRead + cacheWrite];
    const inclusive = reported >= cached && (usage.inclusive ?? this.#looksInclusive(request, reported, cached));
    const tokens = { input: reported - (inclusive ? cached : 0), cacheRead, cacheWrite, output: countOf(usage.output) };
    // A server that reports nothing still charges, and the spending limit has to hold.
    const charged = reported + cached > 0 ? tokens : { ...tokens, input: estimate(request) };
    const cost = costOf(charged, request.model.price, request.cache?.lifetime ?? "5m");
    const { id, price, quota } = request.model;
    const bill = { model: id, ...tokens, cost: cost + countOf(usage.webSearches) * WEB_SEARCH_DOLLARS };
    return price ? bill : { ...bill, unpriced: quota ? "quota" : "tokens" };
  }

  /** Takes the count of a request that was answered in full as the scale for later ones. */
  calibrate(request: ModelRequest, { input, cacheRead, cacheWrite }: Bill): void {
    const counted = input + cacheRead + cacheWrite;
    if (counted > 0) this.#scales.set(request.model.id, counted / estimate(request));
  }

  /**
   * Whether the server counted so little that it cannot have read all of the request. Ollama answers a prompt that
   * does not fit, after cutting it to its context size or to just over half of that, or dropping its oldest messages.
   */
  wasCut(request: ModelRequest, { input, cacheRead, cacheWrite }: Bill, limit: number | undefined): boolean {
    const counted = input + cacheRead + cacheWrite;
    if (counted === 0) return false;
    const expected = estimate(request) * (this.#scales.get(request.model.id) ?? LEAST_SCALE);
    if (limit === undefined) return counted < expected / 2;
    if (counted > limit) return false;
    const halved = counted > limit / 2 && counted <= limit / 2 + 3 && expected > counted * 1.1;
    return halved || expected > limit || (expected > limit * 0.9 && counted < expected * 0.75);
  }

  /** Anthropic leaves cached tokens out of its input count, and some gateways count them in. The nearer reading wins. */
  #looksInclusive(request: ModelRequest, input: number, cached: number): boolean {
    if (cached === 0) return false;
    return estimate(request) * (this.#scales.get(request.model.id) ?? 1) < Math.sqrt(input * (input + cached));
  }
}
