import { t } from "@vscode/l10n";
import type { Clock } from "../base/clock";
import type { Meter } from "../context/meter";
import {
  ModelError,
  type ModelErrorKind,
  type ModelInfo,
  type ModelRequest,
  type Reply,
  type SendOptions,
} from "../models/port";
import type { Host } from "./host";

const PASSING: ModelErrorKind[] = ["overloaded", "rate", "transient", "unreachable"];
const WORTH_ANOTHER_MODEL: ModelErrorKind[] = ["overloaded", "unavailable", "retention"];
/** Ten tries ride out about two minutes of trouble. */
const TRIES = { max: 10, few: 3 };
const BACK_OFF_MS = { first: 500, max: 30_000 };
/** A server that asks for a longer wait is reported instead. */
const MAX_RETRY_AFTER_MS = 600_000;
const CACHE_LIFETIME_MS = { "5m": 300_000, "1h": 3_600_000 };
const RENEW_MARGIN_MS = 20_000;
/** After this long, renewing the cache is on its way to costing more than the rewrite that it avoids. */
const MAX_WARM_MS = 30 * 60_000;

/** Why a request failed, and when it is tried again, in milliseconds since 1970. */
export interface Retry {
  reason: string;
  at: number;
}

export interface CallOptions extends SendOptions {
  /** Whether a model from the fallback chain can take this request. */
  suits(model: ModelInfo): boolean;
  tries?: number;
  /** A server that cannot be reached is reported soon: its address is more likely wrong than it is down. */
  firstContact?: boolean;
  /** What was streamed so far is void. */
  onRetry?(retry: Retry): void;
}

/** `sentAt` is when the try that worked began. */
export type TimedReply = Reply & { sentAt: number };

/** A refusal in words that we do not know. It may be a proxy's passing fault, an overflow, or anything else. */
export const isUnexplained = ({ kind, details }: ModelError): boolean => kind === "invalid" && !details.malformed;

/** Sends one agent's requests: with retries, down the fallback chain, and to keep the cache warm. */
export class ModelCaller {
  constructor(
    private readonly meter: Meter,
    private readonly host: Pick<Host, "models" | "log">,
    private readonly clock: Clock,
  ) {}

  async send(request: ModelRequest, options: CallOptions): Promise<TimedReply> {
    const { meter, host, clock } = this;
    const { state } = meter;
    const fallbacks = meter.settings().fallbackModels.filter((id) => id !== request.model.id);
    let current = request;
    let resent = false;
    for (let tries = 1; ; tries++) {
      options.signal.throwIfAborted();
      try {
        const sentAt = clock.now();
        const reply = await host.models.send(current, options);
        options.signal.throwIfAborted();
        return { ...reply, sentAt };
      } catch (error) {
        if (!(error instanceof ModelError)) throw error;
        if (error.details.bill && state.journal.isOpen) state.recordSpend("discarded", error.details.bill);
        options.signal.throwIfAborted();
        host.log?.(`${current.model.id}: ${error.kind} on try ${tries}`);
        const triedAFew = tries >= TRIES.few;
        const passing = PASSING.includes(error.kind) || (isUnexplained(error) && !resent);
        const moveOn = (!passing || triedAFew) && WORTH_ANOTHER_MODEL.includes(error.kind);
        const model = moveOn && (await this.#nextFallback(fallbacks, options));
        if (model) {
          state.notify("info", t("{0} is not available, so {1} takes this request.", current.model.name, model.name));
          options.onRetry?.({ reason: error.message, at: clock.now() });
          current = { ...request, model, maxTokens: Math.min(request.maxTokens, meter.inputLimit(model).reserve) };
          tries = 0;
          continue;
        }
        resent ||= isUnexplained(error);
        const waitMs = error.details.retryAfterMs ?? backOffMs(isUnexplained(error) ? TRIES.few : tries);
        const absent = triedAFew && options.firstContact && error.kind === "unreachable";
        if (!passing || absent || tries >= (options.tries ?? TRIES.max) || waitMs > MAX_RETRY_AFTER_MS) throw error;
        options.onRetry?.({ reason: error.message, at: clock.now() + waitMs });
        await clock.sleep(waitMs, options.signal);
      }
    }
  }

  /** A cache entry's life runs from the start of the request that last used it. */
  cacheExpiry(sentAt: number): number {
    return sentAt + CACHE_LIFETIME_MS[this.meter.settings().cacheLifetime];
  }

  /** Renews the cache of `request` just before it expires, until the function that it gives is called. */
  keepWarm(request: ModelRequest): () => void {
    const pause = new AbortController();
    // If the pause is over or a renewal fails, at worst the next request writes the cache again.
    this.#renew(request, pause.signal).catch(() => {});
    // With a reason of our own, no error and stack trace is made at every step.
    return () => pause.abort("over");
  }

  async #renew(request: ModelRequest, signal: AbortSignal): Promise<void> {
    const { clock } = this;
    const { state } = this.meter;
    const until = clock.now() + MAX_WARM_MS;
    while (state.tally.warmUntil > clock.now() && state.tally.warmUntil - RENEW_MARGIN_MS <= until) {
      await clock.sleep(Math.max(0, state.tally.warmUntil - RENEW_MARGIN_MS - clock.now()), signal);
      const sentAt = clock.now();
      // A machine that slept wakes too late, and a renewal would then be a rewrite.
      if (sentAt > state.tally.warmUntil) return;
      const { bill } = await this.host.models.send({ ...request, maxTokens: 0 }, { signal });
      state.recordSpend("warm", bill, this.cacheExpiry(sentAt));
    }
  }

  /** Takes models off the front of `ids` until one suits. */
  async #nextFallback(ids: string[], { suits }: CallOptions): Promise<ModelInfo | undefined> {
    for (let id = ids.shift(); id; id = ids.shift()) {
      const model = await this.meter.describe(id);
      if (suits(model)) return model;
    }
    return undefined;
  }
}

const backOffMs = (tries: number) =>
  Math.min(BACK_OFF_MS.max, BACK_OFF_MS.first * 2 ** (tries - 1)) * (1 - Math.random() / 4);
