import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { rm, rmdir } from "node:fs/promises";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { setImmediate, setTimeout } from "node:timers/promises";
import { t } from "@vscode/l10n";
import { PlainError } from "../../base/errors";
import { fieldsOf } from "../git";
import { realPath } from "../real-path";
import { isHuge, statsOf } from "./files";
import { asFields, type Difference, differencesIn, type GitOptions, git, type TreeFile } from "./git";
import { type Content, hashOf } from "./versions";

const MAX_NEW_FILES = 500_000;
const MAX_NEW_GIGABYTES = 4;
/** From this many new files on, they go into one pack, and not into a file each. */
const MIN_PACKED_FILES = 500;
/** Git compares each file of a pack with all before it, which takes quadratic time. */
const MAX_PACKED_FILES = 8000;
const PRUNE_AFTER_BYTES = 2 * 2 ** 20;
const LOCK_POLL_MS = 20;
const FILES_BETWEEN_PAUSES = 2000;
/** So many of the largest files can be read at once without asking for their sizes. */
const FEW_BLOBS = 8;
const BLOBS_AT_ONCE = 1000;
const BYTES_AT_ONCE = 16 * 2 ** 20;
const KINDS: Record<string, Content["kind"]> = { "120000": "link", "100755": "executable" };
const PLACEHOLDER = ".carryover-placeholder";
const EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";

/** No line endings, filters or encodings: the bytes as they are. This file outranks the project's .gitattributes. */
const ATTRIBUTES = "* -text -filter -ident -working-tree-encoding\n";
/** For a folder that is no repository, and so may have no .gitignore. */
const INSTALLED_PACKAGES = "node_modules/\n.venv/\n__pycache__/\n";
const CONFIG = `[core]
repositoryformatversion = 0
filemode = ${process.platform !== "win32"}
ignorecase = ${process.platform !== "linux"}
precomposeunicode = true
sharedRepository = 0600
symlinks = true
longpaths = true
autocrlf = false
compression = 1
sparseCheckout = false
ignoreStat = false
trustctime = true
splitIndex = true
[splitIndex]
sharedIndexExpire = now
`;

export interface MirrorOptions {
  home: string;
  root: string;
  chatId: string;
  /** Takes a folder's lock, which other processes respect, if it is free. */
  lock(folder: string): { release(): void } | { heldBy: string };
  signal: AbortSignal;
}

export interface Snapshot {
  tree: string;
  /** Absolute paths of the files that are too large to be in it. */
  huge: string[];
}

const mirrorsIn = (home: string): string => join(home, "checkpoints");

/**
 * A git repository of our own that holds one workspace folder as it was at the latest checkpoint. It tells what a
 * command changed, and what was there before. It keeps no history, and all the chats of that folder share it.
 */
export class Mirror {
  readonly #folder: string;
  /** The top of the user's repository, so that the .gitignore files above the workspace folder count. */
  #top: string | undefined;
  #tooLarge = false;

  constructor(private readonly options: MirrorOptions) {
    this.#folder = join(mirrorsIn(options.home), hashOf(options.root).slice(0, 32));
  }

  get root(): string {
    return this.options.root;
  }

  /** The folder as it is now. It stays readable until the second next one, so that two in a row can be compared. */
  snapshot(): Promise<Snapshot> {
    return this.#locked(async () => {
      if (this.#tooLarge) throw new TooLarge();
      try {
        return await this.#snapshot();
      } catch (error) {
        this.#tooLarge = error instanceof TooLarge;
        if (this.#tooLarge || this.options.signal.aborted) throw error;
        // The mirror is only a copy, so the cure for any damage is to make it again.
        for (const name of ["HEAD", "index", "tree", "objects", "refs"])
          await rm(join(this.#folder, name), { recursive: true, force: true });
        return this.#snapshot();
      }
    });
  }

  /** Paths are absolute. */
  async differences(from: string, to: string): Promise<Difference[]> {
    if (from === to) return [];
    const output = await this.#git(["diff-tree", "-r", "--raw", "-z", "--relative", from, to]);
    return differencesIn(output).map((file) => ({ ...file, path: join(this.root, file.path) }));
  }

  /** Calls `use` with the content of each, in order, holding few in memory. */
  async read(files: (TreeFile | undefined)[], use: (content: Content, index: number) => void): Promise<void> {
    const wanted = files.flatMap((file, index) => (file ? { ...file, index } : []));
    const catFile = (how: string, some: TreeFile[]) =>
      this.#git(["cat-file", `${how}=%(objectsize)`], { input: some.map(({ id }) => `${id}\n`).join("") });
    const sizes = wanted.length > FEW_BLOBS ? String(await catFile("--batch-check", wanted)).split("\n") : [];
    for (let start = 0, end = 0; start < wanted.length; start = end) {
      for (let bytes = 0; end < wanted.length && end - start < BLOBS_AT_ONCE && bytes < BYTES_AT_ONCE; end++)
        bytes += Number(sizes[end]) || 0;
      const output = await catFile("--batch", wanted.slice(start, end));
      let at = 0;
      for (const { mode, index } of wanted.slice(start, end)) {
        const body = output.indexOf("\n", at) + 1;
        const size = Number(output.toString("latin1", at, body));
        if (Number.isNaN(size)) throw new PlainError(`git: ${output.toString("latin1", at, body).trim()}`);
        use({ kind: KINDS[mode] ?? "file", bytes: output.subarray(body, body + size) }, index);
        at = body + size + 1;
      }
    }
  }

  /** Those of the absolute `paths` that a snapshot would hold if they existed. */
  async covered(paths: string[]): Promise<string[]> {
    const inside = paths.filter((path) => this.#inner(path));
    if (inside.length === 0) return [];
    const input = asFields(inside.map((path) => `./${this.#inner(path)}`));
    // It also fails for a path behind a link, and then none counts as covered.
    const output = await this.#git(["check-ignore", "--stdin", "-z"], { input, maxExitCode: 1 }).catch(() => undefined);
    const ignored = new Set(output ? fieldsOf(output).map((path) => join(this.root, path)) : inside);
    return inside.filter((path) => !ignored.has(path));
  }

  /** This chat needs none of its snapshots any more. */
  release(): void {
    // A chat that is open only for reading has taken none, and its writer still needs them.
    if (this.#top === undefined) return;
    for (const name of ["latest", "previous"]) rmSync(this.#refOf(name), { force: true });
  }

  async #snapshot(): Promise<Snapshot> {
    const tracked = this.#top && existsSync(join(this.#folder, "HEAD")) ? [] : await this.#setUp();
    // Only the holder of our own lock runs git here, so this one was left by a crash.
    rmSync(join(this.#folder, "index.lock"), { force: true });
    const [changed, added] = await Promise.all([
      this.#git(["diff-files", "--raw", "-z", "--relative"]).then(differencesIn),
      this.#untracked(),
    ]);
    const nested = await this.#inNestedRepositories(added);
    const paths = new Set([...changed.map(({ path }) => path), ...added, ...nested, ...tracked]);
    const { kept, dropped, huge, bytes } = await this.#sort([...paths].filter((path) => !path.endsWith("/")));
    const indexed = new Set(changed.map(({ path }) => path));
    const removed = dropped.filter((path) => indexed.has(path) || path.endsWith(PLACEHOLDER));

    let tree = this.#note("tree");
    if (!tree || kept.length + removed.length > 0) {
      rmSync(join(this.#folder, "tree"), { force: true });
      if (removed.length > 0)
        await this.#git(["update-index", "--force-remove", "-z", "--stdin"], { input: asFields(removed) });
      const packing = kept.length >= MIN_PACKED_FILES && !tree && (await this.#packsInBulk());
      const options = packing ? ["-c", "core.bigFileThreshold=1"] : [];
      const update = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
      for (let start = 0; start < kept.length; start += MAX_PACKED_FILES)
        await this.#git([...options, ...update], { input: asFields(kept.slice(start, start + MAX_PACKED_FILES)) });
      const growth = tree ? Number(this.#note("growth")) + bytes + removed.length * 4096 : 0;
      tree = String(await this.#git(["write-tree", "--missing-ok"])).trim();
      this.#write("tree", tree);
      this.#write("growth", String(growth));
    }
    this.#keep(tree);
    if (Number(this.#note("growth")) > PRUNE_AFTER_BYTES) {
      await this.#git(["prune", "--expire=now"]);
      this.#write("growth", "0");
    }
    return { tree, huge };
  }

  /** Gives the files that the user's repository tracks although its rules would ignore them. */
  async #setUp(): Promise<string[]> {
    const { root, home, signal } = this.options;
    const theirs = (...args: string[]) => git(args, { cwd: root, signal, maxExitCode: 128 });
    const [where, ignoredRoot, tracked] = await Promise.all([
      theirs("rev-parse", "--show-toplevel", "--git-path", "info/exclude"),
      theirs("check-ignore", "."),
      theirs("ls-files", "-z", "--cached", "--ignored", "--exclude-standard"),
    ]);
    const [top, exclude] = ignoredRoot.length > 0 ? [] : String(where).trim().split(/\r?\n/);
    this.#top = top && exclude ? realPath(resolve(top)) : root;
    const own = exclude ? readOrEmpty(resolve(root, exclude)) : INSTALLED_PACKAGES;
    const ourHome = this.#inner(realPath(home), this.#top)?.replace(/[*?[\\]/g, "\\$&");
    for (const name of ["objects", "refs", "info", "chats"])
      mkdirSync(join(this.#folder, name), { recursive: true, mode: 0o700 });
    // The index names files from the top, so it is of no use once that has moved.
    if (this.#note("top") !== this.#top)
      for (const name of ["index", "tree"]) rmSync(join(this.#folder, name), { force: true });
    this.#write("top", this.#top);
    this.#write("config", CONFIG);
    this.#write("info/attributes", ATTRIBUTES);
    this.#write("info/exclude", `${own}\n${ourHome ? `/${ourHome}/\n` : ""}`);
    this.#write(join("chats", this.options.chatId), "");
    this.#write("HEAD", "ref: refs/heads/unused\n");
    return fieldsOf(tracked);
  }

  async #untracked(): Promise<string[]> {
    return fieldsOf(await this.#git(["ls-files", "-z", "--others", "--exclude-standard"]));
  }

  /** Git lists a submodule or a nested repository as `name/`, and looks inside only once the index has a file there. */
  async #inNestedRepositories(listed: string[], entered = new Set<string>()): Promise<string[]> {
    const folders = listed.filter((path) => path.endsWith("/") && !entered.has(path));
    if (folders.length === 0) return [];
    const placeholders = folders.map((folder) => folder + PLACEHOLDER);
    const entries = placeholders.map(
      (path) => `100644 ${EMPTY_BLOB}\t${this.#inner(join(this.root, path), this.#top)}`,
    );
    await this.#git(["update-index", "--add", "--replace", "-z", "--index-info"], { input: asFields(entries) });
    const inside = await this.#untracked();
    const deeper = await this.#inNestedRepositories(inside, new Set([...entered, ...folders]));
    return [...placeholders, ...inside, ...deeper];
  }

  /** Git gives up at the first file that it cannot store, so those are sorted out beforehand. */
  async #sort(paths: string[]) {
    const sorted = { kept: [] as string[], dropped: [] as string[], huge: [] as string[], bytes: 0 };
    const links = new Map<string, boolean>();
    const isBehindLink = (path: string): boolean => {
      const folder = path.slice(0, Math.max(0, path.lastIndexOf("/")));
      if (folder && !links.has(folder))
        links.set(folder, isBehindLink(folder) || Boolean(statsOf(join(this.root, folder))?.isSymbolicLink()));
      return links.get(folder) ?? false;
    };
    if (paths.length > MAX_NEW_FILES) throw new TooLarge();
    for (const [index, path] of paths.entries()) {
      if (index % FILES_BETWEEN_PAUSES === FILES_BETWEEN_PAUSES - 1) await setImmediate();
      const file = join(this.root, path);
      const stats = isBehindLink(path) ? undefined : statsOf(file);
      if (isHuge(stats)) sorted.huge.push(file);
      const storable = stats?.isSymbolicLink() || (stats?.isFile() && !isHuge(stats) && isReadable(file));
      sorted[storable ? "kept" : "dropped"].push(path);
      if (storable) sorted.bytes += Math.max(stats?.size ?? 0, 4096);
    }
    if (sorted.bytes > MAX_NEW_GIGABYTES * 2 ** 30) throw new TooLarge();
    return sorted;
  }

  /** Before 2.37, `update-index` would write one pack for each file. */
  async #packsInBulk(): Promise<boolean> {
    const [major = 0, minor = 0] = (String(await this.#git(["version"])).match(/\d+/g) ?? []).map(Number);
    return major > 2 || minor >= 37;
  }

  /** References keep a chat's two latest trees from being pruned. */
  #keep(tree: string): void {
    const latest = readOrEmpty(this.#refOf("latest"));
    if (latest) this.#write(this.#refOf("previous"), latest);
    this.#write(this.#refOf("latest"), `${tree}\n`);
  }

  #refOf(name: string): string {
    return join(this.#folder, "refs", `${this.options.chatId}.${name}`);
  }

  async #locked<Result>(work: () => Promise<Result>): Promise<Result> {
    const { signal } = this.options;
    for (const end = performance.now() + 60_000; ; await setTimeout(LOCK_POLL_MS, undefined, { signal })) {
      const lock = this.options.lock(this.#folder);
      if ("release" in lock) return work().finally(lock.release);
      if (performance.now() > end) throw new PlainError(t("The checkpoints are in use by {0}.", lock.heldBy));
    }
  }

  #git(args: string[], options: Partial<GitOptions> = {}): Promise<Buffer> {
    // Without the pad, glibc gives memory back to the system after each file, which triples the time of a first snapshot.
    const env = {
      MALLOC_TOP_PAD_: "4000000",
      GIT_DIR: this.#folder,
      GIT_WORK_TREE: this.#top ?? (this.#note("top") || this.root),
    };
    return git(args, { cwd: this.root, env, signal: this.options.signal, ...options });
  }

  /** With "/". Undefined for a path that is not inside. */
  #inner(path: string, folder = this.root): string | undefined {
    const inner = relative(folder, path).replaceAll(sep, "/");
    return inner && !/^\.\.(\/|$)/.test(inner) && !isAbsolute(inner) ? inner : undefined;
  }

  #note(name: string): string {
    return readOrEmpty(join(this.#folder, name));
  }

  #write(name: string, text: string): void {
    writeFileSync(resolve(this.#folder, name), text, { mode: 0o600 });
  }
}

class TooLarge extends PlainError {
  constructor() {
    super(
      t("The folder has more than {0} files or {1} GB that git does not ignore.", MAX_NEW_FILES, MAX_NEW_GIGABYTES),
    );
  }
}

/** Gives up a deleted chat's claim on the mirrors. One that no chat is left to use is deleted. */
export async function leaveMirrors(home: string, chatId: string): Promise<void> {
  for (const name of existsSync(mirrorsIn(home)) ? readdirSync(mirrorsIn(home)) : []) {
    const folder = join(mirrorsIn(home), name);
    if (!existsSync(join(folder, "chats", chatId))) continue;
    for (const path of [`chats/${chatId}`, `refs/${chatId}.latest`, `refs/${chatId}.previous`])
      await rm(join(folder, path), { force: true });
    if (readdirSync(join(folder, "chats")).length === 0)
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
  await rmdir(mirrorsIn(home)).catch(() => {});
}

const readOrEmpty = (path: string): string => (statsOf(path) ? readFileSync(path, "utf8") : "");

function isReadable(path: string): boolean {
  try {
    accessSync(path, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}
