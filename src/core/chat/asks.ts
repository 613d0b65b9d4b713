import type { Host } from "../agent/host";
import { TaskQueue } from "../base/async";
import type { Answer, Ask, AskUser } from "../tools/ask";

/** Puts questions to the user one at a time, however many agents have one. */
export class Asks {
  /** Missing when there is nobody to ask. */
  readonly ask: Host["ask"];
  /** The question on show, and those behind it. */
  waiting = 0;
  readonly #queue = new TaskQueue();
  /** The turn in which the user accepted all edits. */
  #acceptedIn: object | undefined;

  /** `turn` gives the same object for as long as one turn lasts. */
  constructor(
    host: Host,
    private readonly onChange: () => void,
    private readonly turn: () => object | undefined,
  ) {
    const ask = host.ask?.bind(host);
    this.ask = ask && ((question, signal) => this.#enqueue(ask, question, signal));
  }

  async #enqueue(ask: AskUser, question: Ask, signal: AbortSignal): Promise<Answer> {
    signal.throwIfAborted();
    if (this.#isAccepted(question)) return { accepted: true };
    let withdraw = () => {};
    this.waiting++;
    this.onChange();
    try {
      return await new Promise<Answer>((resolve, reject) => {
        // A subagent that is stopped does not wait for the questions ahead of its own.
        withdraw = () => reject(signal.reason);
        signal.addEventListener("abort", withdraw);
        this.#queue.run(() => this.#put(ask, question, signal)).then(resolve, reject);
      });
    } finally {
      signal.removeEventListener("abort", withdraw);
      this.waiting--;
      this.onChange();
    }
  }

  async #put(ask: AskUser, question: Ask, signal: AbortSignal): Promise<Answer> {
    signal.throwIfAborted();
    if (this.#isAccepted(question)) return { accepted: true };
    const answer = await ask(question, signal);
    if (question.kind === "edit" && answer.accepted && answer.always) this.#acceptedIn = this.turn();
    return answer;
  }

  /** An edit with a `reason` would ask in any mode. */
  #isAccepted(question: Ask): boolean {
    return (
      question.kind === "edit" && !question.reason && Boolean(this.#acceptedIn) && this.#acceptedIn === this.turn()
    );
  }
}
