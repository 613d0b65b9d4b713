import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Generated } from "./generate";
import type { FakeApiOptions, FakeRequest } from "./options";
import type { FakeReply, ScriptedBlock } from "./replies";
import type { Usage } from "./wire";

type StreamEvent = { type: string; [field: string]: unknown };

const OUTPUT_TOKENS_PER_S = 60;
const BLANK: Record<string, object> = {
  text: { text: "" },
  thinking: { thinking: "", signature: "" },
  tool_use: { input: {} },
};

const firstTokenS = (usage: Usage): number =>
  0.8 + (usage.input_tokens + usage.cache_creation_input_tokens) / 20_000 + usage.cache_read_input_tokens / 400_000;

export function sendJson(response: ServerResponse, status: number, json: unknown, headers = {}): void {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(json));
}

export function sendError(response: ServerResponse, { error }: FakeReply): void {
  if (!error) throw new Error("This reply is no error.");
  const { status, type, message, code, headers } = error;
  const details = code && { error_code: code };
  sendJson(response, status, { type: "error", error: { type, message, details } }, headers);
}

function* blockEvents({ json, ...block }: ScriptedBlock, index: number, chunk: RegExp): Generator<StreamEvent> {
  const deltas = (type: string, field: string, text = "") =>
    (text.match(chunk) ?? []).map((piece) => ({ type: "content_block_delta", index, delta: { type, [field]: piece } }));
  yield { type: "content_block_start", index, content_block: { ...block, ...BLANK[block.type] } };
  if (block.type === "text") yield* deltas("text_delta", "text", block.text);
  if (block.type === "tool_use") yield* deltas("input_json_delta", "partial_json", json ?? JSON.stringify(block.input));
  if (block.type === "thinking") {
    yield* deltas("thinking_delta", "thinking", block.thinking);
    yield { type: "content_block_delta", index, delta: { type: "signature_delta", signature: block.signature } };
  }
  yield { type: "content_block_stop", index };
}

/** An on-demand compaction is billed in `iterations` alone. */
function reportedUsage(request: FakeRequest, usage: Usage, { usage: override }: FakeReply): object {
  const zero = { input_tokens: 0, cache_read_input_tokens: 0, cache_creation_input_tokens: 0, output_tokens: 0 };
  if (request.body.compaction) return { ...zero, iterations: [{ type: "compaction", ...usage, ...override }] };
  return override ? { ...zero, output_tokens: usage.output_tokens, ...override } : usage;
}

interface Answer extends Generated {
  reply: FakeReply;
  usage: Usage;
  /** Called as the response starts. */
  begin(): void;
}

/** Sends the answer at the pace, and with the faults, that were asked for. */
export async function respond(
  response: ServerResponse,
  request: FakeRequest,
  { reply, content, stop, usage: counted, begin }: Answer,
  { speed, chunkSize = 200 }: FakeApiOptions,
): Promise<void> {
  const [waitS, writeS] = [firstTokenS(counted), counted.output_tokens / OUTPUT_TOKENS_PER_S];
  request.seconds = waitS + writeS;
  const reach = async (share: number) => {
    const early = speed ? request.startedAt + ((waitS + share * writeS) * 1000) / speed - performance.now() : 0;
    if (early >= 1 && !response.destroyed) await sleep(early);
  };
  const send = (event: StreamEvent) => response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  const usage = reportedUsage(request, counted, reply);
  const { model, stream } = request.body;
  const message = { id: `msg_${process.hrtime.bigint()}`, type: "message", role: "assistant", model };
  const ending = { stop_reason: stop, stop_sequence: null };

  await reach(0);
  begin();
  if (stream) {
    response.writeHead(200, { "content-type": "text/event-stream" });
    const opening = { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } };
    send({ type: "message_start", message: opening });
    send({ type: "ping" });
    const chunk = new RegExp(`[^]{1,${chunkSize}}`, "gu");
    const events = content.flatMap((block, index) => [...blockEvents(block, index, chunk)]);
    // Halfway through the last block, and after its first delta.
    const lastStart = events.findLastIndex(({ type }) => type === "content_block_start");
    const halfway = Math.min(events.length - 1, Math.ceil((lastStart + events.length) / 2));
    for (const [at, event] of events.entries()) {
      if (at === halfway) {
        await reply.stall;
        if (reply.fault) break;
      }
      if (speed) await reach(at / events.length);
      send(event);
    }
  }
  await reach(1);
  request.endedAt = performance.now();
  if (response.destroyed) return;
  if (reply.fault) {
    if (stream && reply.fault === "stream-error")
      send({ type: "error", error: { type: "overloaded_error", message: "Overloaded" } });
    // A response holds back what is written to it, so that has to reach the socket before it ends.
    if (stream && reply.fault === "reset") await new Promise((sent) => response.write("\n", sent));
    (stream && reply.fault !== "reset" ? response : response.socket)?.end();
    return;
  }
  reply.delivered?.();
  if (!stream) {
    const whole = content.map(({ json: _, ...block }) => block);
    return sendJson(response, 200, { ...message, content: whole, ...ending, usage });
  }
  for (let times = reply.repeatUsage ? 2 : 1; times > 0; times--) send({ type: "message_delta", delta: ending, usage });
  send({ type: "message_stop" });
  response.end();
}
