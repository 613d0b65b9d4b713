import type { ChatEvent } from "../../core";

const FRAME_MS = 16;

/** Gathers a chat's changes into about one message a frame: streamed text is joined, and only the last status is sent. */
export class EventBatch {
  #events: ChatEvent[] = [];
  #status: ChatEvent | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly send: (events: ChatEvent[]) => void) {}

  add(event: ChatEvent): void {
    const last = this.#events.at(-1);
    if (event.type === "status") this.#status = event;
    else if (event.type === "append" && last?.type === "append" && last.key === event.key && last.field === event.field)
      last.text += event.text;
    else this.#events.push(copyOf(event));
    this.#timer ??= setTimeout(() => this.flush(), FRAME_MS);
  }

  flush(): void {
    const events = this.#status ? [...this.#events, this.#status] : this.#events;
    this.drop();
    if (events.length > 0) this.send(events);
  }

  /** For when a snapshot is about to say it all. */
  drop(): void {
    clearTimeout(this.#timer);
    [this.#events, this.#status, this.#timer] = [[], undefined, undefined];
  }
}

/** A row that is still being written may have grown by the time that the batch is sent. */
function copyOf(event: ChatEvent): ChatEvent {
  if (event.type === "agent") return { ...event, event: copyOf(event.event) };
  return event.type === "row" ? { ...event, row: { ...event.row } } : { ...event };
}
