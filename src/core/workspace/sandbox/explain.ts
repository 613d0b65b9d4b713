// What the model is told when the sandbox stands in a command's way.
import { lstatSync, renameSync } from "node:fs";

export const WAY_OUT = "To ask the user to run it outside the sandbox, call again with outside_sandbox: true.";

const LIMITS =
  "This ran in the sandbox, which may be the cause. There a command writes only in the workspace, temporary folders and tool caches, and not to files that launch programs, such as .git/config or .vscode. It cannot read the ignore list or key stores, sees no other command's processes or the machine's sockets, and reaches other hosts only through HTTP_PROXY.";

/** The system reports no blocks as such. These are its own texts for the errors that a block gives. */
const FILE_ERROR = /read-only file system|: permission denied|: operation not permitted|resource busy/i;
const OTHER_ERROR =
  /permission denied|operation not permitted|network is unreachable|name resolution|could not resolve|no such process|\.sock\b|UnknownHostException|\bE(ROFS|ACCES|PERM|AI_AGAIN|NETUNREACH|XDEV)\b/i;

/** `blocked` is what the sandbox is known to have refused. */
export function explainBlocks(blocked: string[], output: string, failed: boolean, hidden: string[]): string[] {
  const suspect =
    FILE_ERROR.test(output) || (failed && (OTHER_ERROR.test(output) || hidden.some((path) => output.includes(path))));
  const lines = blocked.length === 0 && suspect ? [LIMITS] : blocked;
  return lines.length > 0 ? [...lines, WAY_OUT] : [];
}

/** Takes a guarded file that a command has made out of effect. It is renamed, so that nothing is lost. */
export function setAside(path: string): string[] {
  if (!exists(path)) return [];
  let aside = `${path}.blocked`;
  for (let count = 2; exists(aside); count++) aside = `${path}.blocked${count}`;
  renameSync(path, aside);
  return [`In the sandbox, a command may not create ${path}, which can launch programs. It is now ${aside}.`];
}

function exists(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
}
