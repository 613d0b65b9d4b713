import { statSync } from "node:fs";
import * as z from "zod/mini";
import { headWithin } from "../context/tokens";
import { PlainError } from "../errors";
import { labelOf, RIPGREP_SECONDS, ripgrep } from "../workspace/ripgrep";
import { wholeLines } from "./lines";
import { defineTool } from "./tool";
import { globMatcher, scopeOf, shownPath } from "./tool-path";

/** More than this is better narrowed down than read. */
const MOST_TOKENS = 5000;
const NOTE_TOKENS = 60;
const MOST_OUTPUT_CHARACTERS = 4 * 2 ** 20;
const MOST_PATTERN_CHARACTERS = 10_000;
const MOST_CONTEXT_LINES = 50;
const FORMAT = [
  "--with-filename",
  "--line-number",
  "--no-heading",
  "--no-context-separator",
  "--color=never",
  "--crlf",
  "--no-mmap",
  "--max-columns=300",
  "--max-columns-preview",
];

export const searchTool = defineTool({
  name: "search",
  description: "Search file contents for a ripgrep regex.",
  input: z.object({
    pattern: z.string(),
    path: z.optional(z.string()),
    glob: z.optional(z.string()),
    context: z.optional(z.number()),
  }),
  parallel: true,
  target: ({ pattern }) => pattern,
  async prepare({ pattern, path, glob, context = 0 }, { workspace, budgetTokens, signal }) {
    if (pattern.length > MOST_PATTERN_CHARACTERS || pattern.includes("\0"))
      throw new PlainError(`The pattern must have at most ${MOST_PATTERN_CHARACTERS} characters, and no NUL.`);
    const scope = scopeOf(workspace, path);
    const matches = await globMatcher(glob, workspace.label(scope.path));
    const around = Math.max(0, Math.min(MOST_CONTEXT_LINES, Math.floor(context)));
    const options = [...FORMAT, ...extensionFilter(glob), `--context=${around}`, `--regexp=${pattern}`];
    return {
      access: { kind: "read", path: scope.path },
      async run() {
        const paths = scope.paths();
        const stats = statSync(scope.path);
        if (!stats.isFile() && !stats.isDirectory()) throw new PlainError("Only files and folders can be searched.");
        const { text, cut } = await ripgrep(workspace, {
          options,
          paths,
          mostCharacters: MOST_OUTPUT_CHARACTERS,
          signal,
        });
        const found = [...byFile(text)].filter(([label]) => matches(label) && !workspace.ignored(label));
        const whole = found
          .sort(([a], [b]) => (a < b ? -1 : 1))
          .map(([label, lines]) => `${shownPath(label)}\n${lines}`);
        const note = cut && `[stopped early: ${CUT[cut]}; narrow it with path or glob]`;
        const all = whole.join("").trimEnd() || "No matches.";
        const fitting = headWithin(all, Math.min(budgetTokens, MOST_TOKENS) - NOTE_TOKENS);
        const output = note ? `${all}\n${note}` : all;
        if (fitting.length === all.length) return { text: output };
        const count = `${cut ? "over " : ""}${found.length} files match`;
        return { text: output, lean: `${wholeLines(fitting)}[cut here: ${count}; narrow the pattern, path or glob]` };
      },
    };
  },
});

const CUT = { size: "too many matches", time: `it took ${RIPGREP_SECONDS} s` };

/** ripgrep's own `--glob` would override .gitignore, so it is only told the extension, as a file type, which does not. */
function extensionFilter(glob = ""): string[] {
  const extension = /^[^!{}]*(\.\w+|\.\{\w+(,\w+)+\})$/.exec(glob)?.[1];
  return extension ? [`--type-add=wanted:*${extension}`, "--type=wanted"] : [];
}

/** Each record is a path, a NUL and a numbered line. Only the path can hold a line break. */
function byFile(output: string): Map<string, string> {
  const files = new Map<string, string>();
  for (let at = 0; ; ) {
    const split = output.indexOf("\0", at);
    const end = output.indexOf("\n", split);
    if (split === -1 || end === -1) return files;
    const label = labelOf(output.slice(at, split).replace(BINARY_NOTICES, ""));
    files.set(label, `${files.get(label) ?? ""}${output.slice(split + 1, end).trimEnd()}\n`);
    at = end + 1;
  }
}

/** The one kind of line that ripgrep prints with no NUL. It would otherwise count as part of the next path. */
const BINARY_NOTICES = /^.*\(found "\\0" byte around offset \d+\)\r?\n/s;
