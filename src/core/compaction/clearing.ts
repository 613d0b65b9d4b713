import { type Item, type ItemOf, is, isCall, sentText, textTokens, tokensOf } from "../context/items";
import type { Meter } from "../context/meter";
import { stepsOf, type Window } from "../context/window";
import type { ClearingEntry, ResultEntry } from "../journal/entries";

/** Calls shorter than this are hardly longer than the record that would replace them. */
const MIN_INPUT_TOKENS = 60;

export interface Clearing {
  entry: ClearingEntry;
  /** In our own tokens. */
  frees: number;
}

/** Takes out old tool output, and the old calls that the disk has made redundant. Nothing if there are none. */
export function planClearing(
  meter: Meter,
  trigger: ClearingEntry["trigger"],
  spare: { tail: number; workingFiles: number } = meter.budgets(),
): Clearing | undefined {
  const { state } = meter;
  const { window } = state;
  // What follows the last reply, the model has not seen yet.
  const lastReply = window.items.findLastIndex(is("assistant"));
  let left = spare.tail;
  const end = window.items.findLastIndex((item, at) => {
    left -= item.tokens;
    return left < 0 && at < lastReply;
  });
  const through = window.items[end]?.entry.id ?? 0;
  const old = window.items.slice(0, end + 1);
  const spared = newestViews(window.items, old, spare.workingFiles);
  const isOld = new Set(old.filter((item) => !spared.includes(item)));
  const steps = stepsOf(window.items).filter(
    (step) => step.every((item) => isOld.has(item)) && isRedundant(step, window),
  );
  const results = new Set([
    ...[...isOld].filter((item) => window.canClear(item)),
    ...steps.flat().filter(is("result")),
  ]);
  if (results.size === 0) return undefined;

  const entry: ClearingEntry = {
    type: "clearing",
    through: Math.max(through, ...[...results].map((item) => item.entry.id)),
    spared: spared.map((item) => item.entry.id),
    steps: steps.flatMap(([reply]) => reply?.entry.id ?? []),
    // They stand near the start, so with a warm cache they would cost more to take out than to keep.
    files: trigger === "cold" || undefined,
    results: results.size,
    trigger,
    tokensBefore: meter.tokens(),
    tokensAfter: 0,
  };
  const after = state.windowWith(entry);
  return { entry: { ...entry, tokensAfter: meter.tokens(after) }, frees: window.tokens - after.tokens };
}

const leftItsMark = ({ facts, outcome }: ResultEntry): boolean =>
  outcome === "failed" || facts?.changed !== undefined || facts?.command !== undefined;

/** A step whose long input was an edit or a command. A question, a plan or a refused call stays with its answer. */
function isRedundant([reply, ...rest]: Item[], window: Window): boolean {
  if (!reply || !is("assistant")(reply) || reply.cleared) return false;
  const results = rest.filter(is("result"));
  const stays = ({ entry }: ItemOf<"result">) => entry.keep || !(leftItsMark(entry) || entry.facts?.read);
  if (results.some(stays) || [reply, ...results].some(({ entry }) => window.pins.has(entry.id))) return false;
  return reply.blocks.filter(isCall).some((call) => textTokens(sentText(call)) >= MIN_INPUT_TOKENS);
}

/** Of `old`, the latest reads of the files that were changed last, as far as `tokens` go. */
function newestViews(items: Item[], old: Item[], tokens: number): Item[] {
  const changed = items.filter(is("result")).flatMap(({ entry, cleared }) => (!cleared && entry.facts?.changed) || []);
  const reads = old.filter(is("result")).filter(({ entry, cleared }) => !cleared && entry.facts?.read);
  const spared: Item[] = [];
  for (const path of new Set(changed.reverse())) {
    for (const read of reads.filter(({ entry }) => entry.facts?.read === path).reverse())
      if (tokensOf([...spared, read]) <= tokens) spared.push(read);
  }
  return spared;
}
