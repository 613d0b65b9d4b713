import { type CacheLifetime, EFFORTS } from "../base/settings";
import { type Bill, IMAGE_TYPES } from "./messages";
import type { ModelInfo } from "./port";

/** For an organisation that may not use the default model, which requires data retention. */
export const ALTERNATIVE_MODEL = "claude-opus-5-5";

/** US dollars a million tokens. */
interface Price {
  input: number;
  output: number;
  cacheRead: number;
}

interface Row extends Price {
  contextTokens?: number;
  maxReplyTokens?: number;
  /** A prompt of more tokens than `above` multiplies every price. */
  longPrompt?: { above: number; times: number };
}

const TABLE: Record<string, Row> = {
  "claude-opus-5-6": { input: 4, output: 20, cacheRead: 0.2 },
  "claude-sonnet-5-6": { input: 2, output: 10, cacheRead: 0.1 },
  "claude-fable-5-2": { input: 8, output: 40, cacheRead: 0.2 },
  "claude-haiku-5-5": { input: 0.1, output: 0.5, cacheRead: 0.01, longPrompt: { above: 100_000, times: 5 } },
  "claude-opus-5-5": { input: 4, output: 20, cacheRead: 0.2 },
  "claude-sonnet-5-5": { input: 2, output: 10, cacheRead: 0.1 },
  "claude-fable-5-1": { input: 10, output: 50, cacheRead: 0.25 },
  "claude-haiku-4-5": { input: 1, output: 5, cacheRead: 0.1, contextTokens: 200_000, maxReplyTokens: 64_000 },
};

const CACHE_WRITE_FACTOR: Record<CacheLifetime, number> = { "5m": 1.25, "1h": 2 };

/** Gateways and clouds wrap the id, as in `anthropic/claude-opus-5.6` or `global.anthropic.claude-opus-5-6`. */
function claudeOf(id: string): { row?: Row; name: string; adaptive: boolean } | undefined {
  const [, line, major, minor] = /claude-([a-z]+)-(\d\d?)(?:[-.](\d\d?))?(?!\d)/.exec(id.toLowerCase()) ?? [];
  if (!line) return;
  return {
    row: TABLE[`claude-${line}-${major}-${minor}`],
    name: `Claude ${line.replace(/^./, (first) => first.toUpperCase())} ${major}${minor ? `.${minor}` : ""}`,
    adaptive: Number(major) > 4 || (major === "4" && Number(minor) >= 6),
  };
}

/** What is known of a model without asking its server. A guess errs low, as some servers truncate without a word. */
export function tableModel(id: string): ModelInfo {
  const claude = claudeOf(id);
  const { row, adaptive } = claude ?? {};
  const guess = claude
    ? { contextTokens: 200_000, maxReplyTokens: 32_000 }
    : { contextTokens: 32_768, maxReplyTokens: 8192 };
  return {
    id,
    name: claude?.name ?? id,
    contextTokens: row ? (row.contextTokens ?? 1_000_000) : guess.contextTokens,
    maxReplyTokens: row ? (row.maxReplyTokens ?? 128_000) : guess.maxReplyTokens,
    source: row ? "table" : "guess",
    thinking: adaptive ? "adaptive" : "none",
    efforts: row && adaptive ? [...EFFORTS] : [],
    ...(claude && { media: [...IMAGE_TYPES, "application/pdf"] }),
  };
}

export const tableModels = (): ModelInfo[] => Object.keys(TABLE).map(tableModel);

/** In US dollars; 0 for a model with no known price. */
export function costOf(bill: Omit<Bill, "cost">, lifetime: CacheLifetime): number {
  const row = claudeOf(bill.model)?.row;
  if (!row) return 0;
  const { longPrompt } = row;
  const times = longPrompt && bill.input + bill.cacheRead + bill.cacheWrite > longPrompt.above ? longPrompt.times : 1;
  const input = (bill.input + bill.cacheWrite * CACHE_WRITE_FACTOR[lifetime]) * row.input;
  return ((input + bill.cacheRead * row.cacheRead + bill.output * row.output) * times) / 1e6;
}
