import { closeSync, fdatasync, fstatSync, ftruncateSync, mkdirSync, openSync, readSync, writeSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { t } from "@vscode/l10n";
import { TaskQueue } from "../base/async";
import { isRecord, parseJson } from "../base/json";
import { Blobs } from "./blobs";
import { type Entry, type EntryBody, type EntryOf, isEntry } from "./entries";
import { migrate } from "./migrate";
import { notSaved } from "./not-saved";

export const JOURNAL_FILE = "journal.jsonl";

const NEWLINE = 0x0a;
const SCAN_BYTES = 1 << 20;
/** Every line starts with these two fields, so that the index needs no JSON parsing. */
const LINE_START = /^\{"id":(\d+),"type":"(\w+)"/;
const LINE_START_BYTES = 48;

const syncFile = promisify(fdatasync);

export interface Line {
  id: number;
  type: EntryBody["type"];
  offset: number;
  bytes: number;
}

/** The append-only record of one chat. Only an index of its lines stays in memory. */
export class Journal {
  readonly blobs: Blobs;
  readonly lines: Line[] = [];
  /** The offsets of lines that could not be read. Each costs only itself. */
  readonly damaged = new Set<number>();
  #file: number | undefined;
  #size = 0;
  /** A crash left the last line without its end. */
  #cutShort = false;
  readonly #syncs = new TaskQueue();

  /** A journal opened for writing is created by its first entry. */
  constructor(
    readonly folder: string,
    readonly mode: "create" | "write" | "read",
  ) {
    this.blobs = new Blobs(join(folder, "blobs"));
    if (mode === "create") return;
    this.#file = openSync(join(folder, JOURNAL_FILE), mode === "read" ? "r" : "a+");
    this.#index(this.#file);
  }

  get lastId(): number {
    return this.lines.at(-1)?.id ?? 0;
  }

  get isOpen(): boolean {
    return this.#file !== undefined;
  }

  /** Once this returns, the entry survives the death of the process. `sync` makes it survive the machine's. */
  append<Body extends EntryBody>(body: Body, at: number): Entry<Body> {
    const entry = Object.assign({ id: this.lastId + 1, type: body.type, at }, body);
    const separator = this.#cutShort ? "\n" : "";
    const bytes = Buffer.from(`${separator}${JSON.stringify(entry)}\n`);
    try {
      this.#write(bytes);
    } catch (error) {
      throw notSaved(this.folder, error);
    }
    const offset = this.#size + separator.length;
    this.#size += bytes.length;
    this.lines.push({ id: entry.id, type: entry.type, offset, bytes: this.#size - offset - 1 });
    this.#cutShort = false;
    return entry;
  }

  async sync(): Promise<void> {
    if (this.#file !== undefined && this.mode !== "read") await syncFile(this.#file);
  }

  /** Syncs in the background, one at a time. A disk that fails here fails the next awaited `sync` too. */
  syncSoon(): void {
    this.#syncs.run(() => this.sync()).catch(() => {});
  }

  /** The position in `lines` of the first entry whose id is at least `id`. */
  positionOf(id: number): number {
    let [low, high] = [0, this.lines.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.lines[middle] as Line).id < id) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  get(id: number): Entry | undefined {
    const line = this.lines[this.positionOf(id)];
    return line?.id === id ? this.read(line) : undefined;
  }

  /** The line as it was written, unchecked. */
  json(line: Line): Record<string, unknown> | undefined {
    if (this.#file === undefined) return undefined;
    const bytes = Buffer.allocUnsafe(line.bytes);
    readSync(this.#file, bytes, 0, line.bytes, line.offset);
    const json = parseJson(bytes.toString());
    return isRecord(json) ? json : undefined;
  }

  read(line: Line): Entry | undefined {
    if (!this.isOpen) return undefined;
    const json = this.json(line);
    const entry = json && migrate(line.type, json);
    if (isEntry(entry)) return entry;
    this.damaged.add(line.offset);
    return undefined;
  }

  /** The readable entries of these types, newest first. */
  *latest<Type extends Line["type"]>(...types: Type[]): Generator<EntryOf<Type>> {
    for (let at = this.lines.length - 1; at >= 0; at--) {
      const line = this.lines[at] as Line;
      const entry = types.includes(line.type as Type) && this.read(line);
      if (entry) yield entry as EntryOf<Type>;
    }
  }

  /** The readable entries of these types, oldest first. */
  all<Type extends Line["type"]>(...types: Type[]): EntryOf<Type>[] {
    return [...this.latest(...types)].reverse();
  }

  *entries(): Generator<Entry> {
    for (const line of this.lines) {
      const entry = this.read(line);
      if (entry) yield entry;
    }
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
  }

  #write(bytes: Buffer): void {
    if (this.mode === "create" && this.#size === 0 && this.#file === undefined) {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      this.#file = openSync(join(this.folder, JOURNAL_FILE), "a+", 0o600);
    }
    if (this.#file === undefined || this.mode === "read") throw new Error(t("it is not open for writing"));
    let written = 0;
    try {
      while (written < bytes.length) written += writeSync(this.#file, bytes, written);
    } catch (error) {
      // Half a line would swallow the next entry. Windows cannot truncate a file opened for appending.
      if (written > 0 && process.platform !== "win32") ftruncateSync(this.#file, this.#size);
      else if (written > 0) [this.#size, this.#cutShort] = [this.#size + written, true];
      throw error;
    }
  }

  #index(file: number): void {
    this.#size = fstatSync(file).size;
    const chunk = Buffer.allocUnsafe(Math.min(SCAN_BYTES, this.#size));
    let lineOffset = 0;
    let start = "";
    for (let position = 0; position < this.#size; position += chunk.length) {
      const bytes = chunk.subarray(
        0,
        readSync(file, chunk, 0, Math.min(chunk.length, this.#size - position), position),
      );
      for (let from = 0; from < bytes.length;) {
        const newline = bytes.indexOf(NEWLINE, from);
        const end = newline < 0 ? bytes.length : newline;
        start += bytes.toString("latin1", from, Math.min(end, from + LINE_START_BYTES - start.length));
        if (newline < 0) break;
        this.#addLine(start, lineOffset, position + end - lineOffset);
        [start, lineOffset, from] = ["", position + end + 1, end + 1];
      }
    }
    this.#cutShort = lineOffset < this.#size;
    if (this.#cutShort) this.#addLine(start, lineOffset, this.#size - lineOffset);
  }

  #addLine(start: string, offset: number, bytes: number): void {
    const [, id, type] = LINE_START.exec(start) ?? [];
    // An id that jumps ahead of its neighbours was damaged, and must not shadow the lines after it.
    const beforeLast = this.lines.at(-2)?.id ?? 0;
    if (Number(id) > beforeLast && Number(id) < this.lastId && this.lastId > beforeLast + 1)
      this.damaged.add((this.lines.pop() as Line).offset);
    if (Number(id) > this.lastId) this.lines.push({ id: Number(id), type: type as Line["type"], offset, bytes });
    else if (start.trim()) this.damaged.add(offset);
  }
}
