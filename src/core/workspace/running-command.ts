import { stripVTControlCharacters } from "node:util";
import { OutputBuffer } from "./output-buffer";
import { type ShellOptions, type ShellProcess, startShell } from "./shell";

/** A command that prints this much with nobody reading it is taken to be endless. */
export const FLOOD_MEGABYTES = 256;
const LIVE_EVERY_MS = 100;
const MAX_LIVE_CHARACTERS = 8000;

/** One of the agent's commands, and its output so far. */
export class RunningCommand {
  readonly process: ShellProcess;
  /** It was stopped for printing without end. */
  flooded = false;
  private readonly output = new OutputBuffer();
  private live?: { show(text: string): void; pending: string; timer?: NodeJS.Timeout };

  constructor(
    readonly line: string,
    options: ShellOptions,
  ) {
    this.process = startShell(line, options, (text) => this.add(text));
  }

  /** Passes new output to `show`, a bounded piece at a time, for as long as `work` takes. */
  async showing<Result>(show: (text: string) => void, work: Promise<Result>): Promise<Result> {
    const live: typeof this.live = { show, pending: "" };
    this.live = live;
    try {
      return await work;
    } finally {
      clearTimeout(live.timer);
      if (this.live === live) this.live = undefined;
    }
  }

  /** The output since the last call, as a terminal would leave it. */
  read(): string {
    return plainText(this.output.take());
  }

  private add(text: string): void {
    this.output.add(text);
    if (!this.flooded && this.output.size > FLOOD_MEGABYTES * 2 ** 20) {
      this.flooded = true;
      void this.process.stop();
    }
    const { live } = this;
    if (!live) return;
    live.pending = (text.length < MAX_LIVE_CHARACTERS ? live.pending + text : text).slice(-MAX_LIVE_CHARACTERS);
    live.timer ??= setTimeout(() => {
      live.show(plainText(live.pending));
      live.pending = "";
      live.timer = undefined;
    }, LIVE_EVERY_MS);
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
