// Whether and how the context is made smaller before a request. Nothing here has an effect.
import { type Item, is, isCall } from "../context/items";
import { blockText } from "../journal/entry-text";

/** A further summary takes in what was added while the first was written. */
const MAX_SUMMARIES_TO_FIT = 3;
/** A clearing rewrites a warm cache, so it has to free this share of the messages. */
const MIN_CLEARED_SHARE = 0.5;
/** With a cold cache it is free, and only has to be worth its row in the transcript. */
const MIN_COLD_SHARE = 0.1;
const MAX_STALLED_SUMMARIES = 3;

export type Action = "none" | "clear" | "summarise" | "wait" | "fall back" | "pause" | "refuse";

/** The last three are costly to work out, and are read only when a compaction is due. */
export interface Situation {
  tokens: number;
  /** Where automatic compaction starts; missing when that is off. */
  start?: number;
  /** The largest request that may be sent. */
  ceiling: number;
  /** The whole window will be written to the cache again in any case. */
  cold: boolean;
  writing: boolean;
  /** The summaries begun for this request, and whether one of them failed. */
  summaries: number;
  failed: boolean;
  /** `share` is of the messages. `enough` to go on for a while, if the alternative is to wait. */
  clearing?: { share: number; enough: boolean; tokensAfter: number };
  worthSummarising: boolean;
  /** Summaries in a row, a new one included, after which the task was no further on. */
  stalled: number;
}

export function decide(now: Situation): Action {
  const { tokens, start, ceiling, writing } = now;
  const fits = tokens <= ceiling;
  if (start === undefined) return fits ? "none" : writing ? "wait" : "refuse";
  if (now.cold && (now.clearing?.share ?? 0) >= MIN_COLD_SHARE) return "clear";
  if (fits && (tokens < start || writing)) return "none";

  const { clearing } = now;
  if (clearing && clearing.share >= MIN_CLEARED_SHARE && clearing.tokensAfter < start) return "clear";
  // A smaller clearing than usual costs less than standing still.
  if (!fits && clearing?.enough && clearing.tokensAfter < ceiling) return "clear";
  if (writing) return "wait";
  if (!now.failed && now.summaries < (fits ? 1 : MAX_SUMMARIES_TO_FIT) && now.worthSummarising)
    return now.stalled >= MAX_STALLED_SUMMARIES ? "pause" : "summarise";
  return fits ? "none" : "fall back";
}

/** How the task has moved from one automatic summary to the next. */
export interface Streak {
  stalled: number;
  /** The last entry when the latest summary began. */
  since: number;
  /** The calls made since the task last moved. */
  calls: Set<string>;
  /** The latest summary got the context below the start of compaction. */
  leftRoom: boolean;
}

/** The task has moved if the user spoke, a file changed, or a call was made that is not a repeat. */
export function nextStreak(last: Streak | undefined, items: Item[], lastId: number): Streak {
  const since = items.filter(({ entry }) => entry.id > (last?.since ?? 0));
  const replies = since.filter(is("assistant"));
  const calls = replies.flatMap(({ entry }) => entry.content.filter(isCall).map(blockText));
  const moved =
    since.some((item) => is("user")(item) || (is("result")(item) && item.entry.facts?.changed)) ||
    calls.some((call) => !last?.calls.has(call));
  return {
    stalled: last && !(moved && last.leftRoom) ? last.stalled + 1 : 0,
    since: lastId,
    calls: new Set([...(moved ? [] : (last?.calls ?? [])), ...calls]),
    leftRoom: true,
  };
}
