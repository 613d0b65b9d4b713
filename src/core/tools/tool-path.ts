import { existsSync } from "node:fs";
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

/** Where a listing or a search looks: the given path, or every folder of the workspace. */
export function scopeOf(workspace: Workspace, path: string | undefined): { path: string; paths(): string[] } {
  if (!path) return { path: workspace.root, paths: () => workspace.roots };
  const resolved = toolPath(workspace, path);
  const paths = () => {
    if (!existsSync(resolved)) throw missing(workspace.label(resolved));
    return [resolved];
  };
  return { path: resolved, paths };
}

/** A glob without a slash matches names at any depth; one with a slash starts at the workspace or at `folder`. */
export async function globMatcher(glob: string | undefined, folder: string): Promise<(label: string) => boolean> {
  if (!glob) return () => true;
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
  return (label) => test(label) !== negated;
}

/** Keeps a name with a line break or an escape in it from posing as several lines of output. */
export const shownPath = (label: string): string => (/\p{Cc}/u.test(label) ? JSON.stringify(label) : label);
