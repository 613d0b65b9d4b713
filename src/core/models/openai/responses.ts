// OpenAI's Responses API. Nothing is stored there: reasoning comes back encrypted, and is sent again with the history.
import type {
  ResponseCreateParamsStreaming,
  ResponseInputContent,
  ResponseInputItem,
  ResponseOutputItem,
  ResponseReasoningItem,
  ResponseStreamEvent,
  Response as WholeResponse,
} from "openai/resources/responses/responses";
import type { Endpoint } from "../endpoint";
import { type MediaBlock, type RequestBlock, resultText } from "../messages";
import type { ModelRequest } from "../port";
import type { Protocol, Quirks } from "../protocol";
import { splitModelId } from "../providers";
import type { Part, ReplyDraft } from "../reply-draft";
import { dataUrl, openAiProtocol, streamError } from "./client";

const REASONING = "openai";
const MIN_OUTPUT_TOKENS = 16;

const mediaPart = (block: MediaBlock): ResponseInputContent =>
  block.mediaType === "application/pdf"
    ? { type: "input_file", filename: "document.pdf", file_data: dataUrl(block) }
    : { type: "input_image", image_url: dataUrl(block), detail: "auto" };

function userItems(blocks: RequestBlock[]): ResponseInputItem[] {
  const outputs = blocks
    .filter((block) => block.type === "tool_result")
    .map((result): ResponseInputItem => {
      const [text, media] = [resultText(result), result.media?.map(mediaPart) ?? []];
      const output = media.length > 0 ? [{ type: "input_text" as const, text }, ...media] : text;
      return { type: "function_call_output", call_id: result.callId, output };
    });
  const content = blocks.flatMap((block): ResponseInputContent[] => {
    if (block.type === "text") return [{ type: "input_text", text: block.text }];
    return block.type === "media" ? [mediaPart(block)] : [];
  });
  return content.length > 0 ? [...outputs, { role: "user", content }] : outputs;
}

function assistantItems(blocks: RequestBlock[], quirks: Quirks): ResponseInputItem[] {
  const calls = blocks.some(({ type }) => type === "tool_use");
  const phase = quirks.has("phase") ? undefined : calls ? "commentary" : "final_answer";
  // Reasoning is refused unless something follows it.
  const kept = blocks.slice(0, blocks.findLastIndex(({ type }) => type !== "reasoning") + 1);
  return kept.flatMap((block): ResponseInputItem[] => {
    if (block.type === "text") return [{ role: "assistant", content: block.text, phase }];
    if (block.type === "tool_use")
      return [{ type: "function_call", call_id: block.id, name: block.name, arguments: JSON.stringify(block.input) }];
    if (block.type !== "reasoning") return [];
    const { id, encrypted_content } = block.data as ResponseReasoningItem;
    const summary = block.text ? [{ type: "summary_text" as const, text: block.text }] : [];
    return encrypted_content ? [{ type: "reasoning", id, encrypted_content, summary }] : [];
  });
}

function body(request: ModelRequest, quirks: Quirks): ResponseCreateParamsStreaming {
  const { model, system, tools, messages, maxTokens, effort, webSearch } = request;
  const functions = tools.map(({ name, description, input_schema }) => ({
    type: "function" as const,
    name,
    description,
    parameters: input_schema,
    // Strict mode, the default here, would make every optional input required.
    strict: false,
  }));
  const reasoning = {
    // Not every model has the highest levels, and only a verified organisation gets summaries.
    effort: quirks.has("reasoning.effort") ? (effort === "xhigh" || effort === "max" ? "high" : undefined) : effort,
    summary: quirks.has("reasoning.summary") ? undefined : "auto",
  } as const;
  return {
    model: splitModelId(model.id).name,
    stream: true,
    store: false,
    max_output_tokens: quirks.has("max_output_tokens") ? undefined : Math.max(MIN_OUTPUT_TOKENS, maxTokens),
    ...(model.thinking === "adaptive" && { reasoning, include: ["reasoning.encrypted_content"] }),
    instructions: system.trim() ? system : undefined,
    tools: webSearch ? [...functions, { type: "web_search" }] : functions,
    input: messages.flatMap(({ role, content }) =>
      role === "user" ? userItems(content) : assistantItems(content, quirks),
    ),
  };
}

function end({ usage, output, incomplete_details: cut }: WholeResponse, draft: ReplyDraft): void {
  draft.count({
    input: usage?.input_tokens,
    cacheRead: usage?.input_tokens_details?.cached_tokens,
    cacheWrite: usage?.input_tokens_details?.cache_write_tokens,
    output: usage?.output_tokens,
    inclusive: true,
    webSearches: output?.filter(({ type }) => type === "web_search_call").length,
  });
  draft.stop = cut ? (cut.reason === "content_filter" ? "refusal" : "length") : "complete";
  draft.ended = true;
}

function reader(draft: ReplyDraft): (event: ResponseStreamEvent) => void {
  const parts = new Map<number, Part>();

  function open(item: ResponseOutputItem): Part | undefined {
    if (item.type === "message") return draft.open({ type: "text", text: "" });
    if (item.type === "reasoning") return draft.open({ type: "reasoning", text: "", provider: REASONING, data: {} });
    if (item.type !== "function_call") return undefined;
    return draft.open({ type: "tool_use", text: "", id: item.call_id, name: item.name });
  }

  function close(item: ResponseOutputItem, part: Part | undefined): void {
    if (item.type === "function_call" && part) part.text = item.arguments;
    else if (item.type === "reasoning" && part?.type === "reasoning")
      part.data = { id: item.id, encrypted_content: item.encrypted_content };
    else if (item.type === "message")
      for (const note of item.content.flatMap((piece) => (piece.type === "output_text" ? piece.annotations : [])))
        if (note.type === "url_citation") draft.cite(note.url, note.title);
  }

  return (event) => {
    const part = "output_index" in event ? parts.get(event.output_index) : undefined;
    switch (event.type) {
      case "response.output_item.added": {
        const opened = open(event.item);
        return void (opened && parts.set(event.output_index, opened));
      }
      case "response.reasoning_summary_part.added":
        return part?.text ? draft.write(part, "\n\n") : undefined;
      case "response.output_text.delta":
      case "response.refusal.delta":
      case "response.reasoning_summary_text.delta":
      case "response.function_call_arguments.delta":
        return part && draft.write(part, event.delta);
      case "response.output_item.done":
        return close(event.item, part);
      case "response.completed":
      case "response.incomplete":
        return end(event.response, draft);
      case "response.failed":
        throw streamError(event.response.error ?? {});
      case "error":
        throw streamError(event);
    }
  };
}

export const responses = (endpoint: Endpoint): Protocol =>
  openAiProtocol(endpoint, {
    path: "/responses",
    reasoning: REASONING,
    quirks: ["reasoning.summary", "reasoning.effort", "max_output_tokens", "phase"],
    callIds: () => /^[\w-]{1,64}$/,
    body,
    reader,
  });
