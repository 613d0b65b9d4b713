import { PlainError } from "../base/errors";
import type { NoticeAction } from "../journal/entries";

/** Ends a turn with a reason and ways to go on. `paused` means that a limit was reached, and nothing is broken. */
export class TurnError extends PlainError {
  constructor(
    readonly kind: "paused" | "failed",
    message: string,
    readonly actions: NoticeAction[],
  ) {
    super(message);
  }
}
