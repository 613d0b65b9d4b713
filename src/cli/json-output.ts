import type { ChatEvent, ChatStatus, TurnEnd } from "../core";
import { inert } from "./inert";
import type { Output } from "./output";

/** Events are gathered this long, which keeps printing off the path from a reply to the next request. */
const GATHER_MS = 20;

const isStatus = (event: ChatEvent): boolean =>
  event.type === "agent" ? isStatus(event.event) : event.type === "status";

export class JsonOutput implements Output {
  #pending: object[] = [];
  #timer: NodeJS.Timeout | undefined;

  opened({ id }: ChatStatus): void {
    this.print({ type: "chat", id });
  }

  event(event: ChatEvent): void {
    // A row that is still being written may change before it is printed.
    if (!isStatus(event)) this.print(event.type === "row" ? { ...event, row: { ...event.row } } : event);
  }

  info(text: string): void {
    this.print({ type: "info", text });
  }

  error(error: string): void {
    this.print({ type: "error", error });
  }

  turnEnded(end: TurnEnd, status: ChatStatus): void {
    const error = "message" in end ? end.message : undefined;
    this.print({ type: "status", status });
    this.print({ type: "turn_end", error, ...(end.kind !== "done" && { outcome: end.kind }) });
    this.flush();
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const lines = this.#pending.splice(0).map((event) => `${JSON.stringify(event)}\n`);
    if (lines.length > 0) process.stdout.write(inert(lines.join("")));
  }

  print(event: object): void {
    this.#pending.push(event);
    this.#timer ??= setTimeout(() => this.flush(), GATHER_MS);
  }
}
