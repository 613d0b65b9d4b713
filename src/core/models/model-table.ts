// What is known of a model without asking anybody.
import { type CacheLifetime, EFFORTS } from "../base/settings";
import { ALL_MEDIA, type Bill } from "./messages";
import type { ModelInfo, Price } from "./port";
import { splitModelId } from "./providers";

/** For an organisation that may not use the default model, which requires data retention. */
export const ALTERNATIVE_MODEL = "claude-opus-5-5";

const claudePrice = (input: number, output: number, cacheRead: number): Price => ({
  input,
  output,
  cacheRead,
  cacheWrite: input * 1.25,
  cacheWriteHour: input * 2,
});

/** The current models, some of which the catalogue lacks. They have a context of 1M tokens unless it says otherwise. */
const TABLE: Record<string, Partial<ModelInfo>> = {
  "claude-opus-5-6": { price: claudePrice(4, 20, 0.2) },
  "claude-sonnet-5-6": { price: claudePrice(2, 10, 0.1) },
  "claude-fable-5-2": { price: claudePrice(8, 40, 0.2) },
  "claude-haiku-5-5": {
    price: { ...claudePrice(0.1, 0.5, 0.01), longPrompt: { above: 100_000, ...claudePrice(0.5, 2.5, 0.05) } },
  },
  "claude-opus-5-5": { price: claudePrice(4, 20, 0.2) },
  "claude-sonnet-5-5": { price: claudePrice(2, 10, 0.1) },
  "claude-fable-5-1": { price: claudePrice(10, 50, 0.25) },
  "claude-haiku-4-5": { price: claudePrice(1, 5, 0.1), contextTokens: 200_000, maxReplyTokens: 64_000 },
};

export const ANY_CLAUDE = { contextTokens: 200_000, maxReplyTokens: 32_000, media: ALL_MEDIA };

export const TABLE_IDS = Object.keys(TABLE);

/** Gateways and clouds wrap the id, as in `anthropic/claude-opus-5.6` or `global.anthropic.claude-opus-5-6`. */
export function claudeOf(id: string): { id: string; name: string; version: number } | undefined {
  const [, line, major, minor] = /claude-([a-z]+)-(\d\d?)(?:[-.](\d\d?))?(?!\d)/.exec(id.toLowerCase()) ?? [];
  if (!line) return;
  const version = minor ? `${major}.${minor}` : `${major}`;
  return {
    id: `claude-${line}-${version.replace(".", "-")}`,
    name: `Claude ${line.replace(/^./, (first) => first.toUpperCase())} ${version}`,
    version: Number(version),
  };
}

/** A guess errs low, as some servers truncate without a word. */
export function tableModel(id: string): ModelInfo {
  const claude = claudeOf(id);
  const { name } = splitModelId(id);
  const guess = { id, name, source: "guess", thinking: "none" } as const;
  if (!claude) return { ...guess, contextTokens: 32_768, maxReplyTokens: 8192, efforts: [] };
  const row = TABLE[claude.id];
  const adaptive = claude.version >= 4.6;
  return {
    ...guess,
    name: claude.name,
    ...ANY_CLAUDE,
    thinking: adaptive ? "adaptive" : "none",
    efforts: adaptive && claude.version >= 4.7 ? [...EFFORTS] : [],
    ...(row && { contextTokens: 1_000_000, maxReplyTokens: 128_000, source: "table", ...row }),
  };
}

/** In US dollars; 0 if the price is unknown. */
export function costOf(
  tokens: Pick<Bill, "input" | "cacheRead" | "cacheWrite" | "output">,
  price: Price | undefined,
  lifetime: CacheLifetime,
): number {
  if (!price) return 0;
  const prompt = tokens.input + tokens.cacheRead + tokens.cacheWrite;
  const rates = price.longPrompt && prompt > price.longPrompt.above ? price.longPrompt : price;
  const { input, output, cacheRead = input, cacheWrite = input, cacheWriteHour = cacheWrite } = rates;
  const written = tokens.cacheWrite * (lifetime === "1h" ? cacheWriteHour : cacheWrite);
  return (tokens.input * input + tokens.cacheRead * cacheRead + written + tokens.output * output) / 1e6;
}
