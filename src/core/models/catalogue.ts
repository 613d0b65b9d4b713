// Prices and sizes from the genai-prices catalogue, as it was bundled. Nothing is fetched.
import type { ModelPrice, PriceOptions } from "@pydantic/genai-prices";
import type { Endpoint } from "./endpoint";
import { claudeOf, tableModel } from "./model-table";
import type { ModelInfo, Price } from "./port";
import { splitModelId } from "./providers";

const CLOUD_IDS: Record<string, string> = { bedrock: "aws", vertex: "google" };

const FIELDS = {
  input: "input_mtok",
  output: "output_mtok",
  cacheRead: "cache_read_mtok",
  cacheWrite: "cache_write_mtok",
  cacheWriteHour: "cache_write_1h_mtok",
} as const;

/** Bedrock charges this much more for a profile that stays in one geography, such as `us.`, than for `global.`. */
const REGIONAL_PREMIUM = 1.1;

const ratesOf = (rate: (field: keyof typeof FIELDS) => number | undefined): Price => ({
  input: rate("input") ?? 0,
  output: rate("output") ?? 0,
  cacheRead: rate("cacheRead"),
  cacheWrite: rate("cacheWrite"),
  cacheWriteHour: rate("cacheWriteHour"),
});

function priceOf(listed: ModelPrice): Price {
  const rates = (long: boolean) =>
    ratesOf((field) => {
      const rate = listed[FIELDS[field]];
      return typeof rate === "object" ? ((long ? rate.tiers.at(-1)?.price : undefined) ?? rate.base) : rate;
    });
  const above = typeof listed.input_mtok === "object" ? listed.input_mtok.tiers.at(-1)?.start : undefined;
  return { ...rates(false), ...(above && { longPrompt: { above, ...rates(true) } }) };
}

function scaled(price: Price, factor: number): Price {
  const times = (rates: Omit<Price, "longPrompt">) => ratesOf((field) => rates[field] && rates[field] * factor);
  const { longPrompt } = price;
  return { ...times(price), ...(longPrompt && { longPrompt: { above: longPrompt.above, ...times(longPrompt) } }) };
}

async function lookUp(name: string, options?: PriceOptions): Promise<Partial<ModelInfo> | undefined> {
  const { calcPrice } = await import("@pydantic/genai-prices");
  const found = calcPrice({}, name, options);
  if (!found) return undefined;
  const contextTokens = found.model.context_window;
  return { price: priceOf(found.model_price), ...(contextTokens && { contextTokens, source: "table" }) };
}

/** The model as our table knows it, else as this provider's entry in the catalogue does, else as its maker's does. */
export async function catalogueModel(id: string, { provider, url }: Endpoint): Promise<ModelInfo> {
  const known = tableModel(id);
  const { name } = splitModelId(id);
  const seller = CLOUD_IDS[provider] ? { providerId: CLOUD_IDS[provider] } : { providerApiUrl: url };
  const sold = known.price ? undefined : await lookUp(name, seller);
  const made = known.price || sold ? undefined : await lookUp(claudeOf(id)?.id ?? name.replace(/^.*\//, ""));
  const info = { ...known, ...sold, ...made };
  if (!sold && info.price && /(^|\/)(?!global)[a-z-]+\.anthropic\./.test(name))
    info.price = scaled(info.price, REGIONAL_PREMIUM);
  if (known.source === "guess" && info.source === "table") info.maxReplyTokens = replyRoom(info.contextTokens);
  return info;
}

/** For a model whose reply limit nobody states. */
export const replyRoom = (contextTokens: number): number =>
  Math.min(contextTokens > 128_000 ? 32_000 : 16_384, contextTokens >> 2);
