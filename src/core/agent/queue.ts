import type { ChatState } from "../context/chat-state";

/** Hands the messages typed during a run to the model, in order. */
export function deliverQueue(state: ChatState, origin: "prompt" | "steer"): void {
  for (const { id, text, sent, attachments } of [...state.queue.values()])
    state.append({ type: "user", origin, text, sent, attachments, queued: id });
}
