import { isAbsolute, join, relative, resolve, sep } from "node:path";
import type { CheckpointEntry, Entry } from "../../journal/entries";
import type { Journal } from "../../journal/journal";
import { isHuge, onDisk, statsOf, withText } from "../../workspace/checkpoints/files";
import { type Content, damagedCopy, type Version, Versions, versionOf } from "../../workspace/checkpoints/versions";
import type { Workspace } from "../../workspace/workspace";

/** One change to a file. `at` is its place among the journal's entries. */
export interface Step {
  at: number;
  before: Version;
  after: Version;
  /** It may hold changes by the user too. */
  mixed?: boolean;
}

export interface FileChange extends Omit<Step, "at"> {
  path: string;
}

/** Format 1 kept a file's decoded text, among the journal's blobs. */
const OLD_TEXT = "text:";

/** What a chat has done to each file, derived from its journal. Paths are absolute, in the folder that is open now. */
export class FileHistory {
  readonly versions: Versions;
  /** The least recently changed file comes first. */
  readonly steps = new Map<string, Step[]>();
  readonly #changed = new Set<string>();
  readonly #seen = new Map<string, { stamp: string; version: Version }>();
  /** Paths are stored relative to this, so that a chat follows its project when that is moved or copied. */
  readonly #base: string;

  /** `origin` is the folder in which the chat began. */
  constructor(
    private readonly journal: Journal,
    private readonly workspace: Workspace,
    private readonly origin: string,
  ) {
    this.versions = new Versions(join(journal.folder, "versions"));
    this.#base = workspace.roots.includes(origin) ? origin : workspace.root;
    for (const entry of journal.all("change", "checkpoint")) this.apply(entry);
  }

  apply(entry: Entry): void {
    if (entry.type === "change") {
      const [before, after] = [entry.before, entry.after].map((blob) => blob && OLD_TEXT + blob);
      const inner = relative(this.origin, entry.path);
      this.#add(inner.split(sep)[0] === ".." ? entry.path : inner, { at: entry.id, before, after });
    } else if (entry.type === "checkpoint") {
      const at = entry.commands?.to ?? entry.id;
      for (const { path, before, after, mixed } of entry.files)
        this.#add(path, { at, before, after, mixed }, entry.commands?.from);
    }
  }

  /** As a journal entry holds them. */
  stored(changes: FileChange[]): CheckpointEntry["files"] {
    return changes.map(({ path, before, after, mixed }) => ({
      path: this.workspace.contains(path) ? relative(this.#base, path).replaceAll(sep, "/") : path,
      before,
      after,
      mixed: mixed || undefined,
    }));
  }

  pathOf(stored: string): string {
    return resolve(this.#base, stored);
  }

  /** Keeps a content so that it can be restored. */
  keep(path: string, content: Content | undefined, flush?: boolean): Version {
    const similar = this.steps.get(path)?.findLast(({ before }) => before && this.versions.has(before))?.before;
    return this.versions.put(content, { similar, flush });
  }

  content(path: string, version: Version): Content | undefined {
    const label = this.workspace.label(path);
    if (!version?.startsWith(OLD_TEXT)) return this.versions.get(version, label);
    const blob = version.slice(OLD_TEXT.length);
    if (!this.journal.blobs.has(blob)) throw damagedCopy(label);
    return withText(onDisk(path), this.journal.blobs.text(blob));
  }

  /** A version that can be compared with the disk's. */
  exact(path: string, version: Version): Version {
    const old = version?.startsWith(OLD_TEXT) && this.journal.blobs.has(version.slice(OLD_TEXT.length));
    return old ? versionOf(this.content(path, version)) : version;
  }

  /** How many files differ from how the chat found them, as of the latest look at the disk. */
  get count(): number {
    return this.#changed.size;
  }

  /** The files that the chat has changed and that still differ on disk. */
  changedPaths(): string[] {
    this.#changed.clear();
    for (const [path, steps] of this.steps) {
      const original = steps[0]?.before;
      if (original !== steps.at(-1)?.after && this.#differs(path, original)) this.#changed.add(path);
    }
    return [...this.#changed];
  }

  #differs(path: string, original: Version): boolean {
    const stats = statsOf(path);
    if (isHuge(stats) || this.workspace.editor?.staleFiles().includes(path)) return true;
    if (original === undefined) return stats !== undefined && !stats.isDirectory();
    const stamp = `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
    try {
      if (this.#seen.get(path)?.stamp !== stamp) this.#seen.set(path, { stamp, version: versionOf(onDisk(path)) });
      return this.#seen.get(path)?.version !== this.exact(path, original);
    } catch {
      // One file that cannot be read must not take the list with it.
      return true;
    }
  }

  /** `step` stands in for the steps after the entry `replacesFrom`. */
  #add(stored: string, step: Step, replacesFrom = Number.POSITIVE_INFINITY): void {
    const path = this.pathOf(stored);
    // It was in another folder of the workspace, which is not open now.
    if (!isAbsolute(stored) && !this.workspace.contains(path)) return;
    const steps = this.steps.get(path) ?? [];
    while ((steps.at(-1)?.at ?? 0) > replacesFrom) steps.pop();
    steps.push(step);
    this.steps.delete(path);
    this.steps.set(path, steps);
    this.#seen.delete(path);
    if (steps[0]?.before === step.after) this.#changed.delete(path);
    else this.#changed.add(path);
  }
}
