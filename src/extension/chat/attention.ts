import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { reviewEdit } from "../actions/proposed-edits";
import type { App } from "../app";
import { asPlainText } from "../plain-text";
import type { Session } from "./session";

/** A chat in view opens its proposed edits. One out of sight gets a badge and a notification when it asks or finishes. */
export function watchForAttention(app: App): vscode.Disposable {
  const { panes, sessions, log } = app;
  const inView = (session: Session) => panes.showing(session)?.visible === true;
  const finished = new Set<Session>();
  const working = new WeakSet<Session>();

  function updateBadge(): void {
    for (const session of finished) if (inView(session) || !panes.showing(session)) finished.delete(session);
    const waiting = sessions.all().filter((session) => !inView(session) && session.asks.pending.size > 0);
    const value = new Set([...waiting, ...finished]).size;
    if (panes.view && (panes.view.badge?.value ?? 0) !== value)
      panes.view.badge = { value, tooltip: value > 0 ? t("Chats waiting for you: {0}", value) : "" };
  }

  async function notify(session: Session, message: (title: string) => string, canStop = false): Promise<void> {
    const [show, stop] = [t("Show"), t("Stop")];
    const text = asPlainText(message(session.status.title || t("New chat")));
    const choice = await vscode.window.showInformationMessage(text, show, ...(canStop ? [stop] : []));
    if (choice === show) await log.guard(() => panes.showChat(session.id));
    if (choice === stop) sessions.find(session.id)?.chat.stop();
  }

  /** Nobody should be surprised by an agent that goes on editing after its chat was closed. */
  function announceBackgroundWork(): void {
    for (const session of sessions.all()) {
      if (panes.showing(session) || session.status.activity === "idle") working.delete(session);
      else if (!working.has(session)) {
        working.add(session);
        void notify(session, (title) => t("“{0}” goes on in the background.", title), true);
      }
    }
  }

  return vscode.Disposable.from(
    panes.onDidChange(() => {
      updateBadge();
      announceBackgroundWork();
    }),
    sessions.on(({ session, event }) => {
      if (event.type !== "asks" && event.type !== "finished") return;
      const added = event.type === "asks" ? event.added : undefined;
      if (added && inView(session)) void log.guard(() => reviewEdit(app, added, { preserveFocus: true }));
      else if (added) void notify(session, (title) => t("“{0}” needs your answer.", title));
      else if (event.type === "finished" && !inView(session)) {
        finished.add(session);
        void notify(session, (title) => t("“{0}” has ended its turn.", title));
      }
      updateBadge();
    }),
  );
}
