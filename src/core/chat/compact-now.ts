// A compaction that the user asks for: what it would cover, and when it may start.
import { t } from "@vscode/l10n";
import type { Agent } from "../agent/agent";
import type { TurnEnd } from "../agent/report-failure";
import { PlainError } from "../base/errors";
import type { Cause } from "../compaction/draft";
import { type CompactOptions, isWorthSummarising, type Plan, planFor } from "../compaction/plan";
import type { ChatState } from "../context/chat-state";
import { is } from "../context/items";
import type { Meter } from "../context/meter";

/** The plan, or why there is nothing to do. */
export function manualPlan(meter: Meter, options: CompactOptions): Plan | string {
  const { window } = meter.state;
  const named = options.from ?? options.upTo;
  if (named !== undefined && !window.items.some((item) => is("user")(item) && item.entry.id === named))
    throw new PlainError(t("That message has already been compacted."));
  const last = window.compactions.reduce((latest, { entry }) => Math.max(latest, entry.asOf), 0);
  const nothingNew =
    last > 0 && window.items.every(({ entry }) => entry.id <= last || ["context", "compaction"].includes(entry.type));
  const fits = meter.tokens() <= meter.limits().limit;
  if (named === undefined && nothingNew && fits) return t("Nothing has happened since the last compaction.");
  const plan = planFor(meter, options);
  const worthIt = plan && (!fits || isWorthSummarising(plan, window, meter.budgets()));
  return worthIt ? plan : t("There is too little to compact.");
}

/** Beside a running turn it goes on in the background. Otherwise it is a run of its own, which messages queue behind. */
export function compactNow(agent: Agent, cause: Cause, makePlan: () => Plan | string): Promise<TurnEnd> {
  const { state, meter } = agent;

  async function compact(signal?: AbortSignal): Promise<TurnEnd> {
    if (meter.settings().compaction === "off")
      throw new PlainError(t("Compaction is turned off by the compaction setting."));
    await meter.describe();
    if (!signal) await Promise.race([callsAnswered(state), agent.running]);
    else if (state.window.items.length > 0) {
      agent.answerOpenCalls();
      await Promise.all([agent.head.check(), agent.briefing.tellNews()]);
    }
    if (signal?.aborted) return { kind: "stopped" };
    const plan = makePlan();
    if (typeof plan === "string") {
      state.notify("info", plan);
      return { kind: "done" };
    }
    const outcome = await agent.compaction.begin(plan, cause);
    if ("message" in outcome) return { kind: "failed", message: outcome.message };
    return { kind: outcome.kind === "applied" ? "done" : "stopped" };
  }

  const reported = (signal?: AbortSignal) => compact(signal).catch((error) => agent.report(error));
  return agent.running ? reported() : agent.run(reported);
}

function callsAnswered(state: ChatState): Promise<void> {
  return new Promise((resolve) => {
    const check = () => {
      if (state.window.open.size > 0) return;
      state.listeners.delete(check);
      resolve();
    };
    state.listeners.add(check);
    check();
  });
}
