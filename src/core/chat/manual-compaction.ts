import { t } from "@vscode/l10n";
import type { Agent } from "../agent/agent";
import { reportFailure } from "../agent/report-failure";
import type { Scope } from "../agent/scope";
import { PlainError } from "../base/errors";
import type { Cause } from "../compaction/draft";
import { isWorthSummarising, type Plan } from "../compaction/plan";
import { failureText } from "../compaction/reducer";
import { is } from "../context/items";
import type { CompactOptions, TurnEnd } from "./view";

/** What a compaction that the user asks for would cover, or why there is nothing to do. */
export function manualPlan({ scope, reducer }: Agent, options: CompactOptions): Plan | string {
  const { window } = scope.state;
  const named = options.from ?? options.upTo;
  if (named !== undefined && !window.items.some((item) => is("user")(item) && item.entry.id === named))
    throw new PlainError(t("That message has already been compacted."));
  const last = window.compactions.reduce((latest, { entry }) => Math.max(latest, entry.id), 0);
  const nothingNew = last > 0 && window.items.every(({ entry }) => entry.id <= last || entry.type === "context");
  const fits = scope.meter.tokens() <= scope.meter.limits().limit;
  if (named === undefined && nothingNew && fits) return t("Nothing has happened since the last compaction.");
  const plan = reducer.compactor.plan(options);
  const worthIt = plan && (!fits || isWorthSummarising(plan, window, scope.meter.budgets()));
  return worthIt ? plan : t("There is too little to compact.");
}

/** Beside a running turn it goes on in the background. Otherwise it is a run of its own, which messages queue behind. */
export function compactManually(agent: Agent, cause: Cause, makePlan: () => Plan | string): Promise<TurnEnd> {
  const { scope, reducer, briefing } = agent;
  const { state, meter, settings } = scope;

  async function compact(signal?: AbortSignal): Promise<TurnEnd> {
    if (settings().compaction === "off") throw new PlainError(t("Compaction is turned off by the compaction setting."));
    await meter.describe(settings().model);
    if (!signal) await betweenSteps(scope, agent.running);
    else if (state.window.items.length > 0) await briefing.tellNews();
    if (signal?.aborted) return { kind: "stopped" };
    const plan = makePlan();
    if (typeof plan === "string") {
      state.notify("info", plan);
      return { kind: "done" };
    }
    const outcome = await reducer.compactor.begin(plan, cause);
    if (outcome.kind === "cancelled") return { kind: "stopped" };
    if (outcome.kind !== "applied") return { kind: "failed", message: failureText(outcome) };
    reducer.forgetFailures();
    return { kind: "done" };
  }

  const reported = (signal?: AbortSignal) => compact(signal).catch((error) => reportFailure(scope, error));
  return agent.running ? reported() : agent.run(reported);
}

/** Resolves when no call is waiting for its result. */
function betweenSteps({ state }: Scope, turn: Promise<unknown> | undefined): Promise<unknown> {
  const answered = new Promise<void>((resolve) => {
    const check = () => {
      if (state.window.open.size > 0) return;
      state.listeners.delete(check);
      resolve();
    };
    state.listeners.add(check);
    check();
  });
  return Promise.race([answered, turn]);
}
