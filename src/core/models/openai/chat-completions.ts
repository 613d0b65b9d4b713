// Chat Completions as compatible servers speak it, with the fields that they add for reasoning.
import type { ChatCompletionContentPart } from "openai/resources/chat/completions";
import { type CompletionUsage, completionUsage } from "../billing";
import type { Endpoint } from "../endpoint";
import { type MediaBlock, type RequestBlock, resultText } from "../messages";
import type { ModelRequest } from "../port";
import type { Protocol, Quirks } from "../protocol";
import { splitModelId } from "../providers";
import { type Part, parseInput, type ReplyDraft } from "../reply-draft";
import { dataUrl, openAiProtocol } from "./client";

const REASONING = "openai-chat";
const REASONING_FIELDS = ["reasoning_content", "reasoning"] as const;
/** Gemini's documented stand-in, for a call that it did not write. */
const NO_SIGNATURE = { google: { thought_signature: "skip_thought_signature_validator" } };

/** What a reply's reasoning needs in order to be sent back. */
type Kept = {
  /** The field that its text came in. */
  field?: string;
  /** OpenRouter's `reasoning_details`. */
  details?: Detail[];
  /** The `extra_content` of each call, in which Gemini signs it. */
  extras?: unknown[];
};
type Detail = { type?: string; index?: number; text?: string; summary?: string };

interface CallDelta {
  index?: number;
  id?: string | null;
  function?: { name?: string | null; arguments?: string | object | null };
  extra_content?: unknown;
}

interface Chunk {
  usage?: CompletionUsage | null;
  choices?: {
    finish_reason?: string | null;
    delta?: Partial<Record<"refusal" | (typeof REASONING_FIELDS)[number], string | null>> & {
      /** Mistral sends a list of parts. */
      content?: string | { text?: string }[] | null;
      reasoning_details?: Detail[] | null;
      tool_calls?: CallDelta[] | null;
    };
  }[];
}

const STOP_REASONS: Record<string, ReplyDraft["stop"]> = {
  tool_calls: "calls",
  function_call: "calls",
  length: "length",
  model_length: "context-full",
  content_filter: "refusal",
};
/** Reasons by which OpenRouter, DeepSeek, vLLM and Gemini say that the reply broke off. */
const BROKEN_OFF = /error|insufficient_system_resource|abort|malformed/i;

const mediaPart = (block: MediaBlock): ChatCompletionContentPart =>
  block.mediaType === "application/pdf"
    ? { type: "file", file: { filename: "document.pdf", file_data: dataUrl(block) } }
    : { type: "image_url", image_url: { url: dataUrl(block) } };

/** A tool's message holds only text, so its images follow as the user's. */
function userMessages(blocks: RequestBlock[], quirks: Quirks): object[] {
  const results = blocks.filter((block) => block.type === "tool_result");
  const parts = blocks.flatMap((block): ChatCompletionContentPart[] => {
    if (block.type === "tool_result") return block.media?.map(mediaPart) ?? [];
    return block.type === "media" ? [mediaPart(block)] : block.type === "text" ? [block] : [];
  });
  const messages: object[] = results.map((result) => ({
    role: "tool",
    tool_call_id: result.callId,
    content: resultText(result),
  }));
  if (parts.length === 0) return messages;
  if (results.length > 0 && quirks.has("after role 'tool'")) messages.push({ role: "assistant", content: "Noted." });
  // Some servers take a list of parts only from a model that sees images.
  const texts = parts.flatMap((part) => (part.type === "text" ? part.text : []));
  return [...messages, { role: "user", content: texts.length === parts.length ? texts.join("\n\n") : parts }];
}

function assistantMessage(blocks: RequestBlock[], quirks: Quirks): object {
  const reasoning = blocks.find((block) => block.type === "reasoning");
  const { field, details, extras } = (reasoning?.data ?? {}) as Kept;
  const calls = blocks
    .filter((block) => block.type === "tool_use")
    .map(({ id, name, input }, at) => ({
      id,
      type: "function",
      function: { name, arguments: JSON.stringify(input) },
      extra_content: extras?.[at] ?? (at === 0 && quirks.has("thought_signature") ? NO_SIGNATURE : undefined),
    }));
  return {
    role: "assistant",
    content: blocks.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n\n") || null,
    tool_calls: calls.length > 0 ? calls : undefined,
    // DeepSeek wants the field even where the reasoning is gone, or was another provider's.
    ...(quirks.has("reasoning_content") && { reasoning_content: "" }),
    ...(details ? { reasoning_details: details } : field && { [field]: reasoning?.text }),
  };
}

function body({ model, system, tools, messages, maxTokens, effort }: ModelRequest, quirks: Quirks): object {
  const limit = ["max_tokens", "max_completion_tokens"].find((field) => !quirks.has(field));
  const functions = tools.map(({ name, description, input_schema }) => ({
    type: "function",
    function: { name, description, parameters: input_schema },
  }));
  return {
    model: splitModelId(model.id).name,
    stream: true,
    stream_options: quirks.has("stream_options") ? undefined : { include_usage: true },
    ...(limit && { [limit]: maxTokens }),
    reasoning_effort: effort && model.efforts.includes(effort) && !quirks.has("reasoning_effort") ? effort : undefined,
    tools: functions.length > 0 ? functions : undefined,
    messages: [
      ...(system.trim() ? [{ role: "system", content: system }] : []),
      ...messages.flatMap(({ role, content }) =>
        role === "user" ? userMessages(content, quirks) : assistantMessage(content, quirks),
      ),
    ],
  };
}

/** The pieces of one detail arrive in order, and are sent back as one. */
function addDetail(details: Detail[], piece: Detail): void {
  const last = details.at(-1);
  const field = piece.type === "reasoning.summary" ? "summary" : "text";
  if (!last || last.type !== piece.type || last.index !== piece.index || piece.type === "reasoning.encrypted")
    details.push(piece);
  else {
    const given = Object.entries(piece).filter(([, value]) => value);
    Object.assign(last, Object.fromEntries(given), { [field]: (last[field] ?? "") + (piece[field] ?? "") });
  }
}

type Call = Extract<Part, { type: "tool_use" }>;

function reader(draft: ReplyDraft): (chunk: Chunk) => void {
  const calls: { index: number; part: Call }[] = [];
  const kept: Kept = {};
  const reasoning: Part = { type: "reasoning", text: "", provider: REASONING, data: kept };
  let text: Part | undefined;

  function keep(): Kept {
    if (draft.parts[0] !== reasoning) draft.parts.unshift(reasoning);
    return kept;
  }

  /** The index alone cannot be trusted: some servers give every call the same one, or none. */
  function callFor({ index = 0, id, function: given }: CallDelta, json: string): Call {
    const under = calls.filter((call) => call.index === index).map(({ part }) => part);
    const same = id ? under.findLast((part) => part.id === id) : undefined;
    const open = same ?? under.at(-1);
    const whole = () => Boolean(open?.text.trimEnd().endsWith("}") && parseInput(open.text));
    const another = given?.name && open?.name && (same ? json.trim() && whole() : (id && open.id) || whole());
    if (open && !another) return open;
    const part = draft.open<Call>({ type: "tool_use", text: "", id: "", name: "" });
    calls.push({ index, part });
    return part;
  }

  function readCall(delta: CallDelta): void {
    const given = delta.function?.arguments ?? "";
    const json = typeof given === "string" ? given : JSON.stringify(given);
    const call = callFor(delta, json);
    call.id ||= delta.id ?? "";
    call.name ||= delta.function?.name ?? "";
    draft.write(call, json);
    if (!delta.extra_content) return;
    kept.extras = keep().extras ?? [];
    kept.extras[calls.findIndex(({ part }) => part === call)] = delta.extra_content;
  }

  return ({ usage, choices }) => {
    if (usage) draft.count(completionUsage(usage));
    const { delta, finish_reason: reason } = choices?.[0] ?? {};
    const field = REASONING_FIELDS.find((name) => delta?.[name]);
    if (field) {
      keep().field = field;
      draft.write(reasoning, delta?.[field]);
    }
    for (const piece of delta?.reasoning_details ?? []) {
      kept.details = keep().details ?? [];
      addDetail(kept.details, piece);
    }
    const content = delta?.content;
    const said = (Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : content) || delta?.refusal;
    if (said) {
      text ??= draft.open({ type: "text", text: "" });
      draft.write(text, said);
    }
    for (const call of delta?.tool_calls ?? []) readCall(call);
    if (reason) draft.stop = BROKEN_OFF.test(reason) ? undefined : (STOP_REASONS[reason] ?? "complete");
  };
}

export const chatCompletions = (endpoint: Endpoint): Protocol =>
  openAiProtocol(endpoint, {
    path: "/chat/completions",
    reasoning: REASONING,
    quirks: [
      "stream_options",
      "max_tokens",
      "max_completion_tokens",
      "reasoning_effort",
      "reasoning_content",
      "thought_signature",
      // Mistral's rules, for which its errors name no field.
      "with a length of 9",
      "after role 'tool'",
    ],
    callIds: (quirks) => (quirks.has("with a length of 9") ? /^[a-z\d]{9}$/i : /^[!-~]{1,40}$/),
    body,
    reader,
  });
