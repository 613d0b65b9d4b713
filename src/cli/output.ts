import type { ChatEvent, ChatStatus, TurnEnd } from "../core";

/** Where a session's events go: to a program as JSON, or to a person as text. */
export interface Output {
  opened(status: ChatStatus): void;
  event(event: ChatEvent): void;
  /** The answer to a slash command. */
  info(text: string): void;
  /** A fault outside any turn. */
  error(text: string): void;
  turnEnded(end: TurnEnd, status: ChatStatus): void;
  flush(): void;
}
