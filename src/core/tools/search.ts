import { statSync } from "node:fs";
import * as z from "zod/mini";
import { PlainError } from "../base/errors";
import { headWithin } from "../base/tokens";
import { type Cut, labelOf, RIPGREP_SECONDS, ripgrep } from "../workspace/ripgrep";
import { wholeLines } from "./lines";
import { defineTool, type ToolOutput } from "./tool";
import { scopeOf, shownPath } from "./tool-path";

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
  description: "Search file contents for a ripgrep regex; (?i) ignores case. context: lines around each match.",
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
    const scope = await scopeOf(workspace, path, glob);
    const around = Math.max(0, Math.min(MAX_CONTEXT_LINES, Math.floor(context)));
    const encoding = workspace.editor?.encoding?.label(scope.path) ?? "auto";
    const options = [
      ...FORMAT,
      `--encoding=${encoding}`,
      ...nameFilter(glob),
      `--context=${around}`,
      `--regexp=${pattern}`,
    ];
    return {
      access: { kind: "read", path: scope.path },
      async run() {
        const paths = scope.paths();
        const stats = statSync(scope.path);
        if (!stats.isFile() && !stats.isDirectory()) throw new PlainError("Only files and folders can be searched.");
        const matches = new Matches((label) => scope.matches(label) && workspace.searchable(label));
        const cut = await ripgrep(workspace, {
          options,
          paths,
          signal,
          take: (text) => matches.take(text),
          lacks: (label) => scope.matches(label) && !matches.byFile.has(label),
        });
        if (stats.isFile() && matches.onlyBinary)
          return { text: `${workspace.label(scope.path)} is a binary file, and it matches.` };
        return report([...matches.byFile], cut, Math.min(budgetTokens, MAX_TOKENS) - NOTE_TOKENS);
      },
    };
  },
});

const NOT_UTF8 = " [not UTF-8: only its ASCII text can be searched]";
const CUT = { size: "too many matches", time: `it took ${RIPGREP_SECONDS} s` };

function report(found: [string, string][], cut: Cut | undefined, tokens: number): ToolOutput {
  found.sort(([a], [b]) => (a < b ? -1 : 1));
  const heading = (label: string, lines: string) => shownPath(label) + (lines.includes("\uFFFD") ? NOT_UTF8 : "");
  const all = found.map(([label, lines]) => heading(label, lines) + lines).join("\n") || "No matches.";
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

/** Gathers the wanted files' lines as they arrive, so that those of other files do not count towards the limit. */
class Matches {
  readonly byFile = new Map<string, string>();
  #unread = "";
  #size = 0;
  #last?: { label: string; wanted: boolean };

  constructor(private readonly wanted: (label: string) => boolean) {}

  get onlyBinary(): boolean {
    return !this.#last && this.#unread !== "";
  }

  /** Each record is a path, a NUL and a numbered line. Only the path can hold a line break. */
  take(text: string): boolean {
    const output = this.#unread + text;
    for (let at = 0; ;) {
      const split = output.indexOf("\0", at);
      const end = output.indexOf("\n", split);
      if (split === -1 || end === -1) {
        this.#unread = output.slice(at);
        return this.#size <= MAX_OUTPUT_CHARACTERS;
      }
      const label = labelOf(output.slice(at, split).replace(BINARY_NOTICES, ""));
      if (this.#last?.label !== label) this.#last = { label, wanted: this.wanted(label) };
      if (this.#last.wanted) {
        this.byFile.set(label, `${this.byFile.get(label) ?? ""}\n${output.slice(split + 1, end).trimEnd()}`);
        this.#size += end - at;
      }
      at = end + 1;
    }
  }
}

/** The one kind of line that ripgrep prints with no NUL. It would otherwise count as part of the next path. */
const BINARY_NOTICES = /^.*\(found "\\0" byte around offset \d+\)\r?\n/s;
