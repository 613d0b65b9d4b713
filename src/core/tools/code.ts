import * as z from "zod/mini";
import { PlainError } from "../base/errors";
import { excerpt } from "../base/text";
import type { CodeSymbol, FileEdits, LanguageServers, Place, Position } from "../workspace/language-servers";
import { settlesWithin } from "../workspace/process-wait";
import { withLf } from "../workspace/text-file";
import type { Workspace } from "../workspace/workspace";
import { preparedEdit } from "./apply-change";
import { type CallContext, defineTool, type ToolOutput } from "./tool";
import { missing, shownPath, toolPath } from "./tool-path";

const WAIT_SECONDS = 30;
const MAX_PLACES = 200;
const LINE_TOKENS = 50;
const NOTHING = "Nothing found. This language's server may be missing or still starting; use search.";

const input = z.object({
  action: z.enum(["definition", "references", "symbols", "rename"]),
  path: z.optional(z.string()),
  symbol: z.optional(z.string()),
  line: z.optional(z.number()),
  new_name: z.optional(z.string()),
});

type Input = z.infer<typeof input>;

export const codeTool = (servers: LanguageServers) =>
  defineTool({
    name: "code",
    description:
      "Ask the language server about symbol, as it occurs in path at or near line. symbols: outline path, or without path find symbol in the project.",
    input,
    edits: ({ action }) => action === "rename",
    target: ({ action, path, symbol }, workspace) => `${action} ${symbol || workspace.label(path ?? ".")}`,
    async prepare(call, context) {
      const { workspace } = context;
      const path = call.path ? toolPath(workspace, call.path) : undefined;
      return {
        access: { kind: "read", path: path ?? workspace.root },
        run: () => answer(servers, { ...call, path }, context),
      };
    },
  });

async function answer(servers: LanguageServers, call: Input, context: CallContext): Promise<ToolOutput> {
  const { action, path, symbol, line = 1, new_name: name } = call;
  const { workspace, signal } = context;
  const inTime = async <Result>(request: Promise<Result>): Promise<Result> => {
    if (await settlesWithin(request, WAIT_SECONDS * 1000, signal)) return request;
    signal.throwIfAborted();
    throw new PlainError(`The language server did not answer in ${WAIT_SECONDS} s. Use search.`);
  };
  if (action === "symbols" && !path && symbol)
    return { text: await listed(workspace, await inTime(servers.symbolsNamed(symbol))) };
  if (!path) throw new PlainError("Give path: a file in which the symbol occurs.");
  const text = await workspace.readText(path);
  if (text === undefined) throw missing(workspace.label(path));
  if (action === "symbols") return { text: outline(await inTime(servers.symbolsIn(path))) };

  if (!symbol) throw new PlainError("Give symbol.");
  const place = { path, ...locate(text, symbol, line) };
  if (action !== "rename")
    return {
      text: await listed(workspace, await inTime(servers[action === "definition" ? "definitions" : action](place))),
    };
  if (!name) throw new PlainError("Give new_name.");
  return rename(await inTime(servers.renameEdits(place, name)), context);
}

/** The occurrence of a name that is nearest to a line. Of `a.b`, it is the place of `b`. */
function locate(text: string, symbol: string, near: number): Position {
  const name = symbol.split(/\.|::|->/).at(-1) || symbol;
  const escaped = name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const word = new RegExp(`(?<![\\p{ID_Continue}$])${escaped}(?![\\p{ID_Continue}$])`, "u");
  let best: Position | undefined;
  text.split("\n").forEach((content, line) => {
    const character = content.search(word);
    if (character === -1 || (best && Math.abs(best.line + 1 - near) <= Math.abs(line + 1 - near))) return;
    // Where the whole of `a.b` stands, another `b` on the line is not meant.
    const whole = name === symbol ? -1 : content.indexOf(symbol);
    best = { line, character: whole === -1 ? character : whole + symbol.length - name.length };
  });
  if (!best) throw new PlainError(`${name} does not occur in that file.`);
  return best;
}

/** As a search shows its matches. A file outside the workspace is only named, as reading it takes approval. */
async function listed(workspace: Workspace, found: Place[]): Promise<string> {
  const places = found.filter(({ path }) => !workspace.ignored(path));
  const byFile = new Map<string, Set<number>>();
  for (const { path, line } of places.slice(0, MAX_PLACES)) byFile.set(path, (byFile.get(path) ?? new Set()).add(line));
  const files = [...byFile].map(async ([path, numbers]) => {
    const text =
      workspace.contains(path) && workspace.searchable(path) ? await workspace.readText(path).catch(() => "") : "";
    const lines = text?.split("\n") ?? [];
    const shown = [...numbers].sort((a, b) => a - b).map((at) => `${at + 1}:${excerpt(lines[at] ?? "", LINE_TOKENS)}`);
    return [shownPath(workspace.label(path)), ...shown].join("\n");
  });
  const more = places.length > MAX_PLACES ? [`[${places.length - MAX_PLACES} more]`] : [];
  return [...(await Promise.all(files)), ...more].join("\n") || NOTHING;
}

const outline = (symbols: CodeSymbol[]): string =>
  symbols
    .map(({ depth, kind, name, line, lastLine }) => `${" ".repeat(depth)}${line + 1}-${lastLine + 1} ${kind} ${name}`)
    .join("\n") || NOTHING;

/** Each file is an ordinary edit, so permissions, the ignore list and rewinding all hold. */
async function rename(files: FileEdits[], context: CallContext): Promise<ToolOutput> {
  const { workspace } = context;
  if (files.length === 0) throw new PlainError(NOTHING);
  const steps = files.map(async ({ path, text, edits }) => {
    const before = await workspace.readText(toolPath(workspace, path));
    if (before === undefined || withLf(before) !== withLf(text))
      throw new PlainError(`The editor has not caught up with ${workspace.label(path)} yet. Try again.`);
    return preparedEdit(context, { path, before, after: withEdits(before, edits) });
  });
  const outputs = await context.perform?.(await Promise.all(steps));
  if (!outputs) throw new PlainError("A rename cannot be approved here.");
  return { text: outputs.map(({ text }) => text).join("\n") };
}

function withEdits(text: string, edits: FileEdits["edits"]): string {
  const starts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  const offset = ({ line, character }: Position) => (starts[line] ?? text.length) + character;
  let [result, done] = ["", 0];
  for (const edit of edits.toSorted((a, b) => offset(a.start) - offset(b.start))) {
    result += text.slice(done, offset(edit.start)) + edit.text;
    done = offset(edit.end);
  }
  return result + text.slice(done);
}
