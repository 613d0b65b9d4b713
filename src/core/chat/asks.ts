import type { Host } from "../agent/host";
import { TaskQueue } from "../base/async";

/** Puts questions to the user one at a time, however many agents have one. */
export class Asks {
  /** Missing when there is nobody to ask. */
  readonly ask: Host["ask"];
  #waiting = 0;
  readonly #queue = new TaskQueue();

  constructor(host: Host, onChange: () => void) {
    const ask = host.ask?.bind(host);
    this.ask =
      ask &&
      ((question, signal) => {
        const answer = this.#queue.run(() => {
          signal.throwIfAborted();
          return ask(question, signal);
        });
        this.#waiting++;
        onChange();
        return answer.finally(() => {
          this.#waiting--;
          onChange();
        });
      });
  }

  get waiting(): boolean {
    return this.#waiting > 0;
  }
}
