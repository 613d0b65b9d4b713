// What a compaction, or going without one, is expected to cost and to leave. No model is called.

import { t } from "@vscode/l10n";
import { sum } from "../base/text";
import type { Drafter } from "../compaction/draft";
import type { Plan } from "../compaction/plan";
import { type Item, is, partTokens, tokensOf } from "../context/items";
import { kindOf } from "../context/kinds";
import type { Meter } from "../context/meter";
import { costOf, tableModel } from "../models/model-table";
import type { ChatStatus, CompactionPreview } from "./view";

const USUAL_SUMMARY = { share: 0.1, max: 2500 };
const RESUME_OFFER = { idleMs: 3_600_000, tokens: 100_000 };

function price(
  { settings, model: own }: Meter,
  tokens: { input?: number; cacheRead?: number; cacheWrite?: number; output?: number },
  model = settings().model,
) {
  const rates = model === own.id ? own.price : (settings().prices[model] ?? tableModel(model).price);
  return costOf({ input: 0, cacheRead: 0, cacheWrite: 0, output: 0, ...tokens }, rates, settings().cacheLifetime);
}

function summaryCost(meter: Meter, output: number): number {
  const { state, settings } = meter;
  const { summaryModel, model } = settings();
  const cached = state.tally.warmUntil > state.now && (summaryModel || model) === model;
  return price(meter, { [cached ? "cacheRead" : "input"]: meter.tokens(), output }, summaryModel || model);
}

export async function previewOf(meter: Meter, drafter: Drafter, plan: Plan): Promise<CompactionPreview> {
  const { state } = meter;
  const draft = await drafter.fallback(plan, "manual", "");
  const summary = Math.min(meter.budgets().summary, USUAL_SUMMARY.max, tokensOf(plan.covered) * USUAL_SUMMARY.share);
  const after = state.windowWith({
    ...draft,
    parts: draft.parts.filter(({ kind }) => kind !== "summary"),
    tokensBefore: 0,
    tokensAfter: 0,
  });
  const lines = (all: [label: string, tokens: number][]) =>
    all.filter(([, tokens]) => tokens > 0).map(([label, tokens]) => ({ label, tokens: meter.scaled(tokens) }));
  const ofType = (type: Item["entry"]["type"]) => tokensOf(plan.covered.filter(is(type)));
  const kept = draft.parts.filter(({ kind }) => kind !== "summary" && kind !== "intro");
  const earlierSummaries = plan.absorbed.flatMap(({ entry }) => entry.parts.filter(({ kind }) => kind === "summary"));
  return {
    tokensBefore: meter.tokens(),
    tokensAfter: meter.tokens(after) + meter.scaled(summary),
    cost: summaryCost(meter, meter.scaled(summary)),
    stays: lines([
      [t("System prompt and tools"), meter.fixedTokens],
      ...kept.map((part): [string, number] => [kindOf(part.kind).label, partTokens(part)]),
      [t("A new summary"), summary],
      [t("Messages left as they are"), tokensOf(after.items.filter(({ entry }) => entry.id <= state.journal.lastId))],
    ]),
    goes: lines([
      [t("Tool output"), ofType("result")],
      [t("Replies and thinking"), ofType("assistant")],
      [t("The previous summary"), sum(earlierSummaries, partTokens)],
    ]),
  };
}

/** For a large chat that was left for so long that its cache is gone. */
export function resumeOfferOf(meter: Meter): ChatStatus["resumeOffer"] {
  const { state, settings } = meter;
  const [last] = state.journal.latest("user", "assistant", "result");
  const tokens = meter.tokens();
  if (
    !last ||
    state.now - last.at <= RESUME_OFFER.idleMs ||
    tokens <= RESUME_OFFER.tokens ||
    settings().compaction === "off"
  )
    return undefined;
  const { carried, tail } = meter.budgets();
  const after = meter.scaled(meter.fixedTokens + carried / 2 + tail);
  return {
    tokens,
    fullCost: price(meter, { cacheWrite: tokens }),
    summaryCost: summaryCost(meter, USUAL_SUMMARY.max) + price(meter, { cacheWrite: after }),
  };
}
