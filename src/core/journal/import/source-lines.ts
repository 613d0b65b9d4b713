// Claude Code stores a chat as JSON lines that form a tree: a rewind or an edited prompt starts a new branch.
import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import * as z from "zod/mini";
import { linesOf } from "../../base/lines-of";

const MAX_LINE_BYTES = 256 * 2 ** 20;

/** The format is not published and changes often, so a field of another type counts as missing. */
const maybe = <Shape extends z.ZodMiniType>(shape: Shape) => z.catch(z.optional(shape), undefined);
const [text, flag, number] = [
  maybe(
    z.pipe(
      z.string(),
      z.transform((one) => one.toWellFormed()),
    ),
  ),
  maybe(z.boolean()),
  maybe(z.number()),
];

const leaf = { type: text, text, source: maybe(z.object({ media_type: text, data: text })) };
const contentOf = <Shape extends z.ZodMiniType>(block: Shape) => maybe(z.union([z.array(block), text]));
const block = z.object({
  ...leaf,
  ...{ thinking: text, id: text, name: text, input: maybe(z.record(z.string(), z.unknown())) },
  ...{ tool_use_id: text, is_error: flag, content: contentOf(z.object(leaf)) },
});

const origin = maybe(z.object({ kind: text }));

const line = z.object({
  ...{ type: text, subtype: text, timestamp: text, cwd: text, customTitle: text, aiTitle: text },
  ...{ uuid: text, parentUuid: text, logicalParentUuid: text, isSidechain: flag },
  ...{ isMeta: flag, isCompactSummary: flag, isApiErrorMessage: flag, sourceToolUseID: text, origin },
  ...{ toolDenialKind: text, toolCallEnded: text, holdsPersonsWords: flag },
  message: maybe(z.object({ id: text, model: text, content: contentOf(block) })),
  toolUseResult: maybe(
    z.object({ agentId: text, persistedOutputPath: text, answers: maybe(z.record(z.string(), z.string())) }),
  ),
  attachment: maybe(
    z.object({
      ...{ type: text, origin, prompt: contentOf(block), displayPath: text, filename: text },
      content: maybe(z.object({ file: maybe(z.object({ content: text })) })),
    }),
  ),
  compactMetadata: maybe(
    z.object({
      trigger: text,
      preTokens: number,
      postTokens: number,
      preservedSegment: maybe(z.object({ headUuid: text })),
    }),
  ),
});

export type SourceLine = z.infer<typeof line>;
export type SourceBlock = z.infer<typeof block>;

export const blocksOf = (content: string | SourceBlock[] | undefined): SourceBlock[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);

/** Undefined stands for a damaged line. Those that are not `wanted` are not parsed. */
export async function* sourceLines(
  path: string,
  wanted: (number: number) => boolean = () => true,
  range?: { start: number; end: number },
): AsyncGenerator<SourceLine | undefined> {
  const decoder = new TextDecoder();
  let number = 0;
  for await (const bytes of linesOf(createReadStream(path, range), MAX_LINE_BYTES)) {
    if (!wanted(number++)) continue;
    yield bytes && isUtf8(bytes) ? parsed(decoder.decode(bytes)) : undefined;
  }
}

function parsed(json: string): SourceLine | undefined {
  try {
    return json.trim() ? line.parse(JSON.parse(json)) : {};
  } catch {
    return undefined;
  }
}

export interface Branch {
  /** The numbers of its lines, from 0. */
  lines: Set<number>;
  summaries: number;
  title?: string;
  /** Lines that could not be read, and messages that are on other branches. */
  damaged: number;
  abandoned: number;
}

interface Node {
  number: number;
  parent?: Node;
  /** The id of the reply that it is a part of. */
  reply?: string;
  kind: "message" | "result" | "summary" | "other";
}

function kindOf({ type, message, isCompactSummary }: SourceLine): Node["kind"] {
  if (isCompactSummary) return "summary";
  if (blocksOf(message?.content).some((block) => block.type === "tool_result")) return "result";
  return type === "user" || type === "assistant" ? "message" : "other";
}

/** The branch that the chat ended on. In a subagent's own file, all lines are marked as a side chain. */
export async function lastBranch(path: string, ofSubagent: boolean): Promise<Branch> {
  const nodes = new Map<string, Node>();
  const titles: Pick<SourceLine, "customTitle" | "aiTitle"> = {};
  let [number, damaged] = [-1, 0];
  let last: Node | undefined;
  for await (const line of sourceLines(path)) {
    number++;
    if (!line) damaged++;
    titles.customTitle = line?.customTitle ?? titles.customTitle;
    titles.aiTitle = line?.aiTitle ?? titles.aiTitle;
    if (!line?.uuid || nodes.has(line.uuid) || (line.isSidechain && !ofSubagent)) continue;
    const parentId = line.parentUuid ?? line.logicalParentUuid;
    const kind = kindOf(line);
    // Where the parent is lost, the line before stands in, so that no history is cut off.
    const startsOver = !parentId && line.subtype !== "compact_boundary";
    const parent = startsOver ? undefined : (nodes.get(parentId ?? "") ?? last);
    const node = { number, parent, kind, reply: line.type === "assistant" ? line.message?.id : undefined };
    nodes.set(line.uuid, node);
    last = node;
  }

  const all = [...nodes.values()];
  const chain = new Set<Node>();
  const leaf = all.findLast(({ kind }) => kind !== "other");
  for (let node = leaf; node; node = node.parent) chain.add(node);
  const replies = new Set([...chain].map(({ reply }) => reply).filter(Boolean));
  // The calls of one reply, and their results, hang side by side, so only one of each is on the chain.
  const belongs = (node: Node) =>
    chain.has(node) ||
    node.kind === "result" ||
    replies.has(node.reply) ||
    (node.kind === "other" && node.number > (leaf?.number ?? Infinity));
  return {
    lines: new Set(all.filter(belongs).map(({ number }) => number)),
    summaries: [...chain].filter(({ kind }) => kind === "summary").length,
    title: titles.customTitle ?? titles.aiTitle,
    damaged,
    abandoned: new Set(
      all.filter((node) => node.kind === "message" && !belongs(node)).map((node) => node.reply ?? node),
    ).size,
  };
}
