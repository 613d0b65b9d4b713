const HEAD_CHARACTERS = 2 ** 20;
const TAIL_CHARACTERS = 3 * 2 ** 20;

/** Holds the start and the end of a stream of any length. */
export class OutputBuffer {
  private head = "";
  private tail = "";
  /** Characters added since the last `take`. */
  size = 0;

  add(text: string): void {
    this.size += text.length;
    if (this.head.length < HEAD_CHARACTERS) this.head += text;
    else this.tail += text;
    if (this.tail.length > 2 * TAIL_CHARACTERS) this.tail = this.tail.slice(-TAIL_CHARACTERS);
  }

  /** Gives what it holds, and starts afresh. */
  take(): string {
    const tail = this.tail.slice(-TAIL_CHARACTERS).toWellFormed();
    const dropped = this.size - this.head.length - tail.length;
    const text = this.head + (dropped > 0 ? `\n[${dropped} characters were not kept]\n` : "") + tail;
    this.head = this.tail = "";
    this.size = 0;
    return text;
  }
}
