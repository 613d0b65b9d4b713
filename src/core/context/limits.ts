import type { Settings } from "../base/settings";
import { parseWindowSize } from "../base/window-size";
import type { ModelInfo } from "../models/port";
import type { Limits } from "./usage";

/** Recall worsens, and each step costs more, as a context grows. */
const AUTO_WINDOW = 100_000;
/** The reply may take no more of a small context than this. */
const MAX_RESERVE_SHARE = 0.2;
const LEAD = { share: 0.2, max: 40_000 };
/** What a summary takes to write, with a margin, in output tokens. The agent writes as much meanwhile. */
const SUMMARY_OUTPUT = 5000;
/** The start moves in steps, so that its mark does not wander, and never below half the window. */
const GROWTH_LEAD = { step: 0.05, max: 0.5 };

export interface WindowChoice {
  size: number | "auto";
  source: Limits["windowSource"];
}

/** Throws if the size that wins is malformed. */
export function chooseWindow(
  settings: Settings,
  model: string,
  overrides: { environment?: string; flag?: string } = {},
): WindowChoice {
  const sources = [
    ["environment", overrides.environment],
    ["flag", overrides.flag],
    ["model-setting", settings.autocompactByModel[model]],
    ["setting", settings.autocompact],
  ] as const;
  const [source, text] = sources.find(([, text]) => String(text ?? "").trim()) ?? ["setting", "auto"];
  const size = parseWindowSize(String(text));
  return { size, source: size === "auto" && source === "setting" ? "default" : source };
}

/** `learned` is the context size that a refusal revealed. */
export function inputLimit(model: ModelInfo, settings: Settings, learned = Infinity) {
  const stated = settings.contextLimit > 0 ? settings.contextLimit : model.contextTokens;
  const context = Math.min(stated, learned);
  const reserve = Math.max(
    1,
    Math.floor(Math.min(settings.maxReplyTokens, model.maxReplyTokens, context * MAX_RESERVE_SHARE)),
  );
  const limitSource = learned < stated ? "error" : settings.contextLimit > 0 ? "setting" : model.source;
  return { limit: context - reserve, reserve, limitSource } satisfies Partial<Limits>;
}

/** `growth` is in context tokens for each token that the model writes. */
export function limitsOf(
  input: ReturnType<typeof inputLimit>,
  choice: WindowChoice,
  settings: Settings,
  growth: number,
): Limits {
  const wanted = choice.size === "auto" ? AUTO_WINDOW : choice.size;
  const window = Math.min(wanted, input.limit);
  const hard = choice.size !== "auto";
  const step = window * GROWTH_LEAD.step;
  const growthLead = Math.min(window * GROWTH_LEAD.max, Math.ceil((growth * SUMMARY_OUTPUT) / step) * step);
  const lead = Math.max(Math.min(window * LEAD.share, LEAD.max), window === choice.size ? growthLead : 0);
  const percent = settings.autocompactPercent > 0 ? settings.autocompactPercent : 100;
  const start = Math.round(Math.min(window - lead, (window * percent) / 100));
  return {
    ...input,
    window,
    hard,
    windowSource: window < wanted ? "limit" : choice.source,
    ...(settings.compaction === "automatic" && { start }),
  };
}
