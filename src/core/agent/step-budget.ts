import type { Budgets } from "../context/budgets";

/** However many calls a step makes, each can say this much. */
const MIN_TOKENS = 100;
/** What is held back for each call that has yet to answer: enough for a verdict and a failure. */
const MAX_RESERVE = 400;

/** The tokens for the results of one step. Each takes what it needs, and what it leaves goes to the others. */
export class StepBudget {
  #left: number;
  readonly #reserve: number;

  constructor(
    private readonly budgets: Pick<Budgets, "step" | "result">,
    private unanswered: number,
  ) {
    this.#left = budgets.step;
    this.#reserve = Math.min(MAX_RESERVE, budgets.step / unanswered / 2);
  }

  /** The most for the next result, if its tool pages. */
  get forPage(): number {
    return Math.max(MIN_TOKENS, Math.floor(this.#left - this.#reserve * (this.unanswered - 1)));
  }

  /** The most for any other. */
  get forResult(): number {
    return Math.max(MIN_TOKENS, Math.min(this.budgets.result, this.forPage));
  }

  spend(tokens: number): void {
    this.#left -= tokens;
    this.unanswered--;
  }
}
