import { t } from "@vscode/l10n";
import type { Scope } from "../agent/scope";
import { exactTokens } from "../base/text";
import { whatFills } from "../context/largest";
import { ceilingOf } from "../context/meter";
import { TurnError } from "../context/turn-error";
import { planClearing } from "./clearing";
import { Compactor, type Outcome } from "./compactor";
import { type Cause, draftCompaction } from "./draft";
import { isWorthSummarising } from "./plan";
import { ThrashWatch } from "./thrashing";

/** A further try takes in what was added while the first summary was written. */
const TRIES_TO_FIT = 3;
/** A clearing rewrites the cache, so it has to free this share of the messages. */
const MIN_CLEARED_SHARE = 0.5;

/** Decides, before each request, whether and how the context is reduced. */
export class Reducer {
  readonly compactor: Compactor;
  /** The user chose to pay for the whole context, so a cold cache is no reason to clear it. */
  resumeInFull = false;
  readonly #thrash: ThrashWatch;
  /** Why the latest automatic summary came to nothing. */
  #failure: string | undefined;

  constructor(private readonly scope: Scope) {
    this.compactor = new Compactor(scope, (outcome, cause) => this.#report(outcome, cause));
    this.#thrash = new ThrashWatch(scope);
  }

  /** Returns once the next request fits. `overflow` is the server's error, if it has just refused one. */
  async makeRoom(signal: AbortSignal, overflow?: Error): Promise<void> {
    const { meter, state, clock } = this.scope;
    const { start } = meter.limits();
    if (start === undefined) {
      if (this.#excess() > 0) await this.#waitFor(this.compactor.pending, signal);
      if (this.#excess() > 0) throw this.#tooLong(t("automatic compaction is off"));
      return;
    }
    const cold = state.tally.warmUntil > 0 && state.tally.warmUntil < clock.now() && !this.resumeInFull;
    this.resumeInFull = false;
    if (cold) this.#clear("cold", meter.budgets().freeClearing, Infinity);
    const trigger = overflow ? "overflow" : "auto";
    if (
      meter.tokens() >= start &&
      !this.compactor.pending &&
      !this.#clear(trigger, state.window.tokens * MIN_CLEARED_SHARE, start)
    )
      this.#summarise(trigger);
    if (this.#excess() > 0) await this.#forceRoom(trigger, signal, overflow);
  }

  /** After the user has changed what the context holds, or its limits. */
  forgetFailures(): void {
    this.scope.meter.holdUntil = 0;
    this.#failure = undefined;
    this.#thrash.reset();
  }

  #excess(): number {
    const { meter } = this.scope;
    return meter.tokens() - ceilingOf(meter.limits());
  }

  #clear(trigger: "auto" | "overflow" | "cold", least: number, below: number): boolean {
    const clearing = planClearing(this.scope, trigger);
    if (!clearing || clearing.frees < least || clearing.entry.tokensAfter >= below) return false;
    this.scope.state.append(clearing.entry);
    this.#liftHold();
    return true;
  }

  /** Call after a reduction. The pause for thrashing outlasts one that leaves no room, so that it is announced once. */
  #liftHold(): void {
    const { meter } = this.scope;
    const paused = meter.holdUntil === Infinity;
    meter.holdUntil = 0;
    if (paused && !this.#hasRoom()) meter.holdUntil = Infinity;
  }

  #hasRoom(): boolean {
    const { meter } = this.scope;
    return meter.tokens() < (meter.limits().start ?? Infinity);
  }

  #summarise(trigger: "auto" | "overflow"): void {
    const { state, meter } = this.scope;
    const plan = this.compactor.plan();
    if (!plan || !isWorthSummarising(plan, state.window, meter.budgets())) return;
    this.#failure = undefined;
    if (!this.#thrash.isThrashing()) return void this.compactor.begin(plan, { trigger });
    this.#thrash.reset();
    // From here on, only a request that does not fit is reduced.
    meter.holdUntil = Infinity;
    throw new TurnError(
      "paused",
      t(
        "Automatic compaction is paused: the context keeps filling up, and the task is not moving. {0} Read less at a time, shorten what is always sent, choose a larger window or model, or start a new chat.",
        whatFills(this.scope),
      ),
      ["continue", "context", "select-model", "new-chat"],
    );
  }

  async #forceRoom(trigger: "auto" | "overflow", signal: AbortSignal, overflow?: Error): Promise<void> {
    const { meter } = this.scope;
    // A smaller clearing than usual costs less than standing still.
    if (this.#clear(trigger, meter.budgets().freeClearing, ceilingOf(meter.limits()))) return;
    // A summary that the user began meanwhile is waited for, however many came before it.
    for (let tries = 0; (tries < TRIES_TO_FIT || this.compactor.pending) && this.#excess() > 0; tries++) {
      if (!this.compactor.pending) this.#summarise(trigger);
      const outcome = await this.#waitFor(this.compactor.pending, signal);
      if (outcome?.kind === "blocked") return this.#pastBlock(outcome.reason, overflow);
      // With no failure, a cancelled summary gave way to another, or to a change in its source.
      if (!outcome || this.#failure) break;
    }
    if (this.#excess() > 0) await this.#fold(trigger, signal, overflow);
  }

  async #fold(trigger: "auto" | "overflow", signal: AbortSignal, overflow?: Error): Promise<void> {
    const { state, project } = this.scope;
    const plan = this.compactor.plan({}, "keep nothing");
    const failure = this.#failure ?? t("there was too little to summarise");
    // A hook has already let a failed summary go ahead.
    const blocked = plan && !this.#failure ? await project.preCompact("auto", undefined, signal) : undefined;
    if (blocked !== undefined) return this.#pastBlock(blocked, overflow);
    for (const candidate of [this.compactor.plan(), plan]) {
      const entry =
        candidate &&
        this.compactor.sized(await draftCompaction(this.scope, candidate, { trigger }, { failure }, signal));
      signal.throwIfAborted();
      if (!entry || entry.tokensAfter > ceilingOf(this.scope.meter.limits())) continue;
      this.compactor.cancel("quietly");
      state.append(entry);
      this.#liftHold();
      return this.compactor.announce(entry);
    }
    if (this.#excess() > 0) throw this.#tooLong(t("automatic compaction failed: {0}", failure));
  }

  /** A hook's block skips a compaction that only the user's window asked for. */
  #pastBlock(reason: string, overflow?: Error): void {
    const { meter } = this.scope;
    if (overflow) throw overflow;
    if (meter.tokens() > meter.limits().limit) throw this.#tooLong(t("a hook blocked compaction: {0}", reason));
  }

  async #waitFor(pending: Promise<Outcome> | undefined, signal: AbortSignal): Promise<Outcome | undefined> {
    if (!pending) return undefined;
    this.scope.live.set({ waiting: true });
    const outcome = await pending;
    this.scope.live.set({ waiting: false });
    signal.throwIfAborted();
    return outcome;
  }

  #tooLong(cause: string): TurnError {
    const { meter } = this.scope;
    const sizes = [meter.tokens(), ceilingOf(meter.limits())].map(exactTokens);
    const message = t(
      "The prompt is too long, and {0}. It has {1} tokens where {2} fit. {3}",
      cause,
      ...sizes,
      whatFills(this.scope),
    );
    return new TurnError("failed", message, ["compact", "context", "select-model", "new-chat"]);
  }

  #report(outcome: Outcome, { trigger }: Cause): void {
    const { state, meter } = this.scope;
    const automatic = trigger === "auto" || trigger === "overflow";
    if (outcome.kind === "applied") {
      this.#failure = undefined;
      this.#liftHold();
      this.#thrash.noteSummary(this.#hasRoom());
      return;
    }
    if (automatic) meter.holdUntil = Math.max(meter.holdUntil, state.window.tokens + meter.budgets().holdOff);
    if (outcome.kind === "cancelled") {
      this.#failure = t("the summary was cancelled");
      state.notify("info", t("Compaction was cancelled. The chat is as it was."));
    } else if (outcome.kind === "failed") {
      this.#failure = outcome.reason.replace(/[.。]$/, "");
      state.notify(automatic ? "warning" : "error", failureText(outcome), ["compact"]);
    } else if (!automatic) state.notify("error", failureText(outcome));
  }
}

export const failureText = ({ kind, reason }: Extract<Outcome, { reason: string }>): string =>
  kind === "blocked"
    ? t("A hook blocked the compaction: {0}", reason)
    : t("Compaction failed: {0}. The chat is as it was.", reason.replace(/[.。]$/, ""));
