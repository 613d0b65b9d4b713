import { t } from "@vscode/l10n";
import { type Answer, type Ask, PlainError } from "../core";
import type { JsonOutput } from "./json-output";

/** Approvals and questions that a --json client has opted in to answering. */
export class JsonAsks {
  readonly #open = new Map<unknown, (answer: Answer) => void>();
  #lastId = 0;
  #inputEnded = false;

  constructor(private readonly output: JsonOutput) {}

  readonly ask = async (ask: Ask, signal: AbortSignal): Promise<Answer> => {
    signal.throwIfAborted();
    if (this.#inputEnded) return { accepted: false };
    const id = ++this.#lastId;
    let withdraw = () => {};
    try {
      return await new Promise((answer, reject) => {
        withdraw = () => {
          this.output.print({ type: "ask_withdrawn", id });
          reject(signal.reason);
        };
        signal.addEventListener("abort", withdraw);
        this.#open.set(id, answer);
        this.output.print({ type: "ask", id, ask });
      });
    } finally {
      signal.removeEventListener("abort", withdraw);
      this.#open.delete(id);
    }
  };

  /** A faulty answer throws, and leaves the ask open. */
  answer({ id, accepted, text = "", always = false }: Record<string, unknown>): void {
    const settle = this.#open.get(id);
    if (!settle) throw new PlainError(t('no ask with its "id" waits for an answer'));
    if (typeof accepted !== "boolean" || typeof always !== "boolean" || typeof text !== "string")
      throw new PlainError(t('"accepted" and "always" must be true or false, and "text" a string'));
    this.#open.delete(id);
    settle({ accepted, ...(text && { text }), ...(accepted && always && { always }) });
  }

  /** Nobody is left to answer, so all is refused. */
  endInput(): void {
    this.#inputEnded = true;
    for (const settle of this.#open.values()) settle({ accepted: false });
  }
}
