import { type BigIntStats, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { t } from "@vscode/l10n";
import { messageOf } from "../base/errors";
import { decode } from "../workspace/text-file";
import type { Workspace } from "../workspace/workspace";

const MAX_BYTES = 1024 * 1024;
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

/** Finds and reads set-up files. It runs after every file that the agent reads, so what is unchanged costs a stat. */
export class ProjectFiles {
  private readonly listings = new StatCache<Map<string, string>>();
  private readonly texts = new StatCache<ProjectFile | undefined>();

  constructor(
    readonly workspace: Workspace,
    readonly warn: (text: string) => void,
  ) {}

  complain(file: { label: string }): Complain {
    return (line, problem) => this.warn(`${file.label}:${line}: ${problem}`);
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

  /** The files below `folder`, in order, through links but never out of the workspace. */
  walk(folder: string, visited = new Set<string>()): string[] {
    const real = this.admit(folder);
    if (!real || visited.has(real)) return [];
    visited.add(real);
    return this.children(folder).flatMap((path) => (statOf(path)?.isDirectory() ? this.walk(path, visited) : path));
  }

  children(folder: string): string[] {
    return [...this.listing(folder).values()].map((name) => join(folder, name));
  }

  /** A file of the repository. One that lies outside the workspace or is ignored is left out, with a warning. */
  read(path: string, warn = this.warn): ProjectFile | undefined {
    const real = this.admit(path, warn);
    return real ? this.readUnchecked(real) : undefined;
  }

  /** For a file that is the user's own, or that the user has approved. */
  readUnchecked(path: string): ProjectFile | undefined {
    const stats = statOf(path);
    if (!stats?.isFile()) return undefined;
    return this.texts.get(path, stats, () => {
      const label = this.workspace.label(path);
      try {
        if (stats.size > MAX_BYTES) throw new Error(t("{0} is larger than 1 MB.", label));
        return { path, label, text: decode(readFileSync(path), label).replace(/\r\n?/g, "\n") };
      } catch (error) {
        this.warn(t("{0} It was left out.", messageOf(error)));
        return undefined;
      }
    });
  }

  private admit(path: string, warn = this.warn): string | undefined {
    const { workspace } = this;
    try {
      const real = workspace.resolve(path);
      if (!workspace.contains(real)) warn(t("{0} is outside the workspace, so it was left out.", real));
      else if (!workspace.ignored(real)) return real;
      else warn(t("{0} is on the ignore list, so it was left out.", workspace.label(real)));
    } catch (error) {
      warn(t("{0} cannot be read: {1}", path, messageOf(error)));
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
        this.warn(t("{0} cannot be read: {1}", folder, messageOf(error)));
      }
      return names;
    });
  }
}

export const lineAt = (text: string, offset: number): number => text.slice(0, offset).split("\n").length;
