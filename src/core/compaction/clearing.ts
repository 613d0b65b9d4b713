import type { Scope } from "../agent/scope";
import { is } from "../context/items";
import type { ClearingEntry } from "../journal/entries";

/** Replacing old tool output by stubs, and what that would free in our own tokens. Nothing if there is none. */
export function planClearing({ state, meter }: Scope, trigger: ClearingEntry["trigger"], tail = meter.budgets().tail) {
  const { window } = state;
  // What follows the last reply, the model has not seen yet.
  const lastReply = window.items.findLastIndex(is("assistant"));
  let left = tail;
  const end = window.items.findLastIndex((item, at) => {
    left -= item.tokens;
    return left < 0 && at < lastReply;
  });
  const old = window.items.slice(0, end + 1).filter((item) => window.canClear(item));
  const last = old.at(-1);
  if (!last) return undefined;
  const entry: ClearingEntry = {
    type: "clearing",
    through: last.entry.id,
    results: old.length,
    trigger,
    tokensBefore: meter.tokens(),
    tokensAfter: 0,
  };
  const after = state.windowWith(entry);
  return { entry: { ...entry, tokensAfter: meter.tokens(after) }, frees: window.tokens - after.tokens };
}
