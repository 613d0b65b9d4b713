import { t } from "@vscode/l10n";
import { messageOf } from "../base/errors";
import { exactTokens } from "../base/text";
import type { ChatState } from "../context/chat-state";
import { whatFills } from "../context/largest";
import { ceilingOf, type Meter } from "../context/meter";
import { TurnError } from "../context/turn-error";
import type { Window } from "../context/window";
import type { ClearingEntry, CompactionEntry, Entry, Trigger } from "../journal/entries";
import type { ModelError } from "../models/port";
import { type Clearing, planClearing } from "./clearing";
import { type Cause, type Draft, type Drafter, HookBlock, sized } from "./draft";
import { learnFromOverflow, type Refused } from "./overflow";
import { isWorthSummarising, type Plan, planFor } from "./plan";
import { decide, nextStreak, type Situation, type Streak } from "./policy";

/** `cancelled` is by the user. A summary is `dropped` when its source changes, or another takes its place. */
export type Outcome =
  | { kind: "applied"; entry: CompactionEntry }
  | { kind: "blocked" | "failed"; reason: string; message: string }
  | { kind: "cancelled" | "dropped" };

interface Job {
  plan: Plan;
  cause: Cause;
  abort: AbortController;
  /** Resolves once the hooks have run too. */
  settled: PromiseWithResolvers<Outcome>;
}

type State = { name: "idle" } | { name: "writing"; job: Job } | { name: "ready"; job: Job; draft: Draft };

export interface Observer {
  /** A summary has begun, or starts over. Undefined when it has ended. */
  summary(begun: { trigger: Trigger; tokensBefore: number } | undefined): void;
  text(more: string): void;
  statusChanged(): void;
  log(line: string): void;
}

/** After one of these, a summary under way would describe a chat that no longer is. */
const CHANGES_THE_SOURCE: Entry["type"][] = ["rewind", "undo", "revision", "memory", "compaction"];

/** Owns an agent's compactions. One summary is written at a time, in the background, and applied between steps. */
export class CompactionController {
  /** The user chose to pay for the whole context, so a cold cache is no reason to clear it. */
  resumeInFull = false;
  #state: State = { name: "idle" };
  #stepUnderWay = false;
  #waiting = false;
  #streak: Streak | undefined;
  /** Why the server refused the last request, until room has been made for the next. */
  #refusal: ModelError | undefined;
  readonly #chat: ChatState;

  constructor(
    private readonly meter: Meter,
    private readonly drafter: Drafter,
    private readonly observer: Observer,
  ) {
    this.#chat = meter.state;
    this.#chat.listeners.add(({ type }) => {
      if (CHANGES_THE_SOURCE.includes(type)) this.#end({ kind: "dropped" });
      if (type === "rewind") this.forgetFailures();
      if (type === "result") this.#applyIfReady();
    });
  }

  /** `waiting`: the next request does not fit until the summary is done. */
  get status(): { state: State["name"]; waiting: boolean } {
    return { state: this.#state.name, waiting: this.#waiting };
  }

  /**
   * Returns once the next request fits. From then on a finished summary is held back, until this is called again or
   * the function that it gives is, at the end of the turn.
   */
  async beforeRequest(signal: AbortSignal): Promise<() => void> {
    const endStep = () => {
      this.#stepUnderWay = false;
      this.#applyIfReady();
    };
    endStep();
    const refusal = this.#refusal;
    this.#refusal = undefined;
    await this.#makeRoom(signal, refusal);
    this.#stepUnderWay = true;
    return endStep;
  }

  /**
   * Learns from a request that the server refused, so that the next one is smaller. A refusal in unknown words may be
   * about something else: smaller windows are put to `resend`, and one is kept only if that gives a reply.
   */
  async onOverflow<Reply>(
    refusal: ModelError,
    refused: Refused,
    resend: (window: Window) => Promise<Reply | undefined>,
    signal: AbortSignal,
  ): Promise<Reply | undefined> {
    if (refusal.kind !== "invalid") {
      this.#refusal = refusal;
      return void learnFromOverflow(this.meter, refusal, refused);
    }
    if (this.meter.limits().start === undefined) throw refusal;
    const smaller = [
      async () => planClearing(this.meter, "overflow", { tail: 0, workingFiles: 0 })?.entry,
      async () => {
        const plan = planFor(this.meter);
        if (!plan || (await this.drafter.blockedByHook(signal))) return undefined;
        return sized(this.meter, await this.drafter.fallback(plan, "overflow", refusal.message, signal));
      },
    ];
    for (const make of smaller) {
      const entry = await make();
      const { changedAt } = this.#chat.window;
      const reply = entry && (await resend(this.#chat.windowWith(entry)));
      if (!reply) continue;
      this.meter.learnLimit({ model: refused.model.id, tokens: entry.tokensBefore, guessed: true });
      if (this.#chat.window.changedAt === changedAt) await this.#apply(entry);
      return reply;
    }
    throw refusal;
  }

  /** Starts a summary, in place of any that is under way. */
  begin(plan: Plan, cause: Cause): Promise<Outcome> {
    this.#end({ kind: "dropped" });
    this.#chat.append({ type: "summarising", state: "begun" });
    const job: Job = { plan, cause, abort: new AbortController(), settled: Promise.withResolvers() };
    this.#state = { name: "writing", job };
    const { signal } = job.abort;
    const begun = { trigger: cause.trigger, tokensBefore: this.meter.tokens() };
    const onRestart = () => !signal.aborted && this.observer.summary(begun);
    const onText = (text: string) => !signal.aborted && this.observer.text(text);
    onRestart();
    this.observer.statusChanged();
    this.drafter.summarise(plan, cause, { signal, onText, onRestart }).then(
      (draft) => {
        if (signal.aborted) return;
        this.#state = { name: "ready", job, draft };
        this.observer.statusChanged();
        this.#applyIfReady();
      },
      (error) => !signal.aborted && this.#end(failure(error)),
    );
    return job.settled.promise;
  }

  cancel(): void {
    this.#end({ kind: "cancelled" });
  }

  close(): void {
    this.#end({ kind: "dropped" });
  }

  /** After the user has changed what the context holds, or its limits. */
  forgetFailures(): void {
    this.meter.automatic = "on";
    this.#streak = undefined;
  }

  async #makeRoom(signal: AbortSignal, refusal?: ModelError): Promise<void> {
    const trigger = refusal ? "overflow" : "auto";
    const tried: { summaries: number; failure?: string } = { summaries: 0 };
    let cold = this.#chat.cacheIsCold && !this.resumeInFull;
    this.resumeInFull = false;
    for (; ; cold = false) {
      signal.throwIfAborted();
      const clearing = once(() => planClearing(this.meter, cold ? "cold" : trigger));
      const plan = once(() => planFor(this.meter));
      const streak = once(() => nextStreak(this.#streak, this.#chat.window.items, this.#chat.journal.lastId));
      switch (decide(this.#situation(cold, tried, { clearing, plan, streak }))) {
        case "none":
          return;
        case "clear":
          await this.#apply((clearing() as Clearing).entry);
          break;
        case "summarise":
          tried.summaries++;
          this.#streak = streak();
          void this.begin(plan() as Plan, { trigger });
          break;
        case "wait": {
          const outcome = await this.#wait(signal);
          if (outcome.kind === "blocked") return this.#pastBlock(outcome.reason, refusal);
          if (outcome.kind === "failed") tried.failure = outcome.reason;
          break;
        }
        case "fall back":
          return this.#fallBack(trigger, tried.failure, signal, refusal);
        case "pause":
          throw this.#pause();
        case "refuse":
          throw this.#tooLong(t("automatic compaction is off"));
      }
    }
  }

  #situation(
    cold: boolean,
    tried: { summaries: number; failure?: string },
    lazy: { clearing(): Clearing | undefined; plan(): Plan | undefined; streak(): Streak },
  ): Situation {
    const { meter } = this;
    const { window } = this.#chat;
    const limits = meter.limits();
    return {
      ...{ tokens: meter.tokens(), start: limits.start, ceiling: ceilingOf(limits), cold },
      ...{ writing: this.#state.name !== "idle", summaries: tried.summaries, failed: tried.failure !== undefined },
      get clearing() {
        const { frees = 0, entry } = lazy.clearing() ?? {};
        const enough = frees >= meter.budgets().freeClearing;
        return entry && { share: frees / window.tokens, enough, tokensAfter: entry.tokensAfter };
      },
      get worthSummarising() {
        const plan = lazy.plan();
        return plan !== undefined && isWorthSummarising(plan, window, meter.budgets());
      },
      get stalled() {
        return lazy.streak().stalled;
      },
    };
  }

  async #wait(signal: AbortSignal): Promise<Outcome> {
    if (this.#state.name === "idle") return { kind: "dropped" };
    this.#waiting = true;
    this.observer.statusChanged();
    const outcome = await this.#state.job.settled.promise;
    this.#waiting = false;
    this.observer.statusChanged();
    signal.throwIfAborted();
    if (outcome.kind !== "cancelled") return outcome;
    const message = t("Paused: the next request does not fit without a compaction. Continue to try one again.");
    throw new TurnError("paused", message, ["continue", "context", "select-model", "new-chat"]);
  }

  /** Compacts without a model: first keeping the latest steps, and if that is not enough, without them. */
  async #fallBack(trigger: Trigger, failed: string | undefined, signal: AbortSignal, refusal?: ModelError) {
    // A summary that failed had already been let through by the hooks.
    const blocked = !failed && planFor(this.meter, { keepNothing: true }) && (await this.drafter.blockedByHook(signal));
    if (blocked) return this.#pastBlock(blocked, refusal);
    const reason = failed ?? t("there was too little to summarise");
    for (const keepNothing of [false, true]) {
      const plan = planFor(this.meter, { keepNothing });
      const entry = plan && sized(this.meter, await this.drafter.fallback(plan, trigger, reason, signal));
      signal.throwIfAborted();
      if (entry && entry.tokensAfter <= ceilingOf(this.meter.limits())) return this.#apply(entry);
    }
    if (this.meter.tokens() > ceilingOf(this.meter.limits()))
      throw this.#tooLong(t("automatic compaction failed: {0}", reason));
  }

  #applyIfReady(): void {
    if (this.#state.name !== "ready" || this.#stepUnderWay || this.#chat.window.open.size > 0) return;
    const entry = sized(this.meter, this.#state.draft, this.#state.job.plan.redoes);
    this.#end(entry ? { kind: "applied", entry } : failure(t("it would free nothing")));
  }

  /** The only way back to idle. */
  #end(outcome: Outcome): void {
    if (this.#state.name === "idle") return;
    const { abort, cause, settled } = this.#state.job;
    this.#state = { name: "idle" };
    abort.abort();
    this.observer.summary(undefined);
    try {
      void this.#record(outcome, cause).then(() => settled.resolve(outcome));
    } catch (error) {
      // The journal cannot be written. The turn's own next entry will say so.
      settled.resolve(failure(error));
    }
    this.observer.statusChanged();
  }

  #record(outcome: Outcome, { trigger, focus }: Cause): Promise<void> {
    const automatic = trigger === "auto" || trigger === "overflow";
    if (outcome.kind === "applied") {
      if (!automatic) this.forgetFailures();
      const hooks = this.#apply(outcome.entry);
      if (this.#streak) this.#streak.leftRoom = this.#hasRoom();
      return hooks;
    }
    this.#chat.append({ type: "summarising", state: "ended" });
    if (automatic && outcome.kind !== "dropped" && this.meter.automatic !== "paused")
      this.meter.automatic = { after: this.#chat.window.tokens + this.meter.budgets().holdOff };
    if (outcome.kind === "cancelled") this.#chat.notify("info", t("Compaction was cancelled. The chat is as it was."));
    else if (outcome.kind === "failed") {
      const level = automatic ? "warning" : "error";
      this.#chat.append({ type: "notice", level, text: outcome.message, actions: ["compact"], focus });
    } else if (outcome.kind === "blocked" && !automatic) this.#chat.notify("error", outcome.message);
    return Promise.resolve();
  }

  /** Stores the entry at once, and resolves when its hooks have run. */
  #apply(entry: ClearingEntry | CompactionEntry): Promise<void> {
    this.#chat.append(entry);
    const paused = this.meter.automatic === "paused";
    this.meter.automatic = "on";
    // A pause lasts until there is room again, so that it is announced once.
    if (paused && !this.#hasRoom()) this.meter.automatic = "paused";
    if (entry.type === "clearing") return Promise.resolve();
    return this.drafter.announce(entry).catch((error) => this.observer.log(messageOf(error)));
  }

  #hasRoom(): boolean {
    return this.meter.tokens() < (this.meter.limits().start ?? Infinity);
  }

  /** A hook may keep the context above the user's window, but not above the model's limit. */
  #pastBlock(reason: string, refusal?: ModelError): void {
    if (refusal) throw refusal;
    if (this.meter.tokens() > this.meter.limits().limit)
      throw this.#tooLong(t("a hook blocked compaction: {0}", reason));
  }

  #pause(): TurnError {
    this.#streak = undefined;
    this.meter.automatic = "paused";
    const message = t(
      "Automatic compaction is paused: the context keeps filling up, and the task is not moving. {0} Read less at a time, shorten what is always sent, choose a larger window or model, or start a new chat.",
      whatFills(this.meter),
    );
    return new TurnError("paused", message, ["continue", "context", "select-model", "new-chat"]);
  }

  #tooLong(cause: string): TurnError {
    const sizes = [this.meter.tokens(), ceilingOf(this.meter.limits())].map(exactTokens);
    const message = t(
      "The prompt is too long, and {0}. It has {1} tokens where {2} fit. {3}",
      cause,
      ...sizes,
      whatFills(this.meter),
    );
    return new TurnError("failed", message, ["compact", "context", "select-model", "new-chat"]);
  }
}

function failure(error: unknown): Outcome {
  const said = messageOf(error);
  if (error instanceof HookBlock)
    return { kind: "blocked", reason: said, message: t("A hook blocked the compaction: {0}", said) };
  const reason = said.replace(/[.。]$/, "");
  return { kind: "failed", reason, message: t("Compaction failed: {0}. The chat is as it was.", reason) };
}

function once<Value>(compute: () => Value): () => Value {
  let computed: { value: Value } | undefined;
  return () => {
    computed ??= { value: compute() };
    return computed.value;
  };
}
