import * as z from "zod/mini";
import { PlainError } from "../base/errors";
import { headWithin } from "../base/tokens";
import { withLf } from "../workspace/text-file";
import { lineAt, skipLines, wholeLines } from "./lines";
import { defineTool } from "./tool";
import { missing, toolPath } from "./tool-path";

/** Room for the longest header. */
const HEADER_TOKENS = 60;

export const readFileTool = defineTool({
  name: "read_file",
  description: "Read a text file, or limit lines from line offset.",
  input: z.object({ path: z.string(), offset: z.optional(z.number()), limit: z.optional(z.number()) }),
  parallel: true,
  target: ({ path }, workspace) => workspace.label(path),
  async prepare({ path: given, offset = 1, limit }, { workspace, budgetTokens }) {
    const path = toolPath(workspace, given);
    if (offset < 0 || (limit !== undefined && limit < 1))
      throw new PlainError("offset and limit count lines, and start at 1.");
    return {
      access: { kind: "read", path },
      async run() {
        const text = await workspace.readText(path);
        if (text === undefined) throw missing(workspace.label(path));
        return { text: page(text, Math.max(1, Math.floor(offset)), limit, budgetTokens), facts: { read: path } };
      },
    };
  },
});

/** A whole file goes as it is. A part gets one line on top that says where it lies and how to read on. */
function page(text: string, first: number, limit: number | undefined, tokens: number): string {
  if (text === "") return "[empty file]";
  const start = skipLines(text, 0, first - 1);
  const end = limit === undefined ? text.length : skipLines(text, start, Math.floor(limit));
  const wanted = text.slice(start, end);
  const fitting = headWithin(wanted, Math.max(1, tokens - HEADER_TOKENS));
  if (fitting.length === text.length) return withLf(text);

  const total = lineAt(text, text.length - 1);
  if (first > total) throw new PlainError(`offset ${first} is past the end: the file has ${total} lines.`);
  const shown = fitting.length === wanted.length ? wanted : wholeLines(fitting);
  const last = first - 1 + lineAt(shown, shown.length - 1);
  const cutShort = shown.length < wanted.length;
  const header = [
    `lines ${first}-${last} of ${total}`,
    cutShort &&
      !shown.endsWith("\n") &&
      `the line is cut after ${shown.length} characters, a command can show the rest`,
    cutShort && last < total && `read on with offset ${last + 1}`,
  ];
  return `[${header.filter(Boolean).join("; ")}]\n${withLf(shown)}`;
}
