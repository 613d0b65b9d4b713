// What a compaction, or going without one, is expected to cost and to leave. No model is called.
import { t } from "@vscode/l10n";
import type { Scope } from "../agent/scope";
import { sum } from "../base/text";
import { draftCompaction } from "../compaction/draft";
import type { Plan } from "../compaction/plan";
import { type Item, is, partTokens, tokensOf } from "../context/items";
import { partLabel } from "../context/largest";
import { costOf } from "../models/model-table";
import type { ChatStatus, CompactionPreview } from "./view";

const USUAL_SUMMARY = { share: 0.1, most: 2500 };
const RESUME_OFFER = { idleMs: 3_600_000, tokens: 100_000 };

function price(
  { settings }: Scope,
  tokens: { input?: number; cacheRead?: number; cacheWrite?: number; output?: number },
  model = settings().model,
) {
  return costOf({ model, input: 0, cacheRead: 0, cacheWrite: 0, output: 0, ...tokens }, settings().cacheLifetime);
}

function summaryCost(scope: Scope, output: number): number {
  const { meter, state, clock, settings } = scope;
  const { summaryModel, model } = settings();
  const cached = state.tally.warmUntil > clock.now() && (summaryModel || model) === model;
  return price(scope, { [cached ? "cacheRead" : "input"]: meter.tokens(), output }, summaryModel || model);
}

export async function previewOf(scope: Scope, plan: Plan): Promise<CompactionPreview> {
  const { meter, state } = scope;
  const draft = await draftCompaction(
    scope,
    plan,
    { trigger: "manual" },
    { failure: "", preview: true },
    new AbortController().signal,
  );
  const summary = Math.min(meter.budgets().summary, USUAL_SUMMARY.most, tokensOf(plan.covered) * USUAL_SUMMARY.share);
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
    cost: summaryCost(scope, meter.scaled(summary)),
    stays: lines([
      [t("System prompt and tools"), meter.fixed.system + meter.fixed.tools],
      ...kept.map((part): [string, number] => [partLabel(part.kind), partTokens(part)]),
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
export function resumeOfferOf(scope: Scope): ChatStatus["resumeOffer"] {
  const { state, meter, clock, settings } = scope;
  const [last] = state.journal.latest("user", "assistant", "result");
  const tokens = meter.tokens();
  if (
    !last ||
    clock.now() - last.at <= RESUME_OFFER.idleMs ||
    tokens <= RESUME_OFFER.tokens ||
    settings().compaction === "off"
  )
    return undefined;
  const { carried, tail } = meter.budgets();
  const after = meter.scaled(meter.fixed.system + meter.fixed.tools + carried / 2 + tail);
  return {
    tokens,
    fullCost: price(scope, { cacheWrite: tokens }),
    summaryCost: summaryCost(scope, USUAL_SUMMARY.most) + price(scope, { cacheWrite: after }),
  };
}
