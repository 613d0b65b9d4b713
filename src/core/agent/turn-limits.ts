import { createHash } from "node:crypto";
import { t } from "@vscode/l10n";
import { excerpt } from "../base/text";
import type { Meter } from "../context/meter";
import { TurnError } from "../context/turn-error";
import type { ResultEntry } from "../journal/entries";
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
  readonly #costAtStart: number;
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
    this.#costAtStart = meter.state.tally.cost;
  }

  get #spent(): number {
    return this.parent ? this.parent.#spent : this.meter.state.tally.cost - this.#costAtStart;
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
    const { maxSteps, maxSpend } = this.meter.settings();
    const spent = this.#spent;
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
  }
}

function count(counts: Map<string, number>, key: string): number {
  counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts.get(key) ?? 0;
}
