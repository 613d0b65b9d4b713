import { join, sep } from "node:path";
import { realPath } from "../workspace/real-path";
import type { Workspace } from "../workspace/workspace";

/** Files and folders, at any depth, that grant permissions or that another program runs without being asked. */
export const GUARDED_FILES = [
  ".vscode/settings.json",
  ".vscode/tasks.json",
  ".vscode/launch.json",
  ".vscode/mcp.json",
  ".mcp.json",
  ".cursor/mcp.json",
  ".claude/settings.json",
  ".claude/settings.local.json",
  ".claude/hooks",
  ".claude/agents",
  ".claude/commands",
  ".claude/skills",
  ".claude.json",
  ".devcontainer",
  ".devcontainer.json",
  ".git",
  ".git/hooks",
  ".git/config",
  ".gitconfig",
  ".githooks",
  ".husky",
  ".pre-commit-config.yaml",
  "lefthook.yml",
  ".envrc",
  ".npmrc",
  ".yarnrc.yml",
  ".ssh",
  ".profile",
  ".bashrc",
  ".bash_profile",
  ".zshrc",
  ".zshenv",
  ".zprofile",
];
const OWN_SETTINGS = ["settings.json", "hooks.json", "mcp.json", "allowed.json", "programs"];
const GUARDED_NAMES = /\.code-workspace\/$|\/\.claude\/settings[^/]*\.json\/$|\/code[^/]*\/user\/[^/]+\.json\/$/;

/** The folders of Carryover's own that hold secrets: sign-ins, and copies of every project's files. */
export const privateFolders = (home: string): string[] => [
  join(home, "programs", "sign-ins"),
  join(home, "checkpoints"),
];

/** `path` is resolved. */
export const isPrivate = (path: string, home: string): boolean =>
  privateFolders(home).some((name) => leadsTo(name, path));

/** All of Carryover's own folder is guarded, unless the workspace lies in it. */
export const ownFiles = (home: string, workspace: Workspace): string[] =>
  leadsTo(home, workspace.root) ? OWN_SETTINGS.map((name) => join(home, name)) : [home];

/** `path` is resolved and inside the workspace. */
export function isGuarded(path: string, workspace: Workspace, home: string): boolean {
  const label = comparable(`/${workspace.label(path)}`);
  if (GUARDED_NAMES.test(label) || GUARDED_FILES.some((name) => label.includes(`/${name}/`))) return true;
  // A guarded name may be a symlink to this file, or to a folder above it.
  const names = workspace.roots.flatMap((root) => GUARDED_FILES.map((name) => join(root, name)));
  return names.concat(ownFiles(home, workspace)).some((name) => leadsTo(name, path));
}

function leadsTo(name: string, path: string): boolean {
  try {
    return comparable(path).startsWith(comparable(realPath(name)));
  } catch {
    // A name that cannot be resolved leads nowhere.
    return false;
  }
}

/** As the most lenient file system reads it: in any case, and on Windows without a stream name or trailing dots. */
const comparable = (path: string): string =>
  `${path.replaceAll(sep, "/").normalize("NFKC").toLowerCase()}/`.replace(/(::\$data|[. ]+)\//g, "/");
