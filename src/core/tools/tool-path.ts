import { existsSync } from "node:fs";
import { resolve, sep } from "node:path";
import { PlainError } from "../base/errors";
import type { Workspace } from "../workspace/workspace";

export const ignoredReason = (label: string): string =>
  `${label} is on the user's ignore list. Do not reach it another way; ask the user for what you need from it.`;

/** Resolves a path from the model. The ignore list holds for a symlink's own name as well as for its target. */
export function toolPath(workspace: Workspace, path: string): string {
  const resolved = workspace.resolve(path);
  if (workspace.ignored(path) || (resolved !== path && workspace.ignored(resolved)))
    throw new PlainError(ignoredReason(workspace.label(path)));
  return resolved;
}

export const missing = (label: string): PlainError =>
  new PlainError(`${label} does not exist. Find the right path with list_files.`);

interface SearchScope {
  /** The given path, or the first folder of the workspace. */
  path: string;
  /** Where to walk. Call it once the read is approved. */
  paths(): string[];
  matches(label: string): boolean;
}

/** Where a listing or a search looks: the given path, or every folder of the workspace, narrowed by the glob. */
export async function scopeOf(workspace: Workspace, given?: string, glob?: string): Promise<SearchScope> {
  const path = given ? toolPath(workspace, given) : workspace.root;
  const whole = given ? [path] : workspace.roots;
  const { matches, base } = await parseGlob(glob, workspace.label(path));
  const paths = () => {
    if (!existsSync(path)) throw missing(workspace.label(path));
    if (!base) return whole;
    // The glob's plain start spares the walk through the rest of a large tree. It must not lead out, even by a symlink.
    const starts = [...new Set([workspace.root, path].map((folder) => resolve(folder, base)))].filter(
      (start) => whole.some((folder) => start.startsWith(folder + sep)) && existsSync(start),
    );
    const [start] = starts;
    const inner = start && starts.length === 1 && !`${path}${sep}`.startsWith(resolve(workspace.root, base) + sep);
    return inner && workspace.resolve(start) === start ? starts : whole;
  };
  return { path, paths, matches };
}

/** A glob without a slash matches names at any depth; one with a slash starts at the workspace or at `folder`. */
async function parseGlob(
  glob: string | undefined,
  folder: string,
): Promise<Pick<SearchScope, "matches"> & { base?: string }> {
  if (!glob) return { matches: () => true };
  // A glob becomes a backtracking regular expression, whose cost is a power of its wildcards.
  const wildcards = (part: string) => part.match(/\*+/g)?.length ?? 0;
  if (glob.length > 500 || wildcards(glob) > 10 || glob.split(/[/,]/).some((name) => wildcards(name) > 3))
    throw new PlainError("The glob is too complex: use at most 500 characters and 10 wildcards, 3 in one name.");
  const { default: picomatch } = await import("picomatch");
  const negated = glob.startsWith("!");
  const pattern = negated ? glob.slice(1) : glob;
  // Parentheses are part of a name, as in `app/(auth)`, and not a group.
  const matches = picomatch(pattern.replace(/(?<!\\)[()|+]/g, "\\$&") || "*", { dot: true });
  const prefix = `${folder}/`;
  const test = pattern.includes("/")
    ? (label: string) => matches(label) || (label.startsWith(prefix) && matches(label.slice(prefix.length)))
    : (label: string) => matches(label.slice(label.lastIndexOf("/") + 1));
  return { matches: (label) => test(label) !== negated, base: /^(?:[\w@. -]+\/)+/.exec(glob)?.[0] };
}

/** Keeps a name with a line break or an escape in it from posing as several lines of output. */
export const shownPath = (label: string): string => (/\p{Cc}/u.test(label) ? JSON.stringify(label) : label);
