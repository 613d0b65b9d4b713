import type { BetaRawMessageStreamEvent } from "@anthropic-ai/sdk/resources/beta/messages/messages";
import { t } from "@vscode/l10n";
import { estimateTokens } from "../base/tokens";
import type { ReportedUsage } from "./billing";
import type { ReplyBlock } from "./messages";
import { ModelError, type SendOptions, type StopReason } from "./port";

type Opening = Extract<BetaRawMessageStreamEvent, { type: "content_block_start" }>["content_block"];

/** A block as it opened, and what its deltas have added. */
interface Draft {
  opening: Opening;
  text: string;
  signature: string;
}

const STOP_REASONS: Record<string, StopReason> = {
  end_turn: "complete",
  tool_use: "complete",
  stop_sequence: "complete",
  compaction: "complete",
  max_tokens: "length",
  model_context_window_exceeded: "context-full",
  refusal: "refusal",
  schema_enforcement_failed: "void",
};

const reasoning = (text: string, data: object): ReplyBlock => ({
  type: "reasoning",
  text,
  provider: "anthropic",
  data,
});

function inputOf(opening: unknown, json: string): object | undefined {
  try {
    const input: unknown = json.trim() ? JSON.parse(json) : (opening ?? {});
    return input && typeof input === "object" && !Array.isArray(input) ? input : undefined;
  } catch {
    return undefined;
  }
}

function finish({ opening, text, signature }: Draft, stop: StopReason): ReplyBlock[] {
  // The API refuses a blank text block when it is sent back.
  const asText = (whole: string): ReplyBlock[] => (whole.trim() ? [{ type: "text", text: whole }] : []);
  switch (opening.type) {
    case "text":
      return asText(text);
    case "compaction":
      return asText(opening.content ?? "");
    case "thinking":
      return [reasoning(text, { type: "thinking", signature: signature || (opening.signature ?? "") })];
    case "redacted_thinking":
      return [reasoning("", { type: "redacted_thinking", data: opening.data })];
    case "tool_use": {
      const input = inputOf(opening.input, text);
      if (input || stop === "length")
        return [{ type: "tool_use", id: opening.id, name: opening.name, input: input ?? {} }];
      if (stop === "refusal" || stop === "context-full") return [];
      throw new ModelError("transient", t("The model's call to {0} was not valid JSON.", opening.name));
    }
    default:
      return [];
  }
}

/** Puts a reply together from its stream. Blocks go by index, because some servers overlap them. */
export class ReplyBuilder {
  readonly #drafts = new Map<number, Draft>();
  #usage: ReportedUsage | undefined;
  #stop: string | undefined;
  #whole = false;

  constructor(private readonly onDelta: SendOptions["onDelta"]) {}

  add(event: BetaRawMessageStreamEvent): void {
    if (event.type === "message_start") this.#count(event.message.usage);
    else if (event.type === "message_stop") this.#whole = true;
    else if (event.type === "message_delta") {
      this.#stop = event.delta.stop_reason ?? this.#stop;
      this.#count(event.usage);
    } else if (event.type === "content_block_start") {
      const opening = event.content_block;
      const draft = { opening, text: "", signature: "" };
      this.#drafts.set(event.index, draft);
      if (opening.type === "text") this.#write(draft, "text", opening.text);
      if (opening.type === "thinking") this.#write(draft, "thinking", opening.thinking);
    } else if (event.type === "content_block_delta") {
      const { delta } = event;
      const draft = this.#drafts.get(event.index);
      if (!draft) throw new ModelError("transient", t("The server's reply was malformed."));
      if (delta.type === "text_delta") this.#write(draft, "text", delta.text);
      else if (delta.type === "thinking_delta") this.#write(draft, "thinking", delta.thinking);
      else if (delta.type === "input_json_delta") draft.text += delta.partial_json;
      else if (delta.type === "signature_delta") draft.signature = delta.signature;
    }
  }

  /** Undefined until the server has begun to answer. A reply that broke off has its output estimated. */
  usage(): ReportedUsage | undefined {
    if (!this.#usage || this.#stop) return this.#usage;
    const written = [...this.#drafts.values()].reduce((sum, { text }) => sum + estimateTokens(text), 0);
    return { ...this.#usage, output_tokens: written };
  }

  /** Throws unless the whole reply has arrived. */
  reply(): { content: ReplyBlock[]; stop: StopReason } {
    if (!this.#whole || !this.#stop) throw new ModelError("transient", t("The reply ended before it was complete."));
    const stop = STOP_REASONS[this.#stop] ?? "paused";
    return { content: [...this.#drafts.values()].flatMap((draft) => finish(draft, stop)), stop };
  }

  #write(draft: Draft, field: "text" | "thinking", text: string | undefined): void {
    if (!text) return;
    draft.text += text;
    this.onDelta?.(field, text);
  }

  /** Counts are running totals, so a later one replaces an earlier one. Gateways send 0 for "unchanged". */
  #count(usage: ReportedUsage | undefined): void {
    this.#usage = { ...this.#usage, ...Object.fromEntries(Object.entries(usage ?? {}).filter(([, value]) => value)) };
  }
}
