import * as z from "zod/mini";
import { PlainError } from "../base/errors";
import type { LineRange } from "../base/line-changes";
import { headWithin } from "../base/tokens";
import { withLf } from "../workspace/text-file";
import { versionOf } from "./file-version";
import { lineAt, skipLines, wholeLines } from "./lines";
import { withLineMarks } from "./markers";
import { NOTEBOOK_HELP, openNotebook } from "./notebook";
import { readImage, readPdf } from "./read-media";
import { type CallContext, defineTool, type ToolOutput } from "./tool";
import { missing, toolPath } from "./tool-path";

/** Room for the longest header. */
const HEADER_TOKENS = 100;
const NOT_UTF8 = "not UTF-8: \uFFFD stands for bytes that could not be decoded, and only ASCII lines can be edited";

interface Range {
  first: number;
  limit?: number;
}

export const readFileTool = defineTool({
  name: "read_file",
  description:
    "Read text, an image, a PDF or a notebook. offset and limit count lines (PDF: pages). A «line N» mark gives the next line's number and is not in the file.",
  input: z.object({ path: z.string(), offset: z.optional(z.number()), limit: z.optional(z.number()) }),
  parallel: true,
  target: ({ path }, workspace) => workspace.label(path),
  async prepare({ path: given, offset = 1, limit }, context) {
    const path = toolPath(context.workspace, given);
    if (offset < 0 || (limit !== undefined && limit < 1))
      throw new PlainError("offset and limit count lines, and start at 1.");
    const range = { first: Math.max(1, Math.floor(offset)), limit: limit && Math.floor(limit) };
    const read = /\.(png|jpe?g|gif|webp|pdf)$/i.test(path) ? readMedia : readText;
    return { access: { kind: "read", path }, run: () => read(path, range, context) };
  },
});

async function readMedia(path: string, range: Range, context: CallContext): Promise<ToolOutput> {
  const label = context.workspace.label(path);
  const bytes = context.workspace.readBytes(path);
  if (!bytes) throw missing(label);
  return /\.pdf$/i.test(path) ? readPdf(label, bytes, context, range) : readImage(label, bytes, context);
}

async function readText(path: string, range: Range, { workspace, budgetTokens }: CallContext): Promise<ToolOutput> {
  const text = await workspace.readText(path);
  if (text === undefined) throw missing(workspace.label(path));
  const notebook = openNotebook(path, text);
  const remarks = [notebook && NOTEBOOK_HELP, workspace.garbled(path, text) && NOT_UTF8];
  const version = versionOf(text);
  const within = (tokens: number) => {
    const { body, position, ranges } = page(notebook?.text ?? text, range, Math.max(1, tokens - HEADER_TOKENS));
    const header = [...position, ...remarks].filter(Boolean).join("; ");
    return { text: [header && `[${header}]`, body].filter(Boolean).join("\n"), facts: { read: path, version, ranges } };
  };
  return { ...within(budgetTokens), within };
}

/** The lines that fit. For a part of the text, `position` says where it lies and how to read on. */
function page(text: string, { first, limit }: Range, tokens: number) {
  if (text === "") return { body: "", position: ["empty file"] };
  const total = lineAt(text, text.length - 1);
  if (first > total) throw new PlainError(`offset ${first} is past the end: the file has ${total} lines.`);
  const start = skipLines(text, 0, first - 1);
  const wanted = text.slice(start, limit === undefined ? text.length : skipLines(text, start, limit));
  const marked = (part: string) => withLineMarks(withLf(part), first);

  // The marks take room too, so the text gives up as many characters as they push out.
  const unmarked = headWithin(wanted, tokens);
  const withMarks = marked(unmarked);
  const fitting = unmarked.slice(0, unmarked.length - (withMarks.length - headWithin(withMarks, tokens).length));
  if (fitting.length === text.length) return { body: withMarks, position: [] };

  const cutShort = fitting.length < wanted.length;
  const shown = cutShort ? wholeLines(fitting) : wanted;
  const last = first - 1 + lineAt(shown, shown.length - 1);
  const position = [
    `lines ${first}-${last} of ${total}`,
    cutShort &&
      !shown.endsWith("\n") &&
      `the line is cut after ${shown.length} characters, a command can show the rest`,
    cutShort && last < total && `read on with offset ${last + 1}`,
  ];
  return { body: marked(shown), position, ranges: [[first, last] satisfies LineRange] };
}
