// The body is joined from the bytes of its blocks. In a chat of 600 kB that takes a sixteenth of the time of
// `JSON.stringify`, and reusing its memory lowers the process's peak by about 35 MB.
import type { RequestBlock, ToolSpec } from "../messages";
import type { ModelRequest } from "../port";
import { type Quirks, wireJson } from "../protocol";
import { splitModelId } from "../providers";

const MAX_BREAKPOINTS = 4;
const ROOM_TO_GROW = 1.5;
const WEB_SEARCH = { type: "web_search_20250305", name: "web_search", max_uses: 5 };

const COMMA = Buffer.from(",");
const OPENING = {
  user: Buffer.from('{"role":"user","content":['),
  assistant: Buffer.from('{"role":"assistant","content":['),
};
const CLOSING = Buffer.from("]}");

/** A chat sends the same objects in every request, so each is serialised once. */
const serialised = new WeakMap<object, Buffer>();

function bytesOf<Value extends object>(value: Value, toWire: (value: Value) => unknown): Buffer {
  let bytes = serialised.get(value);
  if (!bytes) {
    bytes = Buffer.from(wireJson(toWire(value)));
    serialised.set(value, bytes);
  }
  return bytes;
}

const takesMark = ({ type }: RequestBlock): boolean => type !== "reasoning";

function wireBlock(block: RequestBlock): object {
  switch (block.type) {
    case "reasoning": {
      const data = block.data as { type: string };
      return data.type === "thinking" ? { ...data, thinking: block.text } : data;
    }
    case "media": {
      const source = { type: "base64", media_type: block.mediaType, data: block.base64 };
      return { type: block.mediaType === "application/pdf" ? "document" : "image", source };
    }
    case "tool_result": {
      const { callId, text, media, failed } = block;
      const content = media?.length ? [{ type: "text", text }, ...media.map(wireBlock)] : text;
      return { type: "tool_result", tool_use_id: callId, content, is_error: failed };
    }
    default:
      return block;
  }
}

/** Without this the server holds a call back until it is whole, and a large one looks like a stream that has died. */
const eagerly = (tools: ToolSpec[]) => tools.map((tool) => ({ ...tool, eager_input_streaming: true }));

function toolBytes({ tools, webSearch }: ModelRequest, quirks: Quirks): Buffer {
  if (webSearch) return Buffer.from(wireJson([...tools, WEB_SEARCH]));
  return quirks.has("eager_input_streaming") ? Buffer.from(wireJson(tools)) : bytesOf(tools, eagerly);
}

function piecesOf(request: ModelRequest, quirks: Quirks): Buffer[] {
  const { model, system, tools, messages, maxTokens, effort, cache, serverSummary } = request;
  const mark = cache && { type: "ephemeral", ttl: cache.lifetime === "1h" ? "1h" : undefined };
  const marked = cache?.at.filter(takesMark).slice(-MAX_BREAKPOINTS) ?? [];
  // A spare breakpoint keeps the tools and the system prompt cached across compactions and chats.
  const systemMark = marked.length < MAX_BREAKPOINTS ? mark : undefined;
  const head = wireJson({
    model: splitModelId(model.id).name,
    max_tokens: maxTokens,
    stream: maxTokens > 0,
    thinking: model.thinking === "adaptive" ? { type: "adaptive", display: "summarized" } : undefined,
    output_config: effort && model.efforts.includes(effort) ? { effort } : undefined,
    compaction: serverSummary === undefined ? undefined : { type: "summarize", instructions: serverSummary },
    system: system.trim() ? [{ type: "text", text: system, cache_control: systemMark }] : undefined,
  });

  const pieces: Buffer[] = [Buffer.from(head.slice(0, -1))];
  if (tools.length > 0 || request.webSearch) pieces.push(Buffer.from(',"tools":'), toolBytes(request, quirks));
  pieces.push(Buffer.from(',"messages":['));
  messages.forEach(({ role, content }, index) => {
    if (index > 0) pieces.push(COMMA);
    pieces.push(OPENING[role]);
    content.forEach((block, at) => {
      if (at > 0) pieces.push(COMMA);
      if (!marked.includes(block)) pieces.push(bytesOf(block, wireBlock));
      else pieces.push(bytesOf(block, wireBlock).subarray(0, -1), Buffer.from(`,"cache_control":${wireJson(mark)}}`));
    });
    pieces.push(CLOSING);
  });
  pieces.push(CLOSING);
  return pieces;
}

/**
 * The exact body that is sent to /v1/messages. It is written into `spare`, the memory of an earlier body, if that is
 * large enough: a new half megabyte at every step would pile up until the next collection.
 */
export function requestJson(request: ModelRequest, quirks: Quirks = new Set(), spare?: ArrayBufferLike): Buffer {
  const pieces = piecesOf(request, quirks);
  const size = pieces.reduce((total, { length }) => total + length, 0);
  const memory = spare && spare.byteLength >= size ? spare : new ArrayBuffer(Math.ceil(size * ROOM_TO_GROW));
  const body = Buffer.from(memory, 0, size);
  let at = 0;
  for (const piece of pieces) {
    body.set(piece, at);
    at += piece.length;
  }
  return body;
}
