import { t } from "@vscode/l10n";
import { sum } from "../base/text";
import { estimateTokens } from "../base/tokens";
import type { ReportedUsage } from "./billing";
import type { ReplyBlock } from "./messages";
import { ModelError, type Reply, type SendOptions, type StopReason } from "./port";

/** A block that is still arriving. The `text` of a call is the JSON of its input. */
export type Part =
  | { type: "text"; text: string }
  | { type: "reasoning"; text: string; provider: string; data: Record<string, unknown> }
  | { type: "tool_use"; text: string; id: string; name: string; input?: unknown };

/** A call reports its progress each time that it has grown by this many characters. */
const PROGRESS_STEP = 1000;

export function parseInput(json: string, whenBlank: unknown = {}): object | undefined {
  try {
    const input: unknown = json.trim() ? JSON.parse(json) : whenBlank;
    return input && typeof input === "object" && !Array.isArray(input) ? input : undefined;
  } catch {
    return undefined;
  }
}

function finish(part: Part, stop: StopReason): ReplyBlock[] {
  if (part.type === "reasoning") return [part];
  // Anthropic's API refuses a blank text block when it is sent back.
  if (part.type === "text") return part.text.trim() ? [part] : [];
  const { id, name } = part;
  const input = parseInput(part.text, part.input ?? {});
  if (name && (input || stop === "length")) return [{ type: "tool_use", id, name, input: input ?? {} }];
  if (stop !== "complete" && stop !== "paused") return [];
  if (!name) throw malformedReply();
  throw new ModelError("transient", t("The model's call to {0} was not valid JSON.", name));
}

export const malformedReply = (): ModelError => new ModelError("transient", t("The server's reply was malformed."));

/** A reply as it streams in, in no provider's format. */
export class ReplyDraft {
  readonly parts: Part[] = [];
  /** Undefined until the server has begun to answer. */
  usage: ReportedUsage | undefined;
  /** Set when the content is whole. `calls` is a complete reply that says it has some. */
  stop: StopReason | "calls" | undefined;
  /** The protocol's last event has arrived. */
  ended = false;
  readonly #sources = new Map<string, string>();

  constructor(private readonly listener: Pick<SendOptions, "onDelta" | "onProgress"> = {}) {}

  /** Grows with every piece of content. */
  get size(): number {
    return sum(this.parts, ({ text }) => text.length + 1);
  }

  open<Opened extends Part>(part: Opened): Opened {
    this.parts.push(part);
    return part;
  }

  write(part: Part, text: string | null | undefined): void {
    if (!text) return;
    const steps = () => Math.floor(part.text.length / PROGRESS_STEP);
    const before = steps();
    part.text += text;
    if (part.type !== "tool_use") this.listener.onDelta?.(part.type === "text" ? "text" : "thinking", text);
    else if (steps() > before) this.listener.onProgress?.(t("Writing a call to {0}: {1} kB", part.name, steps()));
  }

  /** Counts are running totals, so a later one replaces an earlier one. Gateways send 0 for "unchanged". */
  count(usage: ReportedUsage = {}): void {
    const given = Object.entries(usage).filter(([, value]) => value || value === false);
    this.usage = { ...this.usage, ...Object.fromEntries(given) };
  }

  /** A page that the provider's web search drew on. */
  cite(url: string, title: string | null | undefined): void {
    this.#sources.set(url, title ?? "");
  }

  /** The output is estimated if the reply broke off, or the server did not count it. */
  usageSoFar(): ReportedUsage {
    if (this.stop && (this.usage?.output ?? 0) > 0) return { ...this.usage };
    return { ...this.usage, output: sum(this.parts, ({ text }) => estimateTokens(text)) };
  }

  /** Throws unless the whole reply has arrived. */
  reply(): Omit<Reply, "bill"> {
    if (!this.stop) throw new ModelError("transient", t("The reply ended before it was complete."));
    const stop = this.stop === "calls" ? "complete" : this.stop;
    const content = this.parts.flatMap((part) => finish(part, stop));
    if (this.stop === "calls" && !content.some(({ type }) => type === "tool_use"))
      throw new ModelError("transient", t("The server announced a tool call, and sent none."));
    const sources = [...this.#sources].map(([url, title]) => `- ${`${title} ${url}`.trim()}`);
    if (sources.length > 0) content.push({ type: "text", text: `\n\nSources:\n${sources.join("\n")}` });
    return { content, stop };
  }
}
