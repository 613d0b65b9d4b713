import { join, sep } from "node:path";
import { defaultHome } from "../journal/folders";
import type { Workspace } from "../workspace/workspace";

/** Files and folders, at any depth, that grant permissions or that another program runs without being asked. */
const GUARDED = [
  ".vscode/settings.json",
  ".vscode/tasks.json",
  ".vscode/launch.json",
  ".vscode/mcp.json",
  ".mcp.json",
  ".cursor/mcp.json",
  ".claude/settings.json",
  ".claude/settings.local.json",
  ".claude/hooks",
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
const GUARDED_NAMES = /\.code-workspace\/$|\/\.claude\/settings[^/]*\.json\/$|\/code[^/]*\/user\/[^/]+\.json\/$/;

/** `path` is resolved and inside the workspace. */
export function isGuarded(path: string, workspace: Workspace): boolean {
  const [label, whole] = [comparable(`/${workspace.label(path)}`), comparable(path)];
  if (GUARDED_NAMES.test(label) || GUARDED.some((name) => label.includes(`/${name}/`))) return true;
  // A guarded name may be a symlink to this file, or to a folder above it.
  const names = workspace.roots.flatMap((root) => GUARDED.map((name) => join(root, name)));
  const own = ["settings.json", "hooks.json", "mcp.json"].map((name) => join(defaultHome(), name));
  return names.concat(own).some((name) => leadsTo(name, whole, workspace));
}

function leadsTo(name: string, path: string, workspace: Workspace): boolean {
  try {
    return path.startsWith(comparable(workspace.resolve(name)));
  } catch {
    // A name that cannot be resolved leads nowhere.
    return false;
  }
}

/** As the most lenient file system reads it: in any case, and on Windows without a stream name or trailing dots. */
const comparable = (path: string): string =>
  `${path.replaceAll(sep, "/").normalize("NFKC").toLowerCase()}/`.replace(/(::\$data|[. ]+)\//g, "/");
