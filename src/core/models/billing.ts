import { estimateTokens } from "../base/tokens";
import type { Bill } from "./messages";
import { costOf } from "./model-table";
import type { ModelRequest } from "./port";

interface Counts {
  input_tokens?: number | null;
  cache_read_input_tokens?: number | null;
  cache_creation_input_tokens?: number | null;
  output_tokens?: number | null;
}

export interface ReportedUsage extends Counts {
  /** A server compaction is billed here alone. */
  iterations?: Counts[] | null;
}

const TYPICAL_IMAGE_TOKENS = 1500;

function estimate({ system, tools, messages }: ModelRequest): number {
  const textTokens = (value: unknown) => estimateTokens(JSON.stringify(value));
  return messages
    .flatMap(({ content }) => content)
    .reduce(
      (sum, block) => sum + (block.type === "media" ? TYPICAL_IMAGE_TOKENS : textTokens(block)),
      textTokens([system, tools]),
    );
}

/**
 * Reads a server's usage as a bill. Anthropic leaves cached tokens out of `input_tokens`, and some gateways count them
 * in. Where the figures allow both readings, the one nearer to the size of the request is taken.
 */
export class Billing {
  /** The last request whose size was beyond doubt, to scale the estimate by. */
  #known: { request: ModelRequest; tokens: number } | undefined;

  constructor(private readonly followsAnthropic: boolean) {}

  billOf(request: ModelRequest, usage: ReportedUsage): Bill {
    const parts = usage.iterations?.length ? usage.iterations : [usage];
    const total = (field: keyof Counts) => parts.reduce((sum, part) => sum + (Number(part[field]) || 0), 0);
    const [cacheRead, cacheWrite] = [total("cache_read_input_tokens"), total("cache_creation_input_tokens")];
    const input = this.#uncached(request, total("input_tokens"), cacheRead + cacheWrite);
    const bill = { model: request.model.id, input, cacheRead, cacheWrite, output: total("output_tokens") };
    return { ...bill, cost: costOf(bill, request.cache?.lifetime ?? "5m") };
  }

  #uncached(request: ModelRequest, input: number, cached: number): number {
    if (this.followsAnthropic) return input;
    if (cached === 0 || input < cached) {
      if (input + cached > 0) this.#known = { request, tokens: input + cached };
      return input;
    }
    const known = this.#known?.request.model.id === request.model.id ? this.#known : undefined;
    const expected = estimate(request) * (known ? known.tokens / estimate(known.request) : 1);
    return expected < Math.sqrt(input * (input + cached)) ? input - cached : input;
  }
}
