import { setTimeout as sleep } from "node:timers/promises";
import { type Answer, type Ask, lineDiff, type Workspace } from "../../core";
import type { ShownAsk } from "../../protocol";

const MAX_DIFF_LINES = 400;
/** The usual limit of a double-click. */
const DOUBLE_CLICK_MS = 500;

export interface PendingAsk {
  ask: Ask;
  shown: ShownAsk;
  /** What the user has typed as a reason, and not sent. */
  reason?: string;
  /** Resolves once it is answered or withdrawn. */
  over: Promise<Answer | undefined>;
  answer(answer: Answer): void;
}

/** Ids are unique in the window, so that a late click cannot answer another chat's question. */
let lastId = 0;

/** What one chat is waiting for the user to answer. Subagents can ask at the same time. */
export class Asks {
  readonly pending = new Map<number, PendingAsk>();
  #answeredAt = -Infinity;

  /** `changed` is given the ask that was added, if one was. */
  constructor(
    private readonly workspace: Workspace,
    private readonly changed: (added?: PendingAsk) => void,
  ) {}

  shown(): ShownAsk[] {
    return [...this.pending.values()].map(({ shown }) => shown);
  }

  draftReason(id: number, reason: string): void {
    const pending = this.pending.get(id);
    if (pending) pending.reason = reason;
  }

  async ask(ask: Ask, signal: AbortSignal): Promise<Answer> {
    const id = ++lastId;
    const shown: ShownAsk =
      ask.kind === "edit"
        ? {
            id,
            kind: "edit",
            path: ask.path,
            label: this.workspace.label(ask.path),
            diff: await lineDiff(ask.before ?? "", ask.after, MAX_DIFF_LINES),
            creates: ask.before === undefined,
            reason: ask.reason,
            agent: ask.agent,
          }
        : { id, ...ask };
    // The second half of a double-click, in the chat or on a diff's title, must find nothing to approve.
    const wait = this.#answeredAt + DOUBLE_CLICK_MS - performance.now();
    if (wait > 0) await sleep(wait);
    signal.throwIfAborted();
    let answer: PendingAsk["answer"] = () => {};
    let withdraw = () => {};
    const answered = new Promise<Answer>((resolve, reject) => {
      [answer, withdraw] = [resolve, () => reject(signal.reason)];
    });
    const pending = { ask, shown, answer, over: answered.catch(() => undefined) };
    signal.addEventListener("abort", withdraw);
    this.pending.set(id, pending);
    this.changed(pending);
    try {
      return await answered;
    } finally {
      signal.removeEventListener("abort", withdraw);
      this.#answeredAt = performance.now();
      this.pending.delete(id);
      this.changed();
    }
  }
}
