import { t } from "@vscode/l10n";
import { excerpt } from "../base/text";
import { TurnError } from "../context/turn-error";
import type { ResultEntry } from "../journal/entries";
import { blockText } from "../journal/entry-text";
import type { ToolCall } from "../models/messages";
import type { Scope } from "./scope";

const MAX_SAME_FAILURES = 5;
const MAX_CUT_REPLIES = 4;

const pause = (message: string) => new TurnError("paused", message, ["continue", "settings"]);

/** What stops a turn that runs away. Going on starts a new turn, with fresh allowances. */
export class TurnLimits {
  steps = 0;
  readonly #costAtStart: number;
  readonly #failures = new Map<string, number>();
  #spinning: string | undefined;
  #cutReplies = 0;

  constructor(private readonly scope: Scope) {
    this.#costAtStart = scope.state.tally.cost;
  }

  noteReply(whole: boolean): void {
    this.steps++;
    this.#cutReplies = whole ? 0 : this.#cutReplies + 1;
  }

  noteResult(call: ToolCall, { outcome, facts, tool, target }: ResultEntry): void {
    const key = blockText(call);
    if (outcome === "done") {
      // After a change, the same failing call is a new experiment.
      if (facts?.changed || facts?.command) this.#failures.clear();
      this.#failures.delete(key);
      return;
    }
    const failures = (this.#failures.get(key) ?? 0) + 1;
    this.#failures.set(key, failures);
    if (failures >= MAX_SAME_FAILURES) this.#spinning = excerpt(`${tool} ${target}`);
  }

  /** Throws if a valve has closed. */
  check(): void {
    const { maxSteps, maxSpend } = this.scope.settings();
    const spent = this.scope.state.tally.cost - this.#costAtStart;
    if (this.#spinning)
      throw new TurnError(
        "paused",
        t("Paused: the same call failed {0} times ({1}). Give a hint, or continue.", MAX_SAME_FAILURES, this.#spinning),
        ["continue"],
      );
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
