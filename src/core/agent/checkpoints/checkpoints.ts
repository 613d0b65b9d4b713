import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { t } from "@vscode/l10n";
import { TaskQueue } from "../../base/async";
import { messageOf } from "../../base/errors";
import { someOf } from "../../base/text";
import type { ChatState } from "../../context/chat-state";
import { notePlace } from "../../journal/chat-places";
import type { CheckpointEntry, Entry } from "../../journal/entries";
import { JOURNAL_FILE } from "../../journal/journal";
import { lockChat } from "../../journal/lock";
import { asSeen, MAX_FILE_MEGABYTES, onDisk, statsOf, withText } from "../../workspace/checkpoints/files";
import { Mirror } from "../../workspace/checkpoints/mirror";
import { versionOf } from "../../workspace/checkpoints/versions";
import type { Jobs } from "../../workspace/jobs";
import { settlesWithin } from "../../workspace/process-wait";
import type { Host } from "../host";
import { atWork, commandChanges, type Period, type Span } from "./command-changes";
import { type FileChange, FileHistory } from "./file-history";

/** Leaves the processor to the first request. A command that comes sooner takes the checkpoint itself. */
const AFTER_PROMPT_MS = 200;
/** Within a turn, checkpoints are spaced so that they take a fiftieth of the time at most. */
const SPACING = { minMs: 1000, maxMs: 30_000, timesTheLast: 50 };
/** For how long after a crash a change may still be that of a command. */
const AFTER_CRASH_MS = 120_000;
/** The period under way, so that a crash does not lose what its commands did. */
const PERIOD_FILE = "period.json";

/**
 * Records what a chat and its subagents do to files. An edit is recorded as it is made. What commands did is found by
 * comparing snapshots: one at each prompt, one at the end of a turn that ran any, and now and then in between.
 */
export class Checkpoints {
  readonly history: FileHistory;
  readonly #mirrors: Mirror[];
  readonly #queue = new TaskQueue();
  readonly #closing = new AbortController();
  readonly #told = new Set<string>();
  readonly #periodFile: string;
  #period: Period | undefined;
  /** The last entry before a prompt that no checkpoint has marked yet. */
  #beforePrompt: number | undefined;
  #commands = 0;
  #ranCommands = false;
  #edits = 0;
  #dueAt = 0;
  #timer: NodeJS.Timeout | undefined;
  #failure = "";

  constructor(
    private readonly state: ChatState,
    private readonly host: Pick<Host, "home" | "workspace" | "trusted">,
    private readonly jobs: Jobs,
  ) {
    const { workspace, home } = host;
    const chatId = basename(state.journal.folder);
    const [first = state.head] = state.journal.all("chat");
    const { signal } = this.#closing;
    this.history = new FileHistory(state.journal, workspace, first.workspace);
    this.#mirrors = workspace.roots.map((root) => new Mirror({ home, root, chatId, signal, lock: lockChat }));
    this.#periodFile = join(state.journal.folder, PERIOD_FILE);
    state.listeners.add((entry) => this.#onEntry(entry));
  }

  /** Call when a chat is opened for writing, before anything is added to it. */
  async recover(): Promise<void> {
    if (!existsSync(this.#periodFile)) return;
    const crashedAt = statSync(join(this.state.journal.folder, JOURNAL_FILE)).mtimeMs;
    try {
      const period: Period = JSON.parse(readFileSync(this.#periodFile, "utf8"));
      const running = period.running.map((one) => ({ ...one, end: crashedAt + AFTER_CRASH_MS }));
      this.#period = { ...period, running, crashedAt };
    } catch {
      // The crash cut the file, so its command had not begun.
    }
    await this.update();
    rmSync(this.#periodFile, { force: true });
    this.#period = undefined;
  }

  /** Stores the file and the intended change before `run` makes it, so that no crash loses the old content. */
  async duringEdit<Result extends { changed?: unknown }>(
    path: string,
    intended: string,
    run: () => Promise<Result>,
  ): Promise<Result> {
    const { workspace } = this.host;
    await this.#queue.drained();
    const content = await asSeen(workspace, path);
    const before = this.history.keep(path, content, true);
    const expected = versionOf(withText(content, intended));
    this.#noteUsersChange(path, before);
    this.record([{ path, before, after: expected }]);
    let after = before;
    this.#edits++;
    try {
      const result = await run();
      if (result.changed) after = versionOf(await asSeen(workspace, path));
      return result;
    } finally {
      this.#edits--;
      if (after !== expected) this.record([{ path, before: expected, after }]);
    }
  }

  /** Runs something that may change any file: a command, a hook, or a tool of an MCP server. */
  async duringCommand<Result>(run: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
    let begun = false;
    const ready = this.#queue.run(async () => {
      // What the user has changed since the last one must not pass for the command's work.
      if (!this.#period || this.#isDue()) await this.#take();
      if (signal.aborted) return;
      // Noted in the queue: a snapshot that came next would otherwise take the command's work for the user's.
      begun = true;
      this.#commands++;
      this.#noteRunning();
    });
    try {
      await settlesWithin(ready, Number.POSITIVE_INFINITY, signal);
      signal.throwIfAborted();
      return await run();
    } finally {
      if (begun) this.#commands--;
      this.#noteRunning();
      this.#later(this.#dueAt - performance.now(), () => this.update());
    }
  }

  /** Brings the history up to date with what commands have done so far. */
  update(): Promise<void> {
    return this.#queue.run(() => (this.#period?.running.length && this.#edits === 0 ? this.#take() : undefined));
  }

  async changedPaths(): Promise<string[]> {
    await this.update();
    return this.history.changedPaths();
  }

  /** From here to the next prompt, every change is the user's. */
  endTurn(): Promise<void> {
    clearTimeout(this.#timer);
    const ended = this.#queue.run(async () => {
      if (this.#period?.running.length) await this.#take();
      if (this.#period?.running.length) rmSync(this.#periodFile, { force: true });
      this.#period = undefined;
    });
    // A turn without commands does not wait for the snapshot that its prompt began.
    return this.#ranCommands ? ended.finally(() => (this.#ranCommands = false)) : Promise.resolve();
  }

  /** Runs `restore` with the history up to date. It records its own writes, while a command may go on writing too. */
  whileStill<Result>(restore: () => Promise<Result>): Promise<Result> {
    return this.#queue.run(async () => {
      if (this.#period?.running.length) await this.#take();
      const result = await restore();
      if (this.#period) await this.#take();
      return result;
    });
  }

  record(changes: FileChange[], rest: Omit<CheckpointEntry, "type" | "files"> = {}): void {
    this.state.append({ type: "checkpoint", files: this.history.stored(changes), ...rest });
  }

  async close(): Promise<void> {
    await this.endTurn();
    this.#closing.abort();
    await this.#queue.drained();
    for (const mirror of this.#mirrors) mirror.release();
  }

  #onEntry(entry: Entry): void {
    this.history.apply(entry);
    if (entry.type !== "user" || (entry.origin !== "prompt" && entry.origin !== "steer")) return;
    notePlace(this.state.journal.folder, this.host.workspace.root);
    const take = () => this.#queue.run(() => this.#take());
    if (this.#period?.running.length || this.#atWork) {
      this.#beforePrompt = entry.id - 1;
      void take();
    } else {
      this.#period = undefined;
      if (this.host.trusted()) this.#later(AFTER_PROMPT_MS, () => (this.#period || this.#edits ? undefined : take()));
    }
  }

  /** Ends the period under way and begins the next. Never rejects: a chat goes on without checkpoints. */
  async #take(): Promise<void> {
    clearTimeout(this.#timer);
    const [ended, began] = [this.#period, performance.now()];
    const to = this.#beforePrompt ?? this.state.journal.lastId;
    const period: Period = { from: to, startedAt: Date.now(), snapshots: {}, running: [], mixed: [] };
    const by = this.#atWork;
    if (by) Object.assign(period, { running: [{ start: period.startedAt, by }], firstCommand: to });
    [this.#period, this.#beforePrompt] = [period, undefined];
    for (const mirror of this.#mirrors)
      try {
        period.snapshots[mirror.root] = await mirror.snapshot();
      } catch (error) {
        this.#failure = messageOf(error);
      }
    try {
      if (ended?.running.length) await this.#recordCommands(ended, period, to);
      this.#save(period);
    } catch {
      // The chat cannot be written to, which its next step reports.
    }
    const { minMs, maxMs, timesTheLast } = SPACING;
    this.#dueAt = performance.now() + Math.min(maxMs, Math.max(minMs, (performance.now() - began) * timesTheLast));
  }

  async #recordCommands(ended: Period, next: Period, to: number): Promise<void> {
    const { workspace } = this.host;
    const ends = this.#mirrors.flatMap((mirror) => {
      const snapshot = next.snapshots[mirror.root];
      return snapshot && ended.snapshots[mirror.root] ? { mirror, snapshot } : [];
    });
    let missed = ends.length < this.#mirrors.length;
    const changes = await commandChanges(ended, ends, this.history, workspace).catch((error) => {
      [missed, this.#failure] = [true, messageOf(error)];
      return [];
    });
    if (changes.length > 0 || missed)
      this.record(changes, { commands: { from: ended.from, to }, missed: missed || undefined });
    if (missed && this.#failure)
      this.#tell(t("A rewind will undo the agent's edits, but not what its commands did. {0}", this.#failure));
    const huge = ends.flatMap(({ snapshot }) => snapshot.huge).map((path) => workspace.label(path));
    if (huge.length > 0)
      this.#tell(
        t(
          "Files over {0} MB are left out of checkpoints, so a rewind cannot restore them: {1}",
          MAX_FILE_MEGABYTES,
          someOf(huge),
        ),
      );
  }

  /** An edit is about to cover the file's time, which is all that tells the user's change from a command's. */
  #noteUsersChange(path: string, version: string | undefined): void {
    const period = this.#period;
    const last = this.history.steps.get(path)?.at(-1);
    const editedSince = period && last && last.at > period.from;
    if (!period || (editedSince ? last.after === version : period.running.length === 0)) return;
    const time = statsOf(path)?.ctimeMs ?? 0;
    const typed = this.host.workspace.editor?.bufferText(path) !== undefined && versionOf(onDisk(path)) !== version;
    if (typed || (time > period.startedAt && atWork(period, time) !== "command")) period.mixed.push(path);
  }

  #noteRunning(): void {
    const [period, by] = [this.#period, this.#atWork];
    const open = period?.running.find(({ end }) => end === undefined);
    if (!period || open?.by === by) return;
    if (open) open.end = Date.now();
    if (by) period.running.push({ start: Date.now(), by });
    if (period.firstCommand !== undefined) return;
    period.firstCommand = this.state.journal.lastId;
    this.#save(period);
  }

  #save(period: Period): void {
    this.#ranCommands ||= period.running.length > 0;
    if (period.running.length > 0) writeFileSync(this.#periodFile, JSON.stringify(period), { mode: 0o600 });
    else rmSync(this.#periodFile, { force: true });
  }

  get #atWork(): Span["by"] | undefined {
    if (this.#commands > 0) return "command";
    return this.jobs.running().length > 0 ? "job" : undefined;
  }

  #isDue(): boolean {
    return performance.now() > this.#dueAt && this.#edits === 0 && this.#commands === 0;
  }

  #later(ms: number, work: () => unknown): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(work, Math.max(0, ms)).unref();
  }

  #tell(text: string): void {
    if (!this.#told.has(text)) this.state.notify("warning", text);
    this.#told.add(text);
  }
}
