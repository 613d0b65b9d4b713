import { t } from "@vscode/l10n";
import { messagesOf, stepMarks } from "../context/request";
import type { Window } from "../context/window";
import type { SpendReason } from "../journal/entries";
import type { Bill } from "../models/messages";
import {
  ModelError,
  type ModelErrorKind,
  type ModelInfo,
  type ModelRequest,
  type Reply,
  type SendOptions,
} from "../models/port";
import type { Scope } from "./scope";

const PASSING: ModelErrorKind[] = ["overloaded", "rate", "transient", "unreachable"];
const WORTH_ANOTHER_MODEL: ModelErrorKind[] = ["overloaded", "unavailable", "retention"];
/** Ten tries ride out about two minutes of trouble. */
const TRIES = { most: 10, impatient: 3 };
const BACK_OFF_MS = { first: 500, most: 30_000 };
/** A server that asks for a longer wait is reported instead. */
const MAX_RETRY_AFTER_MS = 600_000;
const LIFETIME_MS = { "5m": 300_000, "1h": 3_600_000 };

export interface CallOptions extends SendOptions {
  /** Whether a model from the fallback chain can take this request. */
  suits(model: ModelInfo): boolean;
  tries?: number;
  /** A server that cannot be reached is reported soon: its address is more likely wrong than it is down. */
  firstContact?: boolean;
  /** What was streamed so far is void. */
  onRetry?(reason: string): void;
}

/** The chat's next request, as it stands in `window`. */
export function requestFor({ state, meter, settings }: Scope, window: Window = state.window): ModelRequest {
  const { effort, cacheLifetime } = settings();
  return {
    model: meter.model,
    system: state.head.system,
    tools: state.head.tools,
    messages: messagesOf(window.items),
    maxTokens: meter.inputLimit().reserve,
    ...(effort !== "default" && { effort }),
    cache: { lifetime: cacheLifetime, at: stepMarks(window) },
  };
}

/** A cache entry's life runs from the start of the request that last used it. */
export const expiryOf = (scope: Scope, sentAt: number): number => sentAt + LIFETIME_MS[scope.settings().cacheLifetime];

export function recordSpend({ state }: Scope, reason: SpendReason, bill: Bill, warmUntil?: number): void {
  state.append({ type: "spend", reason, bill, tally: state.tallyWith(bill, warmUntil) });
}

/** Sends a request, with retries and then the fallback chain. `sentAt` is when the try that worked began. */
export async function callModel(
  scope: Scope,
  request: ModelRequest,
  options: CallOptions,
): Promise<Reply & { sentAt: number }> {
  const { host, clock } = scope;
  const fallbacks = scope.settings().fallbackModels.filter((id) => id !== request.model.id);
  let current = request;
  for (let tries = 1; ; tries++) {
    options.signal.throwIfAborted();
    try {
      const sentAt = clock.now();
      const reply = await host.models.send(current, options);
      options.signal.throwIfAborted();
      return { ...reply, sentAt };
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      if (error.details.bill && scope.state.journal.isOpen) recordSpend(scope, "discarded", error.details.bill);
      options.signal.throwIfAborted();
      host.log?.(`${current.model.id}: ${error.kind} on try ${tries}`);
      const passing = PASSING.includes(error.kind);
      const spent = !passing || tries >= TRIES.impatient;
      const model =
        spent && WORTH_ANOTHER_MODEL.includes(error.kind) && (await nextFallback(scope, fallbacks, options));
      if (model) {
        scope.state.notify(
          "info",
          t("{0} is not available, so {1} takes this request.", current.model.name, model.name),
        );
        options.onRetry?.(error.message);
        current = { ...request, model, maxTokens: Math.min(request.maxTokens, scope.meter.inputLimit(model).reserve) };
        tries = 0;
        continue;
      }
      const waitMs = error.details.retryAfterMs ?? backOffMs(tries);
      const givenUp =
        tries >= (options.tries ?? TRIES.most) || (spent && options.firstContact && error.kind === "unreachable");
      if (!passing || givenUp || waitMs > MAX_RETRY_AFTER_MS) throw error;
      options.onRetry?.(t("{0} Trying again in {1} s.", error.message, Math.ceil(waitMs / 1000)));
      await clock.sleep(waitMs, options.signal);
    }
  }
}

const backOffMs = (tries: number) =>
  Math.min(BACK_OFF_MS.most, BACK_OFF_MS.first * 2 ** (tries - 1)) * (1 - Math.random() / 4);

/** Takes models off the front of `ids` until one suits. */
async function nextFallback({ meter }: Scope, ids: string[], { suits }: CallOptions): Promise<ModelInfo | undefined> {
  for (let id = ids.shift(); id; id = ids.shift()) {
    const model = await meter.describe(id);
    if (suits(model)) return model;
  }
  return undefined;
}

export const replyText = (reply: Reply): string =>
  reply.content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
