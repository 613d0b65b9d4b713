import { sum } from "../base/text";
import type { Budgets } from "../context/budgets";
import { type Item, type ItemOf, is, partTokens, tokensOf } from "../context/items";
import type { Meter } from "../context/meter";
import { isOpening, placeOf, type Window } from "../context/window";
import type { EntryOf } from "../journal/entries";

/** Below this, a summary and its framing are as long as what they replace. */
const MIN_WORTH_SUMMARISING = 500;
/** In a short chat the usual tail would be all of it. */
const MAX_TAIL_SHARE = 0.2;

/** A step larger than this share of the window cannot be kept beside a summary. */
const MAX_KEPT_STEP = 0.55;

export interface CompactOptions {
  focus?: string;
  /** "Summarise from here": this entry and all after it. */
  from?: number;
  /** "Summarise up to here": all before this entry. */
  upTo?: number;
}

/** Which part of the window a summary is to replace. */
export interface Plan {
  from: number;
  through: number;
  /** What the summary replaces. */
  covered: Item[];
  /** What the summariser is shown: a start of the window, which includes `covered`. */
  shown: Item[];
  /** The earlier compactions among `covered`. */
  absorbed: ItemOf<"compaction">[];
  /** Only the messages from this prompt on are to be summarised. */
  fromPrompt?: string;
  /** It takes the place of a summary of the same range, and so need not free anything. */
  redoes?: boolean;
}

const isPrompt = (item: Item): item is ItemOf<"user"> => is("user")(item) && item.entry.origin === "prompt";

const endOf = ({ entry }: Item) => (entry.type === "compaction" ? entry.through : entry.id);

/** The plan for the chat as it stands. With `keepNothing`, even the latest step is covered. */
export function planFor(meter: Meter, options: CompactOptions & { keepNothing?: boolean } = {}): Plan | undefined {
  const { window } = meter.state;
  const room = (meter.limits().window / window.calibration.scale - meter.fixedTokens) * MAX_KEPT_STEP;
  return planCompaction(window, meter.budgets(), options.keepNothing ? -1 : room, options);
}

/** `room` is the most that the latest step may take and still be kept. Gives nothing if there is nothing to cut. */
export function planCompaction(
  window: Window,
  budgets: Budgets,
  room: number,
  options: CompactOptions = {},
): Plan | undefined {
  const { items } = window;
  const lastReply = items.findLastIndex(is("assistant"));
  const unanswered = items.slice(lastReply + 1).some((item) => is("result")(item) || is("user")(item));
  const latestStep = unanswered || window.open.size > 0 ? startOfLatestStep(items, lastReply) : items.length;
  const indexOf = (id: number) => items.findIndex((item) => item.entry.id === id);

  const first = options.from === undefined ? 0 : indexOf(options.from);
  const start = first >= 0 && items.slice(0, first).every(isOpening) ? 0 : first;
  let cut: number;
  if (options.upTo !== undefined) cut = indexOf(options.upTo);
  else if (options.from !== undefined) cut = latestStep;
  else if (window.open.size === 0 && tokensOf(items.slice(latestStep)) > room) cut = items.length;
  else cut = tailStart(items, latestStep, Math.min(budgets.tail, tokensOf(items) * MAX_TAIL_SHARE));

  const covered = start < 0 || cut < 0 ? [] : items.slice(start, cut);
  const [head, next] = [covered[0], items[cut]];
  if (!head || covered.every(isOpening)) return undefined;
  // Ending where the last request did keeps the whole prompt in the cache.
  const shownEnd =
    options.upTo !== undefined ? cut : unanswered || window.open.size > 0 ? Math.max(cut, lastReply) : items.length;
  return {
    ...rangeOf(covered, start === 0 ? 0 : placeOf(head)),
    through: next ? placeOf(next) - 1 : covered.reduce((last, item) => Math.max(last, endOf(item)), 0),
    shown: items.slice(0, shownEnd),
  };
}

/** The plan of an earlier compaction, in a `window` that is without it. */
export function planAgain(window: Window, earlier: EntryOf<"compaction">): Plan {
  const { from, through } = earlier;
  const shown = window.items.filter((item) => placeOf(item) <= through);
  return {
    ...rangeOf(
      shown.filter((item) => placeOf(item) >= from),
      from,
    ),
    through,
    shown,
    redoes: true,
  };
}

function rangeOf(covered: Item[], from: number) {
  const [head] = covered;
  const fromPrompt = from > 0 && head && is("user")(head) ? head.entry.text : undefined;
  return { from, covered, absorbed: covered.filter(is("compaction")), fromPrompt };
}

/** What the model has not answered yet: a reply with its results, or a new prompt. */
function startOfLatestStep(items: Item[], lastReply: number): number {
  const prompt = items.findIndex((item, at) => at > lastReply && isPrompt(item));
  const hasResults = items[lastReply + 1]?.entry.type === "result";
  return prompt >= 0 && !hasResults ? prompt : Math.max(0, lastReply);
}

/** A tail starts at a reply or a prompt, so that calls stay with their results. */
function tailStart(items: Item[], latest: number, tokens: number): number {
  let cut = latest;
  let left = tokens - tokensOf(items.slice(latest));
  for (let at = latest - 1; at > 0; at--) {
    const item = items[at] as Item;
    left -= item.tokens;
    if (left < 0 || is("compaction")(item)) break;
    if (is("assistant")(item) || isPrompt(item)) cut = at;
  }
  return cut;
}

/** About how much of `covered` would not come back as rules, pins or the user's own words. */
function freeable({ covered }: Plan, window: Window, budgets: Budgets): number {
  const fresh = covered.filter(
    (item) => !isOpening(item) && !is("compaction")(item) && !window.pins.has(item.entry.id),
  );
  const words = sum(fresh.filter(is("user")), ({ entry }) => partTokens(entry));
  return tokensOf(fresh) - Math.min(words, budgets.carried / 2);
}

export const isWorthSummarising = (plan: Plan, window: Window, budgets: Budgets): boolean =>
  freeable(plan, window, budgets) >= Math.min(MIN_WORTH_SUMMARISING, budgets.holdOff);
