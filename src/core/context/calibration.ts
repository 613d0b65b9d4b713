import type { AssistantEntry } from "../journal/entries";
import type { Bill } from "../models/messages";

/** No real tokenizer is further from our estimate; a count beyond this says more about the server than the text. */
const SCALE = { min: 0.5, max: 4 };
/** The weight that a step keeps at each later one, so that growth follows about the last thirty. */
const DECAY = 0.97;

export const inputOf = (bill: Bill): number => bill.input + bill.cacheRead + bill.cacheWrite;

/** Turns our estimates into the server's tokens. */
export class Calibration {
  /** The server's tokens for one of ours. */
  scale = 1;
  /** The server's last count, while the request has only grown since. */
  anchor: { counted: number; estimate: number } | undefined;
  grown = 0;
  written = 0;

  /** How much the context has lately grown for each token that the model wrote. */
  get growth(): number {
    return this.written > 0 ? this.grown / this.written : 0;
  }

  observe(count: { counted: number; estimate: number }): void {
    if (count.counted <= 0) return;
    this.scale = Math.min(SCALE.max, Math.max(SCALE.min, count.counted / count.estimate));
    this.anchor = count;
  }

  observeReply({ bill, estimate }: AssistantEntry): void {
    const counted = inputOf(bill);
    if (this.anchor && counted > this.anchor.counted) {
      this.grown = this.grown * DECAY + counted - this.anchor.counted;
      this.written = this.written * DECAY + bill.output;
    }
    this.observe({ counted, estimate });
  }

  outdate(): void {
    this.anchor = undefined;
  }

  tokensFor(estimate: number): number {
    const { counted, estimate: then } = this.anchor ?? { counted: 0, estimate: 0 };
    return Math.round(counted + (estimate - then) * this.scale);
  }
}
