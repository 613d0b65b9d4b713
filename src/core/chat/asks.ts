import type { Host } from "../agent/host";

/** Puts questions to the user one at a time, however many agents have one. */
export class Asks {
  /** Missing when there is nobody to ask. */
  readonly ask: Host["ask"];
  #waiting = 0;
  #last: Promise<unknown> = Promise.resolve();

  constructor(host: Host, onChange: () => void) {
    const ask = host.ask?.bind(host);
    this.ask =
      ask &&
      ((question, signal) => {
        const answer = this.#last.then(() => {
          signal.throwIfAborted();
          return ask(question, signal);
        });
        this.#last = answer.catch(() => {});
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
