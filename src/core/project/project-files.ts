import { isUtf8 } from "node:buffer";
import { type BigIntStats, readdirSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, sep } from "node:path";
import { t } from "@vscode/l10n";
import { messageOf } from "../base/errors";
import { realPath } from "../workspace/real-path";
import type { Workspace } from "../workspace/workspace";
import type { PersonalFolders } from "./personal-folders";
import type { ProjectHost } from "./project-host";

/** File times are coarse: a second change this soon after the first may leave them as they were. */
const SETTLE_MS = 50;

export interface ProjectFile {
  /** With symlinks resolved. */
  path: string;
  label: string;
  /** No BOM, and LF line ends. */
  text: string;
}

/** Reports a fault on a line of one file. */
export type Complain = (line: number, problem: string) => void;

function statOf(path: string): BigIntStats | undefined {
  try {
    return statSync(path, { bigint: true, throwIfNoEntry: false });
  } catch {
    // A loop of links, or a file where a folder should be.
    return undefined;
  }
}

/** Keeps a value for as long as its file or folder is unchanged. */
class StatCache<Value> {
  private readonly values = new Map<string, { stamp: string; value: Value }>();

  get(path: string, stats: BigIntStats, compute: () => Value): Value {
    const stamp = `${stats.ino} ${stats.ctimeNs} ${stats.mtimeNs} ${stats.size}`;
    const known = this.values.get(path);
    if (known?.stamp === stamp) return known.value;
    const value = compute();
    if (Math.abs(Date.now() - Number(stats.ctimeMs)) > SETTLE_MS) this.values.set(path, { stamp, value });
    return value;
  }
}

/** Parses each version of a file once. */
export function oncePerFile<Value>(parse: (file: ProjectFile) => Value): (file: ProjectFile) => Value {
  const parsed = new WeakMap<ProjectFile, Value>();
  return (file) => {
    if (!parsed.has(file)) parsed.set(file, parse(file));
    return parsed.get(file) as Value;
  };
}

/** Something wrong with a set-up file. `text` names the file. */
export interface Fault {
  text: string;
  path: string;
  label: string;
  line?: number;
}

interface ReadOptions {
  /** The user's own file, which may lie anywhere. The ignore list holds only for its imports. */
  personal?: boolean;
  /** Takes the reason for leaving an import out. */
  importedBy?(problem: string): void;
}

/** Finds and reads set-up files. It runs after every file that the agent reads, so what is unchanged costs a stat. */
export class ProjectFiles {
  readonly workspace: Workspace;
  readonly personal?: PersonalFolders;
  private readonly listings = new StatCache<Map<string, string>>();
  private readonly texts = new StatCache<ProjectFile | undefined>();
  private readonly parentsByRoot = new Map<string, string[]>();

  /** `warn` is for what happens to a program as it runs, and `fault` for what is wrong in a file. */
  constructor(
    host: Pick<ProjectHost, "workspace" | "personal">,
    readonly warn: (text: string) => void,
    private readonly fault: (fault: Fault) => void,
  ) {
    this.workspace = host.workspace;
    this.personal = host.personal;
  }

  complain({ path, label }: { path: string; label: string }): Complain {
    return (line, problem) => this.fault({ path, label, line, text: `${label}:${line}: ${problem}` });
  }

  /** As short as it can be while it still resolves to the same file. */
  label(path: string): string {
    const { workspace, personal } = this;
    if (workspace.contains(path)) return workspace.label(path);
    if (this.inRepository(path)) return slashed(relative(workspace.root, path));
    return personal && isBelow(path, personal.home) ? `~/${slashed(relative(personal.home, path))}` : path;
  }

  /** The folders above `root` up to its repository's root, outermost first. The home folder is never one of them. */
  parents(root: string): string[] {
    let parents = this.parentsByRoot.get(root);
    if (parents) return parents;
    const home = realPath(this.personal?.home ?? homedir());
    parents = [];
    for (let folder = root; !statOf(join(folder, ".git")); parents.unshift(folder)) {
      folder = dirname(folder);
      if (folder === dirname(folder) || folder === home || isBelow(home, folder)) {
        parents = [];
        break;
      }
    }
    this.parentsByRoot.set(root, parents);
    return parents;
  }

  /** The workspace's folders and their parents. */
  topFolders(order?: "nearest first"): string[] {
    const chains = this.workspace.roots.map((root) => [...this.parents(root), root]);
    return [...new Set(chains.flatMap((chain) => (order ? chain.toReversed() : chain)))];
  }

  /** The file `path` under `folder`, or, if that is a folder, the files in it whose path there `holds` matches. */
  collect(folder: string, path: string, holds: RegExp | undefined, personal: boolean): string[] {
    return this.find(folder, [path]).flatMap((top) =>
      holds
        ? this.walk(top, { personal }).filter((one) => one === top || holds.test(slashed(relative(top, one))))
        : top,
    );
  }

  /** Those of `paths` that exist in Claude Code's personal folder. */
  findPersonal(paths: string[]): string[] {
    return this.personal ? this.find(this.personal.claude, paths) : [];
  }

  /** Those of `paths`, written with "/", that exist under `folder` in any letter case. */
  find(folder: string, paths: string[]): string[] {
    const top = this.listing(folder);
    return paths.flatMap((path) => {
      let found: string | undefined = folder;
      for (const part of path.toLowerCase().split("/")) {
        const name: string | undefined = found && (found === folder ? top : this.listing(found)).get(part);
        found = found && name && join(found, name);
      }
      return found ?? [];
    });
  }

  /** The files at or below `path`, in order. It follows links, but only as far as `read` would. */
  private walk(path: string, options: ReadOptions = {}, visited = new Set<string>()): string[] {
    if (!statOf(path)?.isDirectory()) return [path];
    const real = this.admit(path, options);
    if (!real || visited.has(real)) return [];
    visited.add(real);
    return this.children(path).flatMap((child) => this.walk(child, options, visited));
  }

  children(folder: string): string[] {
    return [...this.listing(folder).values()].map((name) => join(folder, name));
  }

  /** One that is ignored, or lies outside the workspace's repository, is left out and reported. */
  read(path: string, options: ReadOptions = {}): ProjectFile | undefined {
    const real = this.admit(path, options);
    return real ? this.readUnchecked(real) : undefined;
  }

  /** For a file that is the user's own, or that the user has approved. */
  readUnchecked(path: string, maxMegabytes = 1): ProjectFile | undefined {
    const stats = statOf(path);
    if (!stats?.isFile()) return undefined;
    return this.texts.get(path, stats, () => {
      const label = this.label(path);
      try {
        if (stats.size > maxMegabytes * 2 ** 20) throw new Error(t("{0} is larger than {1} MB.", label, maxMegabytes));
        const bytes = readFileSync(path);
        if (!isUtf8(bytes) || bytes.includes(0))
          throw new Error(t("{0} is not UTF-8 text, but binary, UTF-16 or in an older encoding.", label));
        return { path, label, text: new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n") };
      } catch (error) {
        this.leftOut(path, t("{0} It was left out.", messageOf(error)));
        return undefined;
      }
    });
  }

  private leftOut(path: string, text: string): void {
    this.fault({ path, label: this.label(path), text });
  }

  private inRepository(path: string): boolean {
    return this.workspace.roots.some((root) => isBelow(path, this.parents(root)[0] ?? root));
  }

  private admit(path: string, { personal, importedBy }: ReadOptions) {
    const { workspace } = this;
    const refused = importedBy ?? ((text: string) => this.leftOut(path, text));
    try {
      const real = workspace.resolve(path);
      if (!personal && !workspace.contains(real) && !this.inRepository(real))
        refused(t("{0} is outside the workspace, so it was left out.", real));
      else if ((!personal || importedBy) && workspace.ignored(real))
        refused(t("{0} is on the ignore list, so it was left out.", this.label(real)));
      else if (statOf(real)) return real;
      else refused(t("{0} is a link that leads nowhere.", this.label(path)));
    } catch (error) {
      refused(t("{0} cannot be read: {1}", path, messageOf(error)));
    }
    return undefined;
  }

  /** The names in a folder, by their lower-case form. Where two differ only in case, the one in capitals wins. */
  private listing(folder: string): Map<string, string> {
    const stats = statOf(folder);
    if (!stats?.isDirectory()) return new Map();
    return this.listings.get(folder, stats, () => {
      const names = new Map<string, string>();
      try {
        for (const name of readdirSync(folder).sort())
          if (!names.has(name.toLowerCase())) names.set(name.toLowerCase(), name);
      } catch (error) {
        this.leftOut(folder, t("{0} cannot be read: {1}", folder, messageOf(error)));
      }
      return names;
    });
  }
}

export const slashed = (path: string): string => path.replaceAll(sep, "/");

export const isBelow = (path: string, folder: string): boolean => path.startsWith(join(folder, sep));
