import { randomUUID } from "node:crypto";
import { isCall } from "../context/items";
import type { AssistantEntry, EntryBody } from "../journal/entries";
import type { Bill, ReplyBlock } from "../models/messages";
import type { ModelRequest, Reply } from "../models/port";
import { callModel, expiryOf, requestFor } from "./call-model";
import type { Scope } from "./scope";

/** A whole reply that is on show but not stored yet. */
export interface Streamed extends Pick<AssistantEntry, "after" | "estimate"> {
  key: string;
  request: ModelRequest;
  reply: Reply & { sentAt: number };
}

/** Sends the next request, or with `trial` the one that would follow that entry, and shows the reply as it comes. */
export async function streamReply(
  scope: Scope,
  signal: AbortSignal,
  options: { firstContact?: boolean; trial?: EntryBody },
): Promise<Streamed> {
  const { state, meter, live } = scope;
  const window = options.trial ? state.windowWith(options.trial) : state.window;
  const sent = {
    key: live.newKey(),
    request: requestFor(scope, window),
    after: state.journal.lastId,
    estimate: meter.estimate(window),
  };
  const { key, request } = sent;
  const tokens = meter.tokens(window);
  try {
    const reply = await callModel(scope, request, {
      signal,
      firstContact: options.firstContact,
      suits: (model) => meter.inputLimit(model).limit >= tokens,
      onDelta(field, text) {
        if (live.activity.retry) live.set({ retry: undefined });
        if (!live.rows.has(key)) live.show({ kind: "assistant", key, text: "", thinking: "" });
        live.append(key, field, text);
      },
      onRetry(retry) {
        live.remove(key);
        live.set({ retry });
      },
    });
    return { ...sent, reply };
  } catch (error) {
    const row = live.rows.get(key);
    // What the user has read before pressing Stop stays in the chat.
    if (signal.aborted && row?.kind === "assistant" && row.text.trim()) {
      const bill: Bill = { model: request.model.id, input: 0, cacheRead: 0, cacheWrite: 0, output: 0, cost: 0 };
      storeReply(scope, {
        ...sent,
        reply: { content: [{ type: "text", text: row.text }], stop: "complete", bill, sentAt: 0 },
      });
    }
    live.remove(key);
    throw error;
  } finally {
    if (live.activity.retry) live.set({ retry: undefined });
  }
}

export function storeReply(scope: Scope, { key, request, reply, after, estimate }: Streamed): void {
  const { state, live } = scope;
  const { bill } = reply;
  // A server that reports no cache writes has no cache that we could keep warm, or that could go cold.
  const cached = bill.cacheWrite > 0 || (bill.cacheRead > 0 && state.tally.warmUntil > 0);
  const tally = state.tallyWith(bill, cached ? expiryOf(scope, reply.sentAt) : undefined);
  const content = withFreshIds(reply.content, scope);
  live.settle(key, () =>
    state.append({ type: "assistant", content, model: request.model.id, after, bill, tally, estimate }),
  );
}

/** Some servers number their calls from the start in each reply, and the API refuses an id that is used twice. */
function withFreshIds(content: ReplyBlock[], { state }: Scope): ReplyBlock[] {
  const used = (id: string) => state.window.items.some(({ entry }) => entry.type === "result" && entry.callId === id);
  return content.map((block, at) => {
    if (!isCall(block)) return block;
    const repeated =
      !block.id || used(block.id) || content.findIndex((other) => isCall(other) && other.id === block.id) < at;
    return repeated ? { ...block, id: `toolu_${randomUUID().replaceAll("-", "")}` } : block;
  });
}
