import { messageOf, PlainError } from "../base/errors";
import type { ChatState } from "../context/chat-state";
import { TurnError } from "../context/turn-error";
import type { NoticeAction } from "../journal/entries";
import { ModelError, type ModelErrorKind } from "../models/port";
import type { Live } from "./live";

/** `paused`: a limit was reached. `message` is also the last notice in the transcript. */
export type TurnEnd = { kind: "done" | "stopped" } | { kind: "paused" | "failed"; message: string };

const ACTIONS: Partial<Record<ModelErrorKind, NoticeAction[]>> = {
  auth: ["set-key", "continue"],
  workspace: ["settings", "continue"],
  billing: ["continue", "select-model"],
  unreachable: ["continue", "settings"],
  unavailable: ["select-model", "use-alternative-model"],
  retention: ["use-alternative-model", "select-model"],
  overloaded: ["continue", "select-model"],
  overflow: ["compact", "select-model", "new-chat"],
  "too-large": ["compact", "new-chat"],
};

function actionsFor(error: unknown): NoticeAction[] | undefined {
  if (error instanceof ModelError) return ACTIONS[error.kind] ?? ["continue"];
  return error instanceof TurnError ? error.actions : undefined;
}

/** Tells the user why work ended, even if that cannot be stored. */
export function reportFailure(error: unknown, state: ChatState, live: Live, log: (line: string) => void): TurnEnd {
  const kind = error instanceof TurnError ? error.kind : "failed";
  const message = state.redact(messageOf(error));
  if (error instanceof Error && !(error instanceof PlainError || error instanceof ModelError))
    log(state.redact(error.stack ?? message));
  try {
    state.notify(kind === "paused" ? "warning" : "error", message, actionsFor(error));
  } catch {
    live.emit({ type: "row", row: { kind: "notice", key: live.newKey(), level: "error", text: message } });
  }
  return { kind, message };
}
