import type { RequestBlock } from "./messages";
import type { ModelRequest } from "./port";

const MAX_BREAKPOINTS = 4;
const ROOM_TO_GROW = 1.5;

const COMMA = Buffer.from(",");
const OPENING = {
  user: Buffer.from('{"role":"user","content":['),
  assistant: Buffer.from('{"role":"assistant","content":['),
};
const CLOSING = Buffer.from("]}");

/** `JSON.stringify` escapes a surrogate only when it stands alone, and the API refuses those. */
const json = (value: unknown): string =>
  JSON.stringify(value).replace(/\\\\|\\ud[89a-f]../g, (found) => (found.length === 2 ? found : "\ufffd"));

/** A chat sends the same objects in every request, so each is serialised once. */
const serialised = new WeakMap<object, Buffer>();

function bytesOf<Value extends object>(value: Value, toWire: (value: Value) => unknown): Buffer {
  let bytes = serialised.get(value);
  if (!bytes) {
    bytes = Buffer.from(json(toWire(value)));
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

function piecesOf(request: ModelRequest): Buffer[] {
  const { model, system, tools, messages, maxTokens, effort, cache, serverSummary } = request;
  const mark = cache && { type: "ephemeral", ttl: cache.lifetime === "1h" ? "1h" : undefined };
  const marked = cache?.at.filter(takesMark).slice(-MAX_BREAKPOINTS) ?? [];
  // A spare breakpoint keeps the tools and the system prompt cached across reductions and chats.
  const systemMark = marked.length < MAX_BREAKPOINTS ? mark : undefined;
  const head = json({
    model: model.id,
    max_tokens: maxTokens,
    stream: maxTokens > 0,
    thinking: model.thinking === "adaptive" ? { type: "adaptive", display: "summarized" } : undefined,
    output_config: effort && model.efforts.includes(effort) ? { effort } : undefined,
    compaction: serverSummary === undefined ? undefined : { type: "summarize", instructions: serverSummary },
    system: system.trim() ? [{ type: "text", text: system, cache_control: systemMark }] : undefined,
  });

  const pieces: Buffer[] = [Buffer.from(head.slice(0, -1))];
  if (tools.length > 0)
    pieces.push(
      Buffer.from(',"tools":'),
      bytesOf(tools, (same) => same),
    );
  pieces.push(Buffer.from(',"messages":['));
  messages.forEach(({ role, content }, index) => {
    if (index > 0) pieces.push(COMMA);
    pieces.push(OPENING[role]);
    content.forEach((block, at) => {
      if (at > 0) pieces.push(COMMA);
      if (!marked.includes(block)) pieces.push(bytesOf(block, wireBlock));
      else pieces.push(bytesOf(block, wireBlock).subarray(0, -1), Buffer.from(`,"cache_control":${json(mark)}}`));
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
export function requestJson(request: ModelRequest, spare?: ArrayBufferLike): Buffer {
  const pieces = piecesOf(request);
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
