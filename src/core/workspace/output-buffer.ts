const HEAD_BYTES = 2 ** 20;
const TAIL_BYTES = 3 * 2 ** 20;
const UNFINISHED_CHARACTER = /(?:[\xC2-\xDF]|[\xE0-\xEF][\x80-\xBF]?|[\xF0-\xF4][\x80-\xBF]{0,2})$/;

/** Holds the start and the end of a stream of any length, and cuts it only between UTF-8 characters. */
export class OutputBuffer {
  // In Latin-1, which has one character for each byte.
  private head = "";
  private tail = "";
  /** Bytes added since the last `take`. */
  size = 0;

  constructor(
    private readonly headBytes = HEAD_BYTES,
    private readonly tailBytes = TAIL_BYTES,
  ) {}

  add(bytes: Buffer): void {
    const text = bytes.toString("latin1");
    this.size += text.length;
    if (this.head.length < this.headBytes) this.head += text;
    else this.tail += text;
    if (this.tail.length > 2 * this.tailBytes) this.tail = this.tail.slice(-this.tailBytes);
  }

  /** Gives what it holds, and starts afresh. If `more` is to come, a character that is not whole yet stays. */
  take(more: boolean): Buffer {
    const tail = this.tail.slice(-this.tailBytes);
    const dropped = this.size - this.head.length - tail.length;
    const gap = `\n[${dropped} bytes were not kept]\n`;
    const text = dropped > 0 ? finished(this.head) + gap + tail.replace(/^[\x80-\xBF]{1,3}/, "") : this.head + tail;
    const given = more ? finished(text) : text;
    this.head = "";
    this.tail = "";
    this.size = 0;
    this.add(Buffer.from(text.slice(given.length), "latin1"));
    return Buffer.from(given, "latin1");
  }
}

const finished = (text: string): string => text.slice(0, -3) + text.slice(-3).replace(UNFINISHED_CHARACTER, "");
