import { t } from "@vscode/l10n";
import { messageOf } from "./errors";
import { DEFAULT_SETTINGS, EFFORTS, PERMISSION_MODES, type Settings } from "./settings";
import { parseWindowSize } from "./window-size";

/** Says what is wrong with a value, if anything is. */
type Check = (value: unknown) => string | undefined;

const text: Check = (value) => (typeof value === "string" ? undefined : t("It must be text in quotes."));

const name: Check = (value) => text(value) ?? (String(value).trim() ? undefined : t("It cannot be empty."));

const texts: Check = (value) =>
  Array.isArray(value) && !value.some(text) ? undefined : t("It must be a list of texts in quotes.");

const oneOf =
  (...choices: readonly string[]): Check =>
  (value) =>
    choices.includes(value as string) ? undefined : t("It must be one of: {0}.", choices.join(", "));

const wholeNumber =
  (least: number): Check =>
  (value) =>
    Number.isSafeInteger(value) && Number(value) >= least
      ? undefined
      : t("It must be a whole number, at least {0}.", least);

const windowSize: Check = (value) => {
  try {
    parseWindowSize(String(value));
    return text(value);
  } catch (error) {
    return messageOf(error);
  }
};

const CHECKS: Record<keyof Settings, Check> = {
  model: name,
  effort: oneOf("default", ...EFFORTS),
  fallbackModels: texts,
  summaryModel: text,
  summariser: oneOf("prompt", "server"),
  compaction: oneOf("automatic", "manual", "off"),
  autocompact: windowSize,
  autocompactByModel: (value) =>
    isRecord(value) ? Object.values(value).map(windowSize).find(Boolean) : t("It must map model ids to sizes."),
  autocompactPercent: (value) =>
    typeof value === "number" && value >= 0 && value <= 100 ? undefined : t("It must be a number from 0 to 100."),
  contextLimit: wholeNumber(0),
  maxReplyTokens: wholeNumber(1),
  cacheLifetime: oneOf("5m", "1h"),
  subagentCacheLifetime: oneOf("5m", "1h"),
  maxSteps: wholeNumber(1),
  maxSpend: (value) => (typeof value === "number" && value > 0 ? undefined : t("It must be a number above 0.")),
  permissionMode: oneOf(...PERMISSION_MODES),
  allow: texts,
  ignore: texts,
  notesPath: name,
};

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** A missing value takes its default. So does a bad one, which also gives a sentence in `problems`. */
export function checkSettings(values: Record<string, unknown>): { settings: Settings; problems: string[] } {
  const settings: Record<string, unknown> = { ...DEFAULT_SETTINGS };
  const problems: string[] = [];
  for (const [key, check] of Object.entries(CHECKS)) {
    const given = values[key];
    if (given === undefined || given === null) continue;
    const value = key.startsWith("autocompact") && key !== "autocompactPercent" ? sizesAsText(given) : given;
    const problem = check(value);
    if (problem) problems.push(t("{0} cannot be {1}. {2}", key, JSON.stringify(given).slice(0, 100), problem));
    else settings[key] = value;
  }
  return { settings: settings as unknown as Settings, problems };
}

/** People write a size with or without quotes. */
function sizesAsText(value: unknown): unknown {
  if (typeof value === "number") return String(value);
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([model, size]) => [model, sizesAsText(size)]));
}
