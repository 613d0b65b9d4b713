import { clearScreenDown, createInterface, cursorTo, type Key, moveCursor } from "node:readline";
import { inert } from "./inert";
import { Screen } from "./screen";

const BRACKETED_PASTE = { on: "\x1b[?2004h", off: "\x1b[?2004l" };

/** A screen whose last line takes input at all times. Output scrolls by above it. */
export class Terminal extends Screen {
  onLine: (text: string) => void = () => {};
  onInterrupt = () => {};
  onEnd = () => {};
  readonly #input = createInterface({ input: process.stdin, output: process.stderr, historySize: 200 });
  #progress = "";
  #question: { prompt: string; answer(text: string): void } | undefined;
  #pasting = false;
  /** The lines of a paste, which are sent together by the next Enter. */
  #pasted: string[] = [];
  #closed = false;

  constructor() {
    super();
    process.stderr.write(BRACKETED_PASTE.on);
    process.stdin.on("keypress", (_text: string, key: Key) => {
      if (key.name?.startsWith("paste-")) this.#pasting = key.name === "paste-start";
    });
    this.#input.on("line", (line) => this.#take(line));
    this.#input.on("SIGINT", () =>
      this.#input.line || this.#pasted.length > 0 ? this.#discard() : this.onInterrupt(),
    );
    this.#input.on("close", () => {
      this.#closed = true;
      process.stderr.write(`${BRACKETED_PASTE.off}\r\x1b[J`);
      this.onEnd();
    });
    this.#draw();
  }

  override progress(text: string): void {
    if (text === this.#progress) return;
    this.#progress = text;
    this.#draw();
  }

  /** What was typed before the question showed is no answer to it, and comes back afterwards. */
  async question(prompt: string, signal: AbortSignal): Promise<string> {
    signal.throwIfAborted();
    const draft = { line: this.#input.line, pasted: this.#pasted };
    this.#discard();
    let abort = () => {};
    try {
      return await new Promise((answer, reject) => {
        abort = () => reject(signal.reason);
        signal.addEventListener("abort", abort);
        this.#question = { prompt, answer };
        this.#draw();
      });
    } finally {
      signal.removeEventListener("abort", abort);
      this.#question = undefined;
      this.#pasted = draft.pasted;
      if (!this.#closed) this.#input.write(draft.line);
      this.#draw();
    }
  }

  close(): void {
    this.onEnd = () => {};
    this.#input.close();
  }

  protected override write(stream: NodeJS.WriteStream, text: string): void {
    if (this.#closed) stream.write(text);
    else this.#draw(() => stream.write(text));
  }

  #take(line: string): void {
    this.#pasted.push(line);
    if (!this.#pasting) (this.#question?.answer ?? this.onLine)(this.#pasted.splice(0).join("\n"));
    this.#draw();
  }

  #discard(): void {
    this.#pasted = [];
    if (this.#closed) return;
    this.#input.write(null, { ctrl: true, name: "e" });
    this.#input.write(null, { ctrl: true, name: "u" });
    this.#draw();
  }

  #draw(printAbove?: () => void): void {
    if (this.#closed) return;
    moveCursor(process.stderr, 0, -this.#input.getCursorPos().rows);
    cursorTo(process.stderr, 0);
    clearScreenDown(process.stderr);
    printAbove?.();
    // readline would go up this many rows again before it redraws.
    Object.assign(this.#input, { prevRows: 0 });
    const prompt = this.#question?.prompt ?? `${this.#progress} >`.trim();
    this.#input.setPrompt(this.#pasted.length > 0 ? "… " : `${inert(prompt)} `);
    this.#input.prompt(true);
  }
}
