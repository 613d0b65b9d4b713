import { t } from "@vscode/l10n";
import * as z from "zod/mini";
import { messageOf } from "./errors";
import { parseWindowSize } from "./window-size";

export const PERMISSION_MODES = ["plan", "ask", "edits", "auto"] as const;
export type PermissionMode = (typeof PERMISSION_MODES)[number];

export const EFFORTS = ["low", "medium", "high", "xhigh", "max"] as const;
export type Effort = (typeof EFFORTS)[number];

const CACHE_LIFETIMES = ["5m", "1h"] as const;
export type CacheLifetime = (typeof CACHE_LIFETIMES)[number];

// Messages are functions, because the language is set after this module has loaded.
const text = z.string({ error: () => t("It must be text in quotes.") });
const name = text.check(z.regex(/\S/, { error: () => t("It cannot be empty.") }));
const notAList = { error: () => t("It must be a list of texts in quotes.") };
const texts = z.array(z.string(notAList), notAList);

const oneOf = <const Choice extends string>(choices: readonly Choice[]) =>
  z.enum(choices, { error: () => t("It must be one of: {0}.", choices.join(", ")) });

function wholeNumber(min: number) {
  const wrong = { error: () => t("It must be a whole number, at least {0}.", min) };
  return z.int(wrong).check(z.minimum(min, wrong));
}

const notAPercent = { error: () => t("It must be a number from 0 to 100.") };
const notPositive = { error: () => t("It must be a number above 0.") };

/** People write a size with or without quotes. */
const windowSize = z.pipe(
  z.transform((value: unknown) => (typeof value === "number" ? String(value) : value)),
  text.check(({ value, issues }) => {
    try {
      parseWindowSize(value);
    } catch (error) {
      issues.push({ code: "custom", input: value, message: messageOf(error) });
    }
  }),
);

const notAPrice = { error: () => t("It must map model ids to an input and an output price, as numbers.") };
const dollars = z.number(notAPrice).check(z.nonnegative(notAPrice));
const price = z.object(
  { input: dollars, output: dollars, cacheRead: z.optional(dollars), cacheWrite: z.optional(dollars) },
  notAPrice,
);

/** The editor's `carryover.*` settings and the command line's settings.json share these names. */
const SETTINGS = z.object({
  model: z._default(name, "claude-opus-5-6"),
  effort: z._default(oneOf(["default", ...EFFORTS]), "default"),
  /** Tried in order when the model is overloaded or unavailable. */
  fallbackModels: z._default(texts, []),
  /** Empty: the chat's own model, which reads the history from cache. */
  summaryModel: z._default(text, ""),
  summariser: z._default(oneOf(["prompt", "server"]), "prompt"),
  /** `manual` turns off automatic compaction alone. */
  compaction: z._default(oneOf(["automatic", "manual", "off"]), "automatic"),
  autocompact: z._default(windowSize, "auto"),
  autocompactByModel: z._default(z.record(text, windowSize, { error: () => t("It must map model ids to sizes.") }), {}),
  /** 0: unset. */
  autocompactPercent: z._default(z.number(notAPercent).check(z.gte(0, notAPercent), z.lte(100, notAPercent)), 0),
  /** 0: ask the server. */
  contextLimit: z._default(wholeNumber(0), 0),
  maxReplyTokens: z._default(wholeNumber(1), 32_000),
  cacheLifetime: z._default(oneOf(CACHE_LIFETIMES), "5m"),
  subagentCacheLifetime: z._default(oneOf(CACHE_LIFETIMES), "5m"),
  maxSteps: z._default(wholeNumber(1), 10_000),
  /** US dollars in one turn, subagents included. */
  maxSpend: z._default(z.number(notPositive).check(z.positive(notPositive)), 25),
  /** In place of `maxSpend`, for models with no known price, and for those that may use quota. */
  maxTurnTokens: z._default(wholeNumber(1), 5_000_000),
  maxRequests: z._default(wholeNumber(1), 50),
  /** By model id, in US dollars a million tokens. */
  prices: z._default(z.record(text, price, notAPrice), {}),
  permissionMode: z._default(oneOf(PERMISSION_MODES), "ask"),
  /** Commands that run without asking. */
  allow: z._default(texts, []),
  /** Whether commands that run without asking are confined. */
  sandbox: z._default(z.boolean({ error: () => t("It must be true or false.") }), true),
  /** Empty: that of the user's terminal. */
  shell: z._default(text, ""),
  /** gitignore patterns that no file tool may touch, besides the built-in ones. */
  ignore: z._default(texts, []),
  notesPath: z._default(name, "NOTES.md"),
});

export type Settings = z.output<typeof SETTINGS>;

export const DEFAULT_SETTINGS: Settings = SETTINGS.parse({});

/** A missing value takes its default. So does a bad one, which also gives a sentence in `problems`. */
export function checkSettings(values: Record<string, unknown>): { settings: Settings; problems: string[] } {
  const valid: Record<string, unknown> = {};
  const problems: string[] = [];
  for (const [key, schema] of Object.entries(SETTINGS.shape)) {
    const given = values[key] ?? undefined;
    const [issue] = schema.safeParse(given).error?.issues ?? [];
    if (issue) problems.push(t("{0} cannot be {1}. {2}", key, JSON.stringify(given).slice(0, 100), issue.message));
    else valid[key] = given;
  }
  return { settings: SETTINGS.parse(valid), problems };
}
