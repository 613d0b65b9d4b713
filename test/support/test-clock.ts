import type { Clock } from "../../src/core/base/clock";

/** A back-off is shorter than this, and keeping the cache warm sleeps for longer. */
const MAX_SKIPPED_MS = 60_000;

/** Short sleeps pass at once. Long ones last until the test moves time on. */
export class TestClock implements Clock {
  /** Every short sleep so far, in milliseconds. */
  readonly skipped: number[] = [];
  #now = Date.now();
  readonly #sleepers = new Map<() => void, number>();

  now(): number {
    return this.#now;
  }

  get sleeping(): boolean {
    return this.#sleepers.size > 0;
  }

  async sleep(ms: number, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    if (ms <= MAX_SKIPPED_MS) {
      this.skipped.push(ms);
      return this.advance(ms);
    }
    await new Promise<void>((wake) => {
      this.#sleepers.set(wake, this.#now + ms);
      signal.addEventListener("abort", () => this.#sleepers.delete(wake) && wake());
    });
    signal.throwIfAborted();
  }

  advance(ms: number): void {
    this.#now += ms;
    for (const [wake, at] of this.#sleepers) if (at <= this.#now && this.#sleepers.delete(wake)) wake();
  }
}
