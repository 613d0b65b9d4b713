import { randomUUID } from "node:crypto";
import { isCall } from "../context/items";
import type { Meter } from "../context/meter";
import { requestOf } from "../context/request";
import type { Window } from "../context/window";
import type { AssistantEntry } from "../journal/entries";
import type { ReplyBlock } from "../models/messages";
import type { ModelRequest } from "../models/port";
import type { Live } from "./live";
import type { CallOptions, ModelCaller, TimedReply } from "./model-caller";

/** A whole reply that is on show but not stored yet. */
export interface Streamed extends Pick<AssistantEntry, "after" | "estimate"> {
  key: string;
  request: ModelRequest;
  reply: TimedReply;
}

/** Shows the model's replies as they come, and stores them. */
export class Replies {
  readonly #noticed = new Set<string>();

  constructor(
    private readonly meter: Meter,
    private readonly caller: ModelCaller,
    private readonly live: Live,
  ) {}

  async stream(window: Window, options: Pick<CallOptions, "signal" | "firstContact" | "tries">): Promise<Streamed> {
    const { meter, live } = this;
    const { state } = meter;
    const [key, request, tokens] = [live.newKey(), requestOf(meter, window), meter.tokens(window)];
    const sent = { key, request, after: state.journal.lastId, estimate: meter.estimate(window) };
    const settle = () =>
      (live.activity.retry || live.activity.progress) && live.set({ retry: undefined, progress: undefined });
    try {
      const reply = await this.caller.send(request, {
        ...options,
        suits: (model) => meter.inputLimit(model).limit >= tokens,
        onDelta(field, text) {
          settle();
          if (!live.rows.has(key)) live.show({ kind: "assistant", key, text: "", thinking: "" });
          live.append(key, field, text);
        },
        onProgress: (progress) => live.set({ retry: undefined, progress }),
        onNotice: (text) => {
          if (!this.#noticed.has(text)) state.notify("info", text);
          this.#noticed.add(text);
        },
        onRetry(retry) {
          live.remove(key);
          live.set({ retry, progress: undefined });
        },
      });
      return { ...sent, reply };
    } catch (error) {
      const row = live.rows.get(key);
      // What the user has read before pressing Stop stays in the chat.
      if (options.signal.aborted && row?.kind === "assistant" && row.text.trim()) {
        const bill = { model: request.model.id, input: 0, cacheRead: 0, cacheWrite: 0, output: 0, cost: 0 };
        this.store({
          ...sent,
          reply: { content: [{ type: "text", text: row.text }], stop: "paused", bill, sentAt: 0 },
        });
      }
      live.remove(key);
      throw error;
    } finally {
      settle();
    }
  }

  store({ key, request, reply, after, estimate }: Streamed): void {
    const { state } = this.meter;
    const { bill } = reply;
    // A server that reports no cache writes has no cache that we could keep warm, or that could go cold.
    const cached = bill.cacheWrite > 0 || (bill.cacheRead > 0 && state.tally.warmUntil > 0);
    const tally = state.tallyWith(bill, cached ? this.caller.cacheExpiry(reply.sentAt) : undefined);
    const content = withFreshIds(reply.content, state.window);
    const cut = reply.stop === "complete" ? undefined : true;
    this.live.settle(key, () =>
      state.append({ type: "assistant", content, model: request.model.id, after, bill, tally, estimate, cut }),
    );
  }

  /** The reply is paid for, and nothing else is kept of it. */
  discard({ key, reply }: Streamed): void {
    this.live.remove(key);
    this.meter.state.recordSpend("discarded", reply.bill);
  }
}

/** Some servers number their calls from the start in each reply, and the API refuses an id that is used twice. */
function withFreshIds(content: ReplyBlock[], { items }: Window): ReplyBlock[] {
  const used = (id: string) => items.some(({ entry }) => entry.type === "result" && entry.callId === id);
  return content.map((block, at) => {
    if (!isCall(block)) return block;
    const repeated =
      !block.id || used(block.id) || content.findIndex((other) => isCall(other) && other.id === block.id) < at;
    return repeated ? { ...block, id: `toolu_${randomUUID().replaceAll("-", "")}` } : block;
  });
}
