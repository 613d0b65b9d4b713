// Turns the lines of one branch into what happened, in an order that makes a valid conversation.
import { existsSync } from "node:fs";
import { basename, dirname, join, win32 } from "node:path";
import type { ReplyBlock } from "../../models/messages";
import type { Facts, ResultEntry, UserEntry } from "../entries";
import { type TranslatedCall, translateCall } from "./calls";
import { type Branch, blocksOf, type SourceBlock, type SourceLine, sourceLines } from "./source-lines";

export interface SourceMedia {
  mediaType: string;
  base64: string;
}

/** `lines` are the ids of the source's lines, by which a summary names the first message that it leaves in place. */
export type Happening = { at: number; lines: string[] } & (
  | {
      kind: "user";
      origin: UserEntry["origin"];
      text: string;
      media: SourceMedia[];
      files: { label: string; text: string }[];
      command?: true;
    }
  | { kind: "reply"; model: string; content: ReplyBlock[] }
  | ({ kind: "result"; media: SourceMedia[]; facts?: Facts; fullOutput?: string; subagent?: string } & Pick<
      ResultEntry,
      "callId" | "tool" | "target" | "text" | "outcome"
    >)
  | { kind: "context" | "error"; text: string }
  | { kind: "summary"; text: string; manual: boolean; keepsFrom?: string; tokensBefore?: number; tokensAfter?: number }
);
export type HappeningOf<Kind> = Extract<Happening, { kind: Kind }>;

/** Claude Code puts these in the user's messages. The first are for its own model or screen, the others are news. */
const NOT_CONTENT = /^(<(system-reminder|local-command-\w+)>|\[Request interrupted by user)/;
const NOT_TYPED = /^<(bash-\w+|task-notification|ide_\w+|teammate-message|user-prompt-submit-hook)[ >]/;
const COMMAND = /^<command-(name|message)>/;
const REASON_FOLLOWS = "the user said:\n";

const tagged = (text: string, tag: string): string => text.split(`<${tag}>`)[1]?.split(`</${tag}>`)[0]?.trim() ?? "";

const textsOf = (blocks: SourceBlock[]): string[] =>
  blocks.flatMap(({ type, text }) => (type === "text" && text?.trim() ? text : []));

const mediaOf = (blocks: SourceBlock[]): SourceMedia[] =>
  blocks.flatMap(({ source }) =>
    source?.data && source.media_type ? { mediaType: source.media_type, base64: source.data } : [],
  );

/** Another agent or a timer may send a message, which must not come to bind as the user's words do. */
const fromElsewhere = ({ origin, attachment }: SourceLine): boolean =>
  ((origin ?? attachment?.origin)?.kind ?? "human") !== "human";

/** What the user typed in a message: for a slash command, its name and arguments. */
export function typedText(line: SourceLine, content = line.message?.content): string {
  if (line.isMeta || line.isCompactSummary || fromElsewhere(line)) return "";
  return textsOf(blocksOf(content))
    .filter((text) => !NOT_CONTENT.test(text.trimStart()) && !NOT_TYPED.test(text.trimStart()))
    .map((text) =>
      COMMAND.test(text) ? `${tagged(text, "command-name")} ${tagged(text, "command-args")}`.trim() : text,
    )
    .join("\n\n");
}

/** Without the sentences around it, which send the model to Claude Code's own files. */
function summaryText(message: string): string {
  const start = /^Summary:\s*/m.exec(message);
  const text = start ? message.slice(start.index + start[0].length) : message;
  const end = text.search(
    /^(If you need specific details from before compaction|(Please c|C)ontinue the conversation from where)/m,
  );
  return (end < 0 ? text : text.slice(0, end)).trim();
}

export async function* readChat(path: string, branch: Branch): AsyncGenerator<Happening> {
  const reader = new Reader(path);
  for await (const line of sourceLines(path, (number) => branch.lines.has(number))) if (line) yield* reader.take(line);
  yield* reader.endStep();
}

class Reader {
  #at = 0;
  readonly #lines: string[] = [];
  #callCount = 0;
  #boundary: SourceLine["compactMetadata"];
  /** A reply comes as a line for each block, and results may come between them. So a step is held until the next. */
  #reply: (HappeningOf<"reply"> & { id?: string }) | undefined;
  readonly #calls = new Map<string, TranslatedCall & { id: string; outcome?: Happening[] }>();
  #after: Happening[] = [];

  constructor(private readonly path: string) {}

  take(line: SourceLine): Happening[] {
    this.#at = Date.parse(line.timestamp ?? "") || this.#at;
    this.#lines.push(line.uuid ?? "");
    // A line that is not a message goes with the next one that is.
    const place = { at: this.#at, lines: line.message ? this.#lines.splice(0) : [] };
    const blocks = blocksOf(line.message?.content);
    if (line.subtype === "compact_boundary") this.#boundary = line.compactMetadata;
    else if (line.isCompactSummary) return [...this.endStep(), this.#summary(textsOf(blocks).join("\n"), place)];
    else if (line.type === "assistant") return this.#takeReply(line, blocks, place);
    else if (line.type === "user") this.#takeMessage(line, blocks, "prompt", place);
    else if (line.subtype === "local_command") this.#dropCommand();
    else if (line.attachment?.type === "queued_command")
      this.#takeMessage(line, blocksOf(line.attachment.prompt), "steer", place);
    else if (line.attachment?.type === "file") this.#takeFile(line.attachment);
    return [];
  }

  endStep(): Happening[] {
    const results = [...this.#calls.values()].flatMap(({ id, name, target, outcome }): Happening[] => {
      const at = this.#reply?.at ?? 0;
      return (
        outcome ?? [
          {
            kind: "result",
            at,
            lines: [],
            callId: id,
            tool: name,
            target,
            text: "",
            outcome: "interrupted",
            media: [],
          },
        ]
      );
    });
    const step = [...(this.#reply?.content.length ? [this.#reply] : []), ...results, ...this.#after];
    [this.#reply, this.#after] = [undefined, []];
    this.#calls.clear();
    return step;
  }

  #summary(message: string, place: Place): Happening {
    const { trigger, preTokens, postTokens, preservedSegment } = this.#boundary ?? {};
    this.#boundary = undefined;
    const sizes = { tokensBefore: preTokens, tokensAfter: postTokens };
    return {
      kind: "summary",
      ...place,
      text: summaryText(message),
      manual: trigger === "manual",
      keepsFrom: preservedSegment?.headUuid,
      ...sizes,
    };
  }

  #takeReply(line: SourceLine, blocks: SourceBlock[], place: Place): Happening[] {
    const { id, model = "" } = line.message ?? {};
    if (line.isApiErrorMessage) this.#after.push({ kind: "error", ...place, text: textsOf(blocks).join("\n") });
    if (line.isApiErrorMessage || model === "<synthetic>") return [];
    const ended = id && id === this.#reply?.id ? [] : this.endStep();
    this.#reply ??= { kind: "reply", at: place.at, lines: [], id, model, content: [] };
    const { content, lines } = this.#reply;
    lines.push(...place.lines);
    for (const { type, text, thinking, id, name, input = {} } of blocks) {
      if (type === "text" && text?.trim()) content.push({ type, text });
      // It was signed for another history, so it is there to be read and is never sent.
      else if (thinking?.trim()) content.push({ type: "reasoning", text: thinking, provider: "import", data: null });
      else if (type === "tool_use" && id && name && !this.#calls.has(id)) {
        const call = { ...translateCall(name, input), id: `imported_${++this.#callCount}` };
        this.#calls.set(id, call);
        content.push({ type, id: call.id, name: call.name, input: call.input });
      }
    }
    return ended;
  }

  #takeMessage(line: SourceLine, blocks: SourceBlock[], origin: "prompt" | "steer", place: Place): void {
    const results = blocks.filter(({ type }) => type === "tool_result");
    for (const block of results) this.#takeResult(line, block, place);
    // A result whose call is not open is on another branch, and so is what came with it.
    if (results.some(({ tool_use_id = "" }) => !this.#calls.has(tool_use_id))) return;
    const texts = textsOf(blocks);
    const last = this.#after.at(-1);
    if (texts[0]?.startsWith("<local-command-std")) this.#dropCommand();
    const expands = line.isMeta && (line.sourceToolUseID || (last?.kind === "user" && last.command));
    for (const text of texts)
      if (!NOT_CONTENT.test(text.trimStart()) && (expands || fromElsewhere(line) || NOT_TYPED.test(text.trimStart())))
        this.#after.push({ kind: "context", ...place, text });
    const [text, media] = [typedText(line, blocks), line.isMeta ? [] : mediaOf(blocks)];
    const command = COMMAND.test(texts[0] ?? "") ? { command: true as const } : {};
    if (text || media.length > 0)
      this.#after.push({ kind: "user", ...place, origin, text, media, files: [], ...command });
  }

  /** One such as /model, which Claude Code answered itself, was not said to the model. */
  #dropCommand(): void {
    const last = this.#after.at(-1);
    if (last?.kind === "user" && last.command) this.#after.pop();
  }

  #takeFile({ displayPath, filename = "", content }: NonNullable<SourceLine["attachment"]>): void {
    const [prompt, text] = [this.#after.findLast((one) => one.kind === "user"), content?.file?.content];
    if (text) prompt?.files.push({ label: displayPath ?? filename, text });
  }

  #takeResult(line: SourceLine, { tool_use_id = "", content, is_error }: SourceBlock, place: Place): void {
    const call = this.#calls.get(tool_use_id);
    if (!call || call.outcome) return;
    const blocks = blocksOf(content);
    const text = textsOf(blocks).join("\n");
    const { answers, agentId, persistedOutputPath } = line.toolUseResult ?? {};
    const reason = is_error ? (text.split(REASON_FOLLOWS)[1] ?? (line.holdsPersonsWords ? text : "")) : "";
    const refused = line.toolDenialKind || (is_error && text.startsWith("The user doesn't want to"));
    const outcome =
      line.toolCallEnded === "stopped_during_run" ? "interrupted" : refused ? "refused" : is_error ? "failed" : "done";
    const words = (refused ? reason : Object.values(answers ?? {}).join("\n")).trim().toWellFormed();
    const said: Happening[] = words
      ? [{ kind: "user", ...place, origin: refused ? "refusal" : "answer", text: words, media: [], files: [] }]
      : [];
    call.outcome = [
      ...said,
      {
        ...{
          kind: "result",
          ...place,
          callId: call.id,
          tool: call.name,
          target: call.target,
          outcome,
          media: mediaOf(blocks),
        },
        text: outcome === "interrupted" ? "" : text,
        facts: outcome === "done" ? call.facts : undefined,
        fullOutput: persistedOutputPath && this.#beside("tool-results", persistedOutputPath),
        subagent: agentId && this.#beside("subagents", `agent-${agentId}.jsonl`),
      },
    ];
  }

  /** A line may name any path, but only the chat's own folder is read. */
  #beside(folder: string, path: string): string | undefined {
    const found = join(dirname(this.path), basename(this.path, ".jsonl"), folder, win32.basename(path));
    return existsSync(found) ? found : undefined;
  }
}

type Place = Pick<Happening, "at" | "lines">;
