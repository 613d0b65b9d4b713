import { messageOf, PlainError } from "../base/errors";
import type { TurnEnd } from "../chat/view";
import { TurnError } from "../context/turn-error";
import type { NoticeAction } from "../journal/entries";
import { ModelError, type ModelErrorKind } from "../models/port";
import type { Scope } from "./scope";

const ACTIONS: Partial<Record<ModelErrorKind, NoticeAction[]>> = {
  auth: ["set-key", "continue"],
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
export function reportFailure({ state, live, host }: Scope, error: unknown): TurnEnd {
  const kind = error instanceof TurnError ? error.kind : "failed";
  const message = state.conceal(messageOf(error));
  if (error instanceof Error && !(error instanceof PlainError || error instanceof ModelError))
    host.log?.(state.conceal(error.stack ?? message));
  try {
    state.notify(kind === "paused" ? "warning" : "error", message, actionsFor(error));
  } catch {
    live.emit({ type: "row", row: { kind: "notice", key: live.newKey(), level: "error", text: message } });
  }
  return { kind, message };
}
