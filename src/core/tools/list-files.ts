import * as z from "zod/mini";
import { estimateTokens, headWithin } from "../base/tokens";
import { filesUnder } from "../workspace/ripgrep";
import type { Workspace } from "../workspace/workspace";
import { lineAt, wholeLines } from "./lines";
import { defineTool } from "./tool";
import { scopeOf, shownPath } from "./tool-path";

/** A listing is for finding the way, so it takes less than a file may. */
const MAX_TOKENS = 3000;
const NOTE_TOKENS = 50;

export const listFilesTool = defineTool({
  name: "list_files",
  description: "List files recursively, without git-ignored ones.",
  input: z.object({ path: z.optional(z.string()), glob: z.optional(z.string()) }),
  parallel: true,
  target: ({ path, glob }, workspace) => [workspace.label(path ?? "."), glob].filter(Boolean).join(" "),
  async prepare({ path, glob }, { workspace, budgetTokens, signal }) {
    const scope = await scopeOf(workspace, path, glob);
    const folder = workspace.label(scope.path);
    return {
      access: { kind: "read", path: scope.path },
      async run() {
        const { files, complete } = await filesUnder(workspace, scope.paths(), signal, scope.matches);
        const tokens = Math.min(budgetTokens, MAX_TOKENS) - NOTE_TOKENS;
        const text = listing(workspace, files, folder === "." ? 0 : folder.length + 1, tokens);
        return { text: complete ? text : `${text}\n[incomplete: too many files; give a narrower path]` };
      },
    };
  },
});

/** Opens folders level by level, smallest first, while the listing fits. Those left closed show their file count. */
function listing(workspace: Workspace, files: string[], from: number, tokens: number): string {
  const entriesOf = (paths: string[], start: number) => [...grouped(paths, start)];
  const shown = new Map(entriesOf(files, from));
  const cost = (entries: Entry[]) => entries.reduce((sum, entry) => sum + estimateTokens(lineOf(entry)) + 1, 0);
  let left = tokens - cost([...shown]);
  for (let level = [...shown]; level.length > 0;) {
    const folders = level.filter(([name]) => name.endsWith("/")).sort((a, b) => a[1].length - b[1].length);
    level = [];
    for (const folder of folders) {
      const inner = entriesOf(folder[1], folder[0].length);
      const growth = cost(inner) - cost([folder]);
      if (growth > Math.max(0, left)) continue;
      left -= growth;
      shown.delete(folder[0]);
      for (const entry of inner) {
        shown.set(...entry);
        level.push(entry);
      }
    }
  }

  const entries = [...shown].sort(([a], [b]) => (a < b ? -1 : 1));
  // A line takes a token at least, so later ones cannot be shown and need not be checked against the ignore list.
  const lines = entries.filter(([name], index) => index > tokens || !workspace.ignored(name)).map(lineOf);
  const text = lines.join("\n");
  if (text === "") return "No files.";
  const fitting = headWithin(text, tokens);
  if (fitting.length === text.length) return text;
  const head = wholeLines(fitting).trimEnd();
  return `${head}\n[${lines.length - lineAt(head, head.length)} more; narrow it with path or glob]`;
}

/** A file, or a folder (its name ends in "/") with all the files below it. */
type Entry = [name: string, files: string[]];

function grouped(files: string[], from: number): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const file of files) {
    const name = file.slice(0, file.indexOf("/", from) + 1) || file;
    if (!groups.get(name)?.push(file)) groups.set(name, [file]);
  }
  return groups;
}

const lineOf = ([name, files]: Entry): string =>
  name.endsWith("/") ? `${shownPath(name)} (${files.length} files)` : shownPath(name);
