import { statSync } from "node:fs";
import * as z from "zod/mini";
import { PlainError } from "../base/errors";
import { headWithin } from "../base/tokens";
import { labelOf, RIPGREP_SECONDS, ripgrep } from "../workspace/ripgrep";
import { wholeLines } from "./lines";
import { defineTool, type ToolOutput } from "./tool";
import { globMatcher, scopeOf, shownPath } from "./tool-path";

/** More than this is better narrowed down than read. */
const MAX_TOKENS = 5000;
const NOTE_TOKENS = 60;
const MAX_OUTPUT_CHARACTERS = 4 * 2 ** 20;
const MAX_PATTERN_CHARACTERS = 10_000;
const MAX_CONTEXT_LINES = 50;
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
    if (pattern.length > MAX_PATTERN_CHARACTERS || pattern.includes("\0"))
      throw new PlainError(`The pattern must have at most ${MAX_PATTERN_CHARACTERS} characters, and no NUL.`);
    const scope = scopeOf(workspace, path);
    const matches = await globMatcher(glob, workspace.label(scope.path));
    const around = Math.max(0, Math.min(MAX_CONTEXT_LINES, Math.floor(context)));
    const options = [...FORMAT, ...nameFilter(glob), `--context=${around}`, `--regexp=${pattern}`];
    return {
      access: { kind: "read", path: scope.path },
      async run() {
        const paths = scope.paths();
        const stats = statSync(scope.path);
        if (!stats.isFile() && !stats.isDirectory()) throw new PlainError("Only files and folders can be searched.");
        const output = await ripgrep(workspace, { options, paths, mostCharacters: MAX_OUTPUT_CHARACTERS, signal });
        if (stats.isFile() && output.text && !output.text.includes("\0"))
          return { text: `${workspace.label(scope.path)} is a binary file, and it matches.` };
        const found = [...byFile(output.text)].filter(([label]) => matches(label) && workspace.searchable(label));
        return report(found, output.cut, Math.min(budgetTokens, MAX_TOKENS) - NOTE_TOKENS);
      },
    };
  },
});

const CUT = { size: "too many matches", time: `it took ${RIPGREP_SECONDS} s` };

function report(found: [string, string][], cut: keyof typeof CUT | undefined, tokens: number): ToolOutput {
  found.sort(([a], [b]) => (a < b ? -1 : 1));
  const all = found.map(([label, lines]) => shownPath(label) + lines).join("\n") || "No matches.";
  const text = cut ? `${all}\n[stopped early: ${CUT[cut]}; give a narrower path]` : all;
  const fitting = headWithin(all, tokens);
  if (fitting.length === all.length) return { text };
  const count = `${cut ? "at least " : ""}${found.length} files match`;
  return { text, lean: `${wholeLines(fitting)}[cut here: ${count}; narrow the pattern, path or glob]` };
}

/** Spares ripgrep the files that the glob's last name rules out. As a `--glob` it would override .gitignore; as a type it does not. */
function nameFilter(glob = ""): string[] {
  const name = /^(?!!)(?:[^{]*\/)?([\w*.-]+(?:\{\w+(?:,\w+)+\})?)$/.exec(glob)?.[1];
  return name && !name.includes("**") ? [`--type-add=wanted:${name}`, "--type=wanted"] : [];
}

/** Each record is a path, a NUL and a numbered line. Only the path can hold a line break. */
function byFile(output: string): Map<string, string> {
  const files = new Map<string, string>();
  for (let at = 0; ; ) {
    const split = output.indexOf("\0", at);
    const end = output.indexOf("\n", split);
    if (split === -1 || end === -1) return files;
    const label = labelOf(output.slice(at, split).replace(BINARY_NOTICES, ""));
    files.set(label, `${files.get(label) ?? ""}\n${output.slice(split + 1, end).trimEnd()}`);
    at = end + 1;
  }
}

/** The one kind of line that ripgrep prints with no NUL. It would otherwise count as part of the next path. */
const BINARY_NOTICES = /^.*\(found "\\0" byte around offset \d+\)\r?\n/s;
