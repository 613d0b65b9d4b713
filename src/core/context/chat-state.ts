import type { Clock } from "../base/clock";
import { redactKeys } from "../base/secrets";
import type {
  BlobRef,
  BodyOf,
  ChatEntry,
  ChoiceEntry,
  Entry,
  EntryBody,
  EntryOf,
  NoticeEntry,
  Tally,
} from "../journal/entries";
import type { Journal } from "../journal/journal";
import { voidedBy } from "../journal/voided";
import type { Bill } from "../models/messages";
import { inputOf } from "./calibration";
import { isCall } from "./items";
import { loadWindow } from "./load-window";
import type { Window } from "./window";

interface Options {
  clock: Clock;
  keys(): string[];
  /** Written first if the journal is new, and stands in for a first line that is damaged. */
  head: ChatEntry;
  /** Runs before the first entry of a new journal is written. */
  onCreate?(): void;
}

const isFinalReply = (entry: Entry): boolean => entry.type === "assistant" && !entry.cut && !entry.content.some(isCall);

/** A journal with all that is derived from it. Every entry is written through here. */
export class ChatState {
  /** The system prompt and tools in force. */
  head: ChatEntry;
  window: Window;
  tally: Tally;
  readonly choice: Omit<ChoiceEntry, "type"> = {};
  /** The context size that each model turned out to have. */
  readonly learnedLimits = new Map<string, EntryOf<"limit">>();
  readonly queue = new Map<number, EntryOf<"queued">>();
  readonly listeners = new Set<(entry: Entry) => void>();

  constructor(
    readonly journal: Journal,
    private readonly options: Options,
  ) {
    const [head = options.head] = journal.latest("chat");
    this.head = head;
    this.window = loadWindow(journal);
    const [billed] = journal.latest("assistant", "spend");
    this.tally = billed?.tally ?? { cost: 0, input: 0, cacheRead: 0, warmUntil: 0 };
    const everQueued = journal.lines.some((line) => line.type === "queued");
    for (const entry of journal.all("choice", "limit", "queued", "dequeued", everQueued ? "user" : "queued"))
      this.#note(entry);
  }

  /** Puts a new chat on disk. Until something happens in it, it leaves no trace. */
  create(): void {
    if (this.journal.lastId > 0) return;
    this.options.onCreate?.();
    this.journal.append(this.head, this.options.clock.now());
  }

  append<Body extends EntryBody>(body: Body): Entry<Body> {
    this.create();
    const entry = this.journal.append(this.#withoutKeys(body), this.options.clock.now());
    if (body.type === "undo" || body.type === "rewind") this.window = loadWindow(this.journal);
    else this.window.apply(entry);
    this.#note(entry);
    for (const listener of this.listeners) listener(entry);
    return entry;
  }

  notify(level: NoticeEntry["level"], text: string, actions?: NoticeEntry["actions"]): void {
    this.append({ type: "notice", level, text, actions });
  }

  /** For a chat that has not begun, this leaves no trace. */
  setHead(head: ChatEntry): void {
    if (this.journal.lastId === 0) this.head = head;
    else this.append(head);
  }

  get now(): number {
    return this.options.clock.now();
  }

  /** The server had the chat in its cache, and no longer has. */
  get cacheIsCold(): boolean {
    return this.tally.warmUntil > 0 && this.tally.warmUntil < this.now;
  }

  /** Counts a request that produced no reply in the chat. */
  recordSpend(reason: BodyOf<"spend">["reason"], bill: Bill, warmUntil?: number): void {
    this.append({ type: "spend", reason, bill, tally: this.tallyWith(bill, warmUntil) });
  }

  /** The model has yet to give its final answer to the latest request. */
  get unfinished(): boolean {
    const last = this.window.items.findLast(({ entry }) => entry.type !== "context")?.entry;
    if (last?.type !== "compaction") return last !== undefined && !isFinalReply(last);
    const voided = voidedBy(this.journal);
    for (const entry of this.journal.latest("user", "result", "assistant"))
      if (!voided(entry.id)) return !isFinalReply(entry);
    return false;
  }

  /** Hands the messages typed during a turn to the model, in order. */
  deliverQueue(origin: "prompt" | "steer"): void {
    for (const { id, text, sent, attachments } of [...this.queue.values()])
      this.append({ type: "user", origin, text, sent, attachments, queued: id });
  }

  /** The totals with one more request. */
  tallyWith(bill: Bill, warmUntil = this.tally.warmUntil): Tally {
    const { cost, input, cacheRead, unpricedTokens = 0, quotaRequests = 0 } = this.tally;
    const used = Math.ceil(bill.input + bill.cacheWrite + bill.cacheRead / 10 + bill.output);
    return {
      ...this.tally,
      ...{ cost: cost + bill.cost, input: input + inputOf(bill), cacheRead: cacheRead + bill.cacheRead, warmUntil },
      ...(bill.unpriced === "tokens" && { unpricedTokens: unpricedTokens + used }),
      ...(bill.unpriced === "quota" && { quotaRequests: quotaRequests + 1 }),
    };
  }

  /** The window as it would be after `body`. */
  windowWith(body: EntryBody): Window {
    return this.window.with({ ...body, id: this.journal.lastId + 1, at: this.options.clock.now() });
  }

  /** The entries of these types that no rewind took out, oldest first. */
  standing<Type extends EntryBody["type"]>(...types: Type[]): EntryOf<Type>[] {
    const voided = voidedBy(this.journal);
    return this.journal.all(...types).filter((entry) => !voided(entry.id));
  }

  /** Keeps the whole of a text that is sent only in part. */
  store(text: string): BlobRef {
    this.create();
    return this.journal.blobs.put(this.redact(text));
  }

  redact(text: string): string {
    return redactKeys(text, this.options.keys());
  }

  #withoutKeys<Body>(body: Body): Body {
    const json = JSON.stringify(body);
    const redacted = this.redact(json);
    return redacted === json ? body : JSON.parse(redacted);
  }

  #note(entry: Entry): void {
    if (entry.type === "assistant" || entry.type === "spend") this.tally = entry.tally;
    else if (entry.type === "chat") this.head = entry;
    else if (entry.type === "limit") this.learnedLimits.set(entry.model, entry);
    else if (entry.type === "queued") this.queue.set(entry.id, entry);
    else if (entry.type === "dequeued") this.queue.delete(entry.target);
    else if (entry.type === "user" && entry.queued) this.queue.delete(entry.queued);
    else if (entry.type === "choice") {
      const { id, at, type, ...chosen } = entry;
      Object.assign(this.choice, Object.fromEntries(Object.entries(chosen).filter(([, value]) => value !== undefined)));
    }
  }
}
