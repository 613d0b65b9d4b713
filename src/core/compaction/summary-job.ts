import type { Scope } from "../agent/scope";
import { messageOf } from "../base/errors";
import { type Cause, type Draft, draftCompaction } from "./draft";
import type { Plan } from "./plan";
import { Summariser } from "./summariser";

/** Short messages such as "yes" say little about a language. */
const MIN_SAMPLE_LENGTH = 20;

export type JobOutcome =
  { kind: "drafted"; draft: Draft } | { kind: "blocked" | "failed"; reason: string } | { kind: "cancelled" };

export const hookTrigger = ({ trigger }: Cause) => (trigger === "manual" || trigger === "resume" ? "manual" : "auto");

/** One summary being written in the background. It changes nothing but the bill. */
export class SummaryJob {
  readonly key: string;
  /** Never rejects. */
  readonly done: Promise<JobOutcome>;
  readonly #abort = new AbortController();

  constructor(
    private readonly scope: Scope,
    readonly plan: Plan,
    readonly cause: Cause,
  ) {
    this.key = scope.live.newKey();
    const { signal } = this.#abort;
    const cancelled = new Promise<JobOutcome>((resolve) =>
      signal.addEventListener("abort", () => resolve({ kind: "cancelled" })),
    );
    const written = this.#run(signal).catch((error): JobOutcome => ({ kind: "failed", reason: messageOf(error) }));
    this.done = Promise.race([cancelled, written]);
  }

  cancel(): void {
    this.#abort.abort();
  }

  async #run(signal: AbortSignal): Promise<JobOutcome> {
    const { scope, plan, cause, key } = this;
    const { project, live, meter, state } = scope;
    const row = { kind: "summarising", key, trigger: cause.trigger, tokensBefore: meter.tokens(), text: "" } as const;
    live.show(row);
    const summariser = new Summariser(scope, plan, {
      signal,
      onText: (text) => live.append(key, "text", text),
      onRestart: () => !signal.aborted && live.show(row),
    });
    const [blocked, rules] = await Promise.all([
      project.preCompact(hookTrigger(cause), cause.focus, signal),
      project.rules(),
    ]);
    if (blocked !== undefined) return { kind: "blocked", reason: blocked };
    const prompts = state.standing("user").map(({ text }) => text);
    const summary = await summariser.write({
      tokens: meter.budgets().summary,
      languageSample: prompts.findLast((text) => text.length >= MIN_SAMPLE_LENGTH) ?? prompts.at(-1) ?? "",
      focus: cause.focus,
      projectInstructions: rules.compactInstructions,
      fromPrompt: plan.fromPrompt,
    });
    const { read, cost, separateModel } = summariser;
    return {
      kind: "drafted",
      draft: await draftCompaction(scope, plan, cause, { summary, read, cost, separateModel }, signal),
    };
  }
}
