import { isUtf8 } from "node:buffer";
import { stripVTControlCharacters } from "node:util";
import { OutputBuffer } from "./output-buffer";
import type { RunningProcess } from "./runner";

/** A command that prints this much with nobody reading it is taken to be endless. */
export const FLOOD_MEGABYTES = 256;
const LIVE_EVERY_MS = 100;
const MAX_LIVE_CHARACTERS = 8000;
const MAX_RECENT_CHARACTERS = 64_000;

const NOT_UTF8 = "This output is not UTF-8. Each \uFFFD stands for bytes that could not be read.";

interface Reading {
  /** The editor's own decoding, for output that is not UTF-8. */
  decode?(bytes: Buffer): Promise<string> | undefined;
  explain?(output: string, failed: boolean): string[];
}

type Watcher = (text: string) => void;

/** One of the agent's commands, and its output so far. */
export class RunningCommand {
  /** Its exit code, once all that it started has ended too. */
  readonly ended: Promise<number>;
  /** It was stopped for printing without end. */
  flooded = false;
  stopped = false;
  private exitCode?: number;
  private readonly output = new OutputBuffer();
  /** What the watchers have not been shown yet. */
  private readonly pending = new OutputBuffer(0, MAX_RECENT_CHARACTERS);
  private readonly watchers = new Set<Watcher>();
  private shown = "";
  private timer?: NodeJS.Timeout;

  constructor(
    readonly line: string,
    readonly process: RunningProcess,
    private readonly reading: Reading = {},
  ) {
    for (const stream of [process.stdout, process.stderr]) stream.on("data", (bytes: Buffer) => this.add(bytes));
    const exited = process.exited.catch(() => 1);
    void exited.then((code) => {
      this.exitCode = code;
    });
    this.ended = process.gone.then(() => exited).finally(() => this.show());
  }

  /** The end of the output, whether or not the model has read it. `watch` goes on from here. */
  recent(): string {
    return plainText(this.shown);
  }

  /** Passes new output to `watcher`, a bounded piece at a time. Gives the way to stop. */
  watch(watcher: Watcher): () => void {
    this.watchers.add(watcher);
    return () => this.watchers.delete(watcher);
  }

  /** Watches for as long as `work` takes. */
  showing<Result>(watcher: Watcher, work: Promise<Result>): Promise<Result> {
    return work.finally(this.watch(watcher));
  }

  /** The output since the last call, as a terminal would leave it, and what the model should know about it. */
  async read(): Promise<{ log: string; notes: string[] }> {
    const { decode, explain } = this.reading;
    const bytes = this.output.take(this.process.alive());
    const foreign = !isUtf8(bytes);
    const decoded = foreign ? await decode?.(bytes)?.catch(() => undefined) : undefined;
    const log = plainText(decoded ?? bytes.toString());
    const notes = explain?.(log, !!this.exitCode) ?? [];
    return { log, notes: foreign && log.includes("\uFFFD") ? [NOT_UTF8, ...notes] : notes };
  }

  async stop(): Promise<void> {
    this.stopped ||= this.process.alive();
    await this.process.stop();
  }

  private add(bytes: Buffer): void {
    this.output.add(bytes);
    if (!this.flooded && this.output.size > FLOOD_MEGABYTES * 2 ** 20) {
      this.flooded = true;
      void this.process.stop();
    }
    this.pending.add(bytes);
    this.timer ??= setTimeout(() => this.show(), LIVE_EVERY_MS);
  }

  private show(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const text = this.pending.take(this.process.alive()).toString();
    this.shown = (this.shown + text).slice(-MAX_RECENT_CHARACTERS);
    if (text) for (const watcher of this.watchers) watcher(plainText(text.slice(-MAX_LIVE_CHARACTERS)));
  }
}

/** Drops escape sequences and control characters, and keeps only the last state of a line that was redrawn. */
function plainText(output: string): string {
  const text = stripVTControlCharacters(output)
    .replace(/[^\P{Cc}\t\n\r]/gu, "")
    .toWellFormed();
  if (!text.includes("\r")) return text;
  return text
    .split("\n")
    .map((line) => line.split("\r").findLast((state) => state.trim() !== "") ?? "")
    .join("\n");
}
