import { isUtf8 } from "node:buffer";
import { existsSync, readdirSync } from "node:fs";
import { mkdir, readFile, stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { t } from "@vscode/l10n";
import { TaskQueue } from "../base/async";
import { codeOf, PlainError } from "../base/errors";
import { DEFAULT_SETTINGS } from "../base/settings";
import { takeLock } from "../journal/lock";
import { FileChangedError, type Workspace } from "../workspace/workspace";
import type { Edit } from "./edits";
import { applyKeepingNumbers } from "./numbering";
import { type Outline, outlineOf } from "./outline";
import { parseNotes } from "./parse";

export interface Change {
  path: string;
  /** Missing when the change created the file. */
  before?: string;
  after: string;
}

interface Undoable {
  change: Change;
  at: number;
  /** Of a move to another file, the half that was written there. */
  copy?: { file: NotesFile; change: Change };
}

/** What all chats and the tree in one process share about a file. */
interface Shared {
  outline?: Outline;
  writes: TaskQueue;
  history: Undoable[];
}

const shared = new Map<string, Shared>();
const MAX_CHARACTERS = 5_000_000;
/** The parser's time grows with the square of the depth. */
const ENDLESS_NESTING = /^(?:[ \t]*(?:(?:[-+*]|\d{1,9}[.)])[ \t]|>)){101}/m;
const UNDO_STEPS = 20;
const WRITE_ATTEMPTS = 20;
/** A write holds the lock for milliseconds. */
const LOCK_WAIT_MS = 15_000;

/** An existing "notes.md" serves for "NOTES.md" on every system, not only on those that ignore letter case. */
export function notesPathOf(workspace: Workspace, setting: string, root = workspace.root): string {
  const path = resolve(root, setting.trim().replaceAll("\\", "/") || DEFAULT_SETTINGS.notesPath);
  const folder = dirname(path);
  const siblings = existsSync(path) || !existsSync(`${folder}/`) ? [] : readdirSync(folder);
  const twin = siblings.find((name) => name.toLowerCase() === basename(path).toLowerCase());
  return workspace.resolve(twin ? join(folder, twin) : path);
}

/** A notes file, as its open buffer or else the disk has it. */
export class NotesFile {
  readonly path: string;
  readonly label: string;
  readonly #shared: Shared;

  /** Notes are written without approval and a repository can set their path, so it is checked here. */
  constructor(
    readonly workspace: Workspace,
    setting: string,
    root = workspace.root,
  ) {
    this.path = notesPathOf(workspace, setting, root);
    this.label = workspace.label(this.path);
    if (!workspace.contains(this.path))
      throw new PlainError(
        t('The notes path "{0}" leads outside the workspace. Change the notesPath setting.', setting),
      );
    if (!/\.(md|markdown)$/i.test(this.path))
      throw new PlainError(t('The notes path "{0}" is not a Markdown file. Change the notesPath setting.', setting));
    if (workspace.ignored(this.path))
      throw new PlainError(t('The notes path "{0}" is on the ignore list. Change the notesPath setting.', setting));
    this.#shared = shared.get(this.path) ?? { writes: new TaskQueue(), history: [] };
    shared.set(this.path, this.#shared);
  }

  /** When the change was made that `undo` would take back. */
  get undoableAt(): number | undefined {
    return this.#shared.history.at(-1)?.at;
  }

  async read(): Promise<string | undefined> {
    const text = await this.workspace.readText(this.path);
    if (text && text.length > MAX_CHARACTERS)
      throw new PlainError(
        t("{0} is over the limit of 5 million characters. Move old notes to another file.", this.label),
      );
    if (text && !isUtf8(await readFile(this.path).catch(() => Buffer.of())))
      throw new PlainError(t("{0} is not UTF-8 text. Save it with the UTF-8 encoding.", this.label));
    if (text && ENDLESS_NESTING.test(text))
      throw new PlainError(t("A line of {0} opens more than 100 lists or quotes. Shorten it.", this.label));
    return text;
  }

  /** Whether the file has been as it is now since `time`, with no unsaved typing on top. */
  async savedBefore(time: number): Promise<boolean> {
    const saved = await stat(this.path).catch(() => undefined);
    if (!saved || Math.floor(saved.mtimeMs) > time) return false;
    const buffer = this.workspace.editor?.bufferText(this.path);
    return buffer === undefined || buffer === new TextDecoder().decode(await readFile(this.path));
  }

  async outline(text: string): Promise<Outline> {
    const known = this.#shared.outline;
    const outline = known?.text === text ? known : outlineOf(await parseNotes(text, known));
    this.#shared.outline = outline;
    return outline;
  }

  /** The text that `edits` would give. Nothing is written. */
  edited(outline: Outline, edits: Edit[]): Promise<string> {
    return applyKeepingNumbers(outline, edits, (text) => this.outline(text));
  }

  edit(edits: (outline: Outline) => Edit[]): Promise<Change | undefined> {
    return this.update((outline) => this.edited(outline, edits(outline)));
  }

  /** Writes to `other` first, so that a failure loses nothing. One `undo` of this file takes back both halves. */
  async moveTo(other: NotesFile, add: (there: Outline) => Edit[], remove: (here: Outline) => Edit[]): Promise<void> {
    const change = await other.edit(add);
    if (!change) return;
    const removal = await this.edit(remove).catch(async (error) => {
      await other.#takeBack(change);
      throw error;
    });
    const step = this.#shared.history.find((each) => each.change === removal);
    if (step) step.copy = { file: other, change };
  }

  /** Gives undefined if nothing changed. `change` is called again whenever someone else wrote first. */
  update(change: (outline: Outline) => string | Promise<string>): Promise<Change | undefined> {
    return this.#write(async (before) => {
      const after = await change(await this.outline(before ?? ""));
      if (after === (before ?? "")) return undefined;
      await this.workspace.change(this.path, before, after);
      const made = { path: this.path, before, after };
      this.#shared.history = [...this.#shared.history.slice(1 - UNDO_STEPS), { change: made, at: Date.now() }];
      return made;
    });
  }

  /** Takes back the last change made through this class, and keeps what was written since. */
  async undo(): Promise<void> {
    const last = await this.#shared.writes.run(() => this.#shared.history.pop());
    if (!last) return;
    await this.#takeBack(last.change);
    if (last.copy) await last.copy.file.#takeBack(last.copy.change);
  }

  #takeBack(change: Change): Promise<void> {
    return this.#write(async (now) => {
      const restored = now === change.after ? change.before : await withoutChange(now ?? "", change);
      if (restored !== false) await this.workspace.change(this.path, now, restored);
      this.#shared.history = this.#shared.history.filter((step) => step.change !== change);
      if (restored === false)
        throw new PlainError(
          t("That change cannot be undone, because its lines in {0} were edited since.", this.label),
        );
    });
  }

  /** Writers in this process queue, other processes wait for the lock, and a person's save causes another attempt. */
  #write<Result>(attempt: (text: string | undefined) => Promise<Result>): Promise<Result> {
    return this.#shared.writes.run(async () => {
      const release = await this.#lock();
      try {
        for (let left = WRITE_ATTEMPTS; ; left--) {
          try {
            return await attempt(await this.read());
          } catch (error) {
            if (!(error instanceof FileChangedError) || left === 1) throw error;
          }
        }
      } finally {
        release();
      }
    });
  }

  async #lock(): Promise<() => void> {
    for (const deadline = Date.now() + LOCK_WAIT_MS; ; await setTimeout(5 + Math.random() * 20)) {
      const lock = await this.#tryLock();
      if ("release" in lock) return lock.release;
      if (Date.now() > deadline)
        throw new PlainError(t("{0} cannot be written, as it is locked by {1}.", this.label, lock.heldBy));
    }
  }

  async #tryLock(): Promise<ReturnType<typeof takeLock>> {
    try {
      // The lock would create the folder too, but for this user alone.
      await mkdir(dirname(this.path), { recursive: true });
      return takeLock(`${this.path}.lock`);
    } catch (error) {
      throw new PlainError(t("{0} cannot be written ({1}).", this.label, codeOf(error) ?? String(error)));
    }
  }
}

async function withoutChange(text: string, { before = "", after }: Change): Promise<string | false> {
  const { applyPatch, structuredPatch } = await import("diff");
  const patch = structuredPatch("", "", after, before, "", "", { context: 2, maxEditLength: 2000 });
  return patch ? applyPatch(text, patch, { fuzzFactor: 2 }) : false;
}
