import { join, relative, sep } from "node:path";
import type { Workspace } from "../workspace/workspace";
import { GUARDED_FILES, ownFiles, privateFolders } from "./guarded-files";
import type { Guard } from "./guards";

/** The limits of the file tools, as the sandbox takes them: gitignore patterns for each workspace folder, and paths. */
export function sandboxRules(guards: Guard[], workspace: Workspace, home: string) {
  const [reads, edits] = [limitsOf(guards, "read", workspace), limitsOf(guards, "edit", workspace)];
  return {
    unreadable: [...workspace.ignorePatterns(), ...reads.patterns],
    unwritable: edits.patterns,
    guarded: GUARDED_FILES,
    unreadablePaths: [...privateFolders(home), join(home, "chats"), ...reads.paths],
    unwritablePaths: [...ownFiles(home, workspace), ...edits.paths],
  };
}

function limitsOf(guards: Guard[], subject: Guard["subject"], { roots }: Workspace) {
  const limits = { patterns: [] as string[], paths: [] as string[] };
  for (const { path, below } of guards.flatMap((guard) => (guard.subject === subject && guard.places) || [])) {
    const isWithin = (inner: string, outer: string) => join(inner, sep).startsWith(join(outer, sep));
    const root = roots.find((folder) => isWithin(path, folder));
    const above = roots.some((folder) => isWithin(folder, path));
    if (root) limits.patterns.push(join("/", relative(root, path) || (below ? "" : "*"), below).replaceAll(sep, "/"));
    // A rule on the whole disk, or on the home folder, must not take the system's own programs from a command.
    else if (above) limits.patterns.push(...(below === "" ? ["/*"] : below.startsWith("**/") ? [below] : []));
    else limits.paths.push(path);
  }
  return limits;
}
