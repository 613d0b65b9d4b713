import type {
  BetaRawMessageStreamEvent,
  BetaServerToolUsage,
} from "@anthropic-ai/sdk/resources/beta/messages/messages";
import { sum } from "../../base/text";
import { countOf, type ReportedUsage } from "../billing";
import type { Endpoint } from "../endpoint";
import { malformedReply, type Part, type ReplyDraft } from "../reply-draft";

type Event<Type> = Extract<BetaRawMessageStreamEvent, { type: Type }>;
type Source = Pick<Endpoint, "provider" | "official">;

interface Counts {
  input_tokens?: number | null;
  cache_read_input_tokens?: number | null;
  cache_creation_input_tokens?: number | null;
  output_tokens?: number | null;
}

interface Usage extends Counts {
  /** A server compaction is billed here alone. */
  iterations?: Counts[] | null;
  server_tool_use?: BetaServerToolUsage | null;
}

const STOP_REASONS: Record<string, ReplyDraft["stop"]> = {
  end_turn: "complete",
  tool_use: "calls",
  stop_sequence: "complete",
  compaction: "complete",
  max_tokens: "length",
  model_context_window_exceeded: "context-full",
  refusal: "refusal",
  schema_enforcement_failed: "void",
};

export function usageOf(usage: Usage | undefined, { provider, official }: Source): ReportedUsage {
  const parts = usage?.iterations?.length ? usage.iterations : [usage ?? {}];
  const total = (field: keyof Counts) => sum(parts, (part) => countOf(part[field]));
  return {
    input: total("input_tokens"),
    cacheRead: total("cache_read_input_tokens"),
    cacheWrite: total("cache_creation_input_tokens"),
    output: total("output_tokens"),
    inclusive: official || provider !== "anthropic" ? false : undefined,
    webSearches: usage?.server_tool_use?.web_search_requests,
  };
}

/** Undefined for the blocks of the server's own tools, which are not kept. */
function open(block: Event<"content_block_start">["content_block"], draft: ReplyDraft): Part | undefined {
  const reasoning = (data: Record<string, unknown>) =>
    draft.open({ type: "reasoning", text: "", provider: "anthropic", data });
  const begun = (part: Part, text: string | undefined) => {
    draft.write(part, text);
    return part;
  };
  switch (block.type) {
    case "text":
      return begun(draft.open({ type: "text", text: "" }), block.text);
    case "compaction":
      return draft.open({ type: "text", text: block.content ?? "" });
    case "thinking":
      return begun(reasoning({ type: "thinking", signature: block.signature ?? "" }), block.thinking);
    case "redacted_thinking":
      return reasoning({ type: "redacted_thinking", data: block.data });
    case "tool_use":
      return draft.open({ type: "tool_use", text: "", id: block.id, name: block.name, input: block.input });
    default:
      return undefined;
  }
}

function extend(part: Part, delta: Event<"content_block_delta">["delta"], draft: ReplyDraft): void {
  if (delta.type === "text_delta") draft.write(part, delta.text);
  else if (delta.type === "thinking_delta") draft.write(part, delta.thinking);
  else if (delta.type === "input_json_delta") draft.write(part, delta.partial_json);
  else if (delta.type === "signature_delta" && part.type === "reasoning") part.data.signature = delta.signature;
  else if (delta.type === "citations_delta" && "url" in delta.citation)
    draft.cite(delta.citation.url, delta.citation.title);
}

/** Deltas go to the block that last opened under their index: some servers overlap blocks, and some reuse an index. */
export function eventReader(draft: ReplyDraft, source: Source): (event: BetaRawMessageStreamEvent) => void {
  const parts = new Map<number, Part | undefined>();
  return (event) => {
    if (event.type === "message_start") draft.count(usageOf(event.message.usage, source));
    else if (event.type === "message_stop") draft.ended = true;
    else if (event.type === "message_delta") {
      const reason = event.delta.stop_reason;
      if (reason) draft.stop = STOP_REASONS[reason] ?? "paused";
      draft.count(usageOf(event.usage, source));
    } else if (event.type === "content_block_start") parts.set(event.index, open(event.content_block, draft));
    else if (event.type === "content_block_delta") {
      if (!parts.has(event.index)) throw malformedReply();
      const part = parts.get(event.index);
      if (part) extend(part, event.delta, draft);
    }
  };
}
