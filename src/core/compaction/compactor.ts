import { t } from "@vscode/l10n";
import type { Scope } from "../agent/scope";
import { type Deferred, deferred } from "../base/async";
import { messageOf } from "../base/errors";
import type { CompactOptions } from "../chat/view";
import type { CompactionEntry } from "../journal/entries";
import type { Cause, Draft } from "./draft";
import { handoverText } from "./handover";
import { type Plan, planCompaction } from "./plan";
import { hookTrigger, type JobOutcome, SummaryJob } from "./summary-job";

/** A step larger than this share of the window cannot be kept beside a summary. */
const MAX_KEPT_STEP = 0.55;

export type Outcome = Exclude<JobOutcome, { kind: "drafted" }> | { kind: "applied"; entry: CompactionEntry };

interface Running {
  job: SummaryJob;
  finished?: JobOutcome;
  settled: Deferred<Outcome>;
}

type Range = Pick<Draft, "from" | "through">;

/** A compaction can take the place of another only if it covers all of that one. */
const cutsThrough = (next: Range, other: Range): boolean =>
  next.from <= other.through && other.from <= next.through && (next.from > other.from || next.through < other.through);

/** Runs one summary at a time, and swaps it in when no step is under way. */
export class Compactor {
  #running: Running | undefined;
  #inStep = false;

  /** `onOutcome` hears of every summary that ends, however it was begun. */
  constructor(
    private readonly scope: Scope,
    private readonly onOutcome: (outcome: Outcome, cause: Cause) => void,
  ) {}

  /** Settles when the summary under way has been applied or given up, and its hooks have run. */
  get pending(): Promise<Outcome> | undefined {
    return this.#running?.settled.promise;
  }

  plan(options?: CompactOptions, tail?: "keep nothing"): Plan | undefined {
    const { state, meter } = this.scope;
    const { scale } = state.window.calibration;
    const room = (meter.limits().window / scale - meter.fixed.system - meter.fixed.tools) * MAX_KEPT_STEP;
    return planCompaction(state.window, meter.budgets(), tail ? -1 : room, options);
  }

  begin(plan: Plan, cause: Cause): Promise<Outcome> {
    const { state, live } = this.scope;
    this.cancel("quietly");
    state.append({ type: "summarising", state: "begun" });
    const running: Running = { job: new SummaryJob(this.scope, plan, cause), settled: deferred() };
    this.#running = running;
    live.set({ summarising: true });
    running.job.done.then((finished) => {
      running.finished = finished;
      if (this.#running === running && !this.#inStep) this.#settle();
    });
    return running.settled.promise;
  }

  /** From sending a request until its calls have their results, a finished summary waits. */
  setInStep(inStep: boolean): void {
    this.#inStep = inStep;
    if (!inStep) this.#settle();
  }

  /** `quietly` is for a summary whose source has changed, or that another takes over from. */
  cancel(how: "quietly" | "with notice" = "with notice"): void {
    if (!this.#running) return;
    this.#running.job.cancel();
    this.#running.finished = { kind: "cancelled" };
    this.#settle(how);
  }

  /** The draft with its sizes, if it would make the context smaller and no other compaction has overtaken it. */
  sized(draft: Draft, redoes?: Plan["redoes"]): CompactionEntry | undefined {
    const { state, meter } = this.scope;
    if (state.window.compactions.some(({ entry }) => cutsThrough(draft, entry))) return undefined;
    const entry = { ...draft, tokensBefore: meter.tokens(), tokensAfter: 0, ...redoes };
    const after = state.windowWith(entry);
    return redoes || after.tokens < state.window.tokens ? { ...entry, tokensAfter: meter.tokens(after) } : undefined;
  }

  /** Runs the hooks that follow a compaction. */
  async announce(entry: CompactionEntry): Promise<void> {
    await this.scope.project.postCompact(hookTrigger(entry), handoverText(entry), new AbortController().signal);
  }

  #settle(how: "quietly" | "with notice" = "with notice"): void {
    const running = this.#running;
    if (!running?.finished) return;
    const { job, finished, settled } = running;
    const { live } = this.scope;
    this.#running = undefined;
    live.remove(job.key);
    let outcome: Outcome;
    try {
      outcome = this.#record(finished, job.plan);
      if (how === "with notice") this.onOutcome(outcome, job.cause);
    } catch (error) {
      // The journal cannot be written. The turn's own next entry will say so.
      outcome = { kind: "failed", reason: messageOf(error) };
    }
    live.set({ summarising: false });
    const hooks = outcome.kind === "applied" ? this.announce(outcome.entry) : Promise.resolve();
    hooks.catch((error) => this.scope.host.log?.(messageOf(error))).then(() => settled.resolve(outcome));
  }

  #record(finished: JobOutcome, plan: Plan): Outcome {
    const { state } = this.scope;
    const entry = finished.kind === "drafted" ? this.sized(finished.draft, plan.redoes) : undefined;
    if (entry) return { kind: "applied", entry: state.append(entry) };
    state.append({ type: "summarising", state: "ended" });
    return finished.kind === "drafted" ? { kind: "failed", reason: t("it would free nothing") } : finished;
  }
}
