import { stripVTControlCharacters } from "node:util";
import { OutputBuffer } from "./output-buffer";
import type { RunningProcess } from "./runner";

/** A command that prints this much with nobody reading it is taken to be endless. */
export const FLOOD_MEGABYTES = 256;
const LIVE_EVERY_MS = 100;
const MAX_LIVE_CHARACTERS = 8000;
const MAX_RECENT_CHARACTERS = 64_000;

type Watcher = (text: string) => void;

/** One of the agent's commands, and its output so far. */
export class RunningCommand {
  /** Its exit code, once all that it started has ended too. */
  readonly ended: Promise<number>;
  /** It was stopped for printing without end. */
  flooded = false;
  stopped = false;
  private readonly output = new OutputBuffer();
  private readonly watchers = new Set<Watcher>();
  private shown = "";
  private pending = "";
  private timer?: NodeJS.Timeout;

  constructor(
    readonly line: string,
    readonly process: RunningProcess,
  ) {
    for (const stream of [process.stdout, process.stderr])
      stream.setEncoding("utf8").on("data", (text: string) => this.add(text));
    this.ended = process.gone
      .then(() => process.exited)
      .catch(() => 1)
      .finally(() => this.show());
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

  /** The output since the last call, as a terminal would leave it. */
  read(): string {
    return plainText(this.output.take());
  }

  async stop(): Promise<void> {
    this.stopped ||= this.process.alive();
    await this.process.stop();
  }

  private add(text: string): void {
    this.output.add(text);
    if (!this.flooded && this.output.size > FLOOD_MEGABYTES * 2 ** 20) {
      this.flooded = true;
      void this.process.stop();
    }
    this.pending = (text.length < MAX_RECENT_CHARACTERS ? this.pending + text : text).slice(-MAX_RECENT_CHARACTERS);
    this.timer ??= setTimeout(() => this.show(), LIVE_EVERY_MS);
  }

  private show(): void {
    const { pending } = this;
    clearTimeout(this.timer);
    this.timer = undefined;
    this.pending = "";
    this.shown = (this.shown + pending).slice(-MAX_RECENT_CHARACTERS);
    if (pending) for (const watcher of this.watchers) watcher(plainText(pending.slice(-MAX_LIVE_CHARACTERS)));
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
