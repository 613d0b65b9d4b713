import type { ModelRequest } from "../models/port";
import { expiryOf, recordSpend } from "./call-model";
import type { Scope } from "./scope";

const MARGIN_MS = 20_000;
/** After this long, the refreshes are on their way to costing more than the rewrite that they avoid. */
const MAX_MS = 30 * 60_000;

/** Renews the cache of `request` just before it expires, until the function that it gives is called. */
export function keepWarm(scope: Scope, request: ModelRequest): () => void {
  const pause = new AbortController();
  void renew(scope, request, pause.signal);
  // With a reason of our own, no error and stack trace is made at every step.
  return () => pause.abort("over");
}

async function renew(scope: Scope, request: ModelRequest, signal: AbortSignal): Promise<void> {
  const { clock, state, host } = scope;
  const until = clock.now() + MAX_MS;
  try {
    while (state.tally.warmUntil > clock.now() && state.tally.warmUntil - MARGIN_MS <= until) {
      await clock.sleep(Math.max(0, state.tally.warmUntil - MARGIN_MS - clock.now()), signal);
      const sentAt = clock.now();
      // A machine that slept wakes too late, and a refresh would then be a rewrite.
      if (sentAt > state.tally.warmUntil) return;
      const { bill } = await host.models.send({ ...request, maxTokens: 0 }, { signal });
      recordSpend(scope, "warm", bill, expiryOf(scope, sentAt));
    }
  } catch {
    // The pause is over, or the refresh failed; at worst the next request writes the cache again.
  }
}
