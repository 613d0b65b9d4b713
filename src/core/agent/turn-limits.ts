import { createHash } from "node:crypto";
import { t } from "@vscode/l10n";
import { exactTokens, excerpt } from "../base/text";
import type { Meter } from "../context/meter";
import { TurnError } from "../context/turn-error";
import type { ResultEntry, Tally } from "../journal/entries";
import { blockText } from "../journal/entry-text";
import type { ToolCall } from "../models/messages";

const MAX_SAME_FAILURES = 5;
const MAX_SAME_RESULTS = 20;
const MAX_REMEMBERED_RESULTS = 200;
const MAX_CUT_REPLIES = 4;

const pause = (message: string) => new TurnError("paused", message, ["continue", "settings"]);

/** What stops a turn that runs away. Going on starts a new turn, with fresh allowances. */
export class TurnLimits {
  steps = 0;
  readonly #tallyAtStart: Tally;
  readonly #failures = new Map<string, number>();
  /** How often each call has given each result since the model last learned anything new. */
  readonly #repeats = new Map<string, number>();
  /** Why the turn is going round in circles. */
  #spinning: string | undefined;
  #cutReplies = 0;

  /** A subagent spends from the allowance of its `parent`'s turn. */
  constructor(
    private readonly meter: Meter,
    private readonly parent?: TurnLimits,
  ) {
    this.#tallyAtStart = meter.state.tally;
  }

  #spent(what: "cost" | "unpricedTokens" | "quotaRequests"): number {
    return this.parent
      ? this.parent.#spent(what)
      : (this.meter.state.tally[what] ?? 0) - (this.#tallyAtStart[what] ?? 0);
  }

  noteReply(whole: boolean): void {
    this.steps++;
    this.#cutReplies = whole ? 0 : this.#cutReplies + 1;
  }

  noteResult(call: ToolCall, { outcome, facts, tool, target, text, full }: ResultEntry): void {
    const key = blockText(call);
    const name = excerpt(`${tool} ${target}`);
    if (outcome !== "done") {
      if (count(this.#failures, key) >= MAX_SAME_FAILURES)
        this.#spinning = t(
          "Paused: the same call failed {0} times ({1}). Give a hint, or continue.",
          MAX_SAME_FAILURES,
          name,
        );
      return;
    }
    // After a change, the same failing call is a new experiment.
    if (facts?.changed || facts?.command) this.#failures.clear();
    this.#failures.delete(key);
    const result = createHash("sha1")
      .update(key)
      .update(full ?? text)
      .digest("base64");
    if (!this.#repeats.has(result)) for (const known of this.#repeats.keys()) this.#repeats.set(known, 1);
    if (count(this.#repeats, result) >= MAX_SAME_RESULTS)
      this.#spinning = t(
        "Paused: the same call gave the same result {0} times ({1}). Give a hint, or continue.",
        MAX_SAME_RESULTS,
        name,
      );
    if (this.#repeats.size > MAX_REMEMBERED_RESULTS) this.#repeats.delete(this.#repeats.keys().next().value ?? "");
  }

  /** Throws if a limit has been reached. */
  check(): void {
    const { maxSteps, maxSpend, maxTurnTokens, maxRequests } = this.meter.settings();
    const [spent, tokens, requests] = [
      this.#spent("cost"),
      this.#spent("unpricedTokens"),
      this.#spent("quotaRequests"),
    ];
    if (this.#spinning) throw new TurnError("paused", this.#spinning, ["continue"]);
    if (this.#cutReplies >= MAX_CUT_REPLIES)
      throw pause(
        t(
          "Paused: {0} replies in a row were cut off. Raise maxReplyTokens, or ask for smaller steps.",
          MAX_CUT_REPLIES,
        ),
      );
    if (maxSteps > 0 && this.steps >= maxSteps)
      throw pause(t("Paused after {0} steps, the most for one turn (maxSteps). Continue to go on.", this.steps));
    if (maxSpend > 0 && spent >= maxSpend)
      throw pause(
        t(
          "Paused after spending {0} US dollars, the most for one turn (maxSpend). Continue to go on.",
          spent.toFixed(2),
        ),
      );
    if (tokens >= maxTurnTokens)
      throw pause(
        t(
          "Paused after {0} tokens at an unknown price, the most for one turn (maxTurnTokens). Continue to go on, or give the price in the prices setting.",
          exactTokens(tokens),
        ),
      );
    if (requests >= maxRequests)
      throw pause(
        t(
          "Paused after {0} requests that may use your quota, the most for one turn (maxRequests). Continue to go on.",
          requests,
        ),
      );
  }
}

function count(counts: Map<string, number>, key: string): number {
  counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts.get(key) ?? 0;
}
