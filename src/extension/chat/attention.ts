import { setTimeout as sleep } from "node:timers/promises";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { reviewEdit } from "../actions/proposed-edits";
import type { App } from "../app";
import { asPlainText } from "../plain-text";
import type { PendingAsk } from "./asks";
import type { Session } from "./session";

/** A chat that is hidden this soon after its turn ended has not been read. */
const GLANCE_MS = 500;

const titleOf = (session: Session): string => session.status.title || t("New chat");

/** A chat in view opens its proposed edits. One out of sight gets a badge and a notification when it asks or finishes. */
export function watchForAttention(app: App): vscode.Disposable {
  const { panes, sessions, log } = app;
  const inView = (session: Session) => panes.showing(session)?.visible === true;
  const show = (session: Session) => log.guard(() => panes.showChat(session.id));
  const unread = new Set<Session>();
  const inBackground = new WeakSet<Session>();
  /** The questions that have a notification, and how to take it down. */
  const announced = new Map<PendingAsk, () => void>();

  function updateBadge(waiting: Session[]): void {
    for (const session of unread) if (inView(session) || !panes.showing(session)) unread.delete(session);
    const value = new Set([...waiting, ...unread]).size;
    if (panes.view && (panes.view.badge?.value ?? 0) !== value)
      panes.view.badge = { value, tooltip: value > 0 ? t("Chats waiting for you: {0}", value) : "" };
  }

  function announceQuestions(waiting: Session[]): void {
    const unseen = new Map(
      waiting.flatMap((session) => [...session.asks.pending.values()].map((ask) => [ask, session])),
    );
    for (const [ask, withdraw] of announced) if (!unseen.has(ask) && announced.delete(ask)) withdraw();
    for (const [ask, session] of unseen) {
      if (announced.has(ask)) continue;
      const text = t("“{0}” needs your answer.", titleOf(session));
      announced.set(
        ask,
        withdrawableMessage(text, t("Show"), () => show(session)),
      );
    }
  }

  /** Nobody should be surprised by an agent or a job that goes on after its chat was closed. */
  function announceBackgroundWork(session: Session): void {
    const { activity, jobs } = session.status;
    if (panes.showing(session) || (activity === "idle" && jobs.length === 0)) inBackground.delete(session);
    else if (!inBackground.has(session)) {
      inBackground.add(session);
      const text =
        activity === "idle"
          ? t("“{0}” still runs {1}.", titleOf(session), jobs.map(({ command }) => command).join(", "))
          : t("“{0}” goes on in the background.", titleOf(session));
      void notify(session, text, { canStop: true });
    }
  }

  async function notify(session: Session, text: string, { canStop = false, warn = false } = {}): Promise<void> {
    const actions = [t("Show"), ...(canStop ? [t("Stop")] : [])];
    const choice = await vscode.window[warn ? "showWarningMessage" : "showInformationMessage"](
      asPlainText(text),
      ...actions,
    );
    if (choice === actions[0]) await show(session);
    else if (choice && panes.showing(session)) session.chat.stop();
    else if (choice) await log.guard(() => sessions.close(session));
  }

  async function announceEnd(session: Session): Promise<void> {
    const { unfinished } = session.status;
    if (unfinished === "stopped") return;
    if (inView(session)) {
      await sleep(GLANCE_MS);
      // The editor answers in order, so any word that the view was hidden arrives before this answer.
      await vscode.commands.executeCommand("noop");
      // Whoever has begun the next turn has read this one.
      if (inView(session) || session.busy || !panes.showing(session)) return;
    }
    unread.add(session);
    update();
    const title = titleOf(session);
    const why = unfinished && session.chat.rows().rows.findLast((row) => row.kind === "notice")?.text;
    if (unfinished === "failed") await notify(session, t("“{0}” has failed. {1}", title, why ?? ""), { warn: true });
    else if (unfinished === "paused")
      await notify(session, t("“{0}” has paused. {1}", title, why ?? ""), { warn: true });
    else await notify(session, t("“{0}” has ended its turn.", title));
  }

  function update(): void {
    const waiting = sessions.all().filter((session) => !inView(session) && session.asks.pending.size > 0);
    updateBadge(waiting);
    announceQuestions(waiting);
    for (const session of sessions.all()) announceBackgroundWork(session);
  }

  return vscode.Disposable.from(
    panes.onDidChange(update),
    sessions.on(({ session, event }) => {
      if (event.type === "finished") void log.guard(() => announceEnd(session));
      // Such as the end of a job. During a turn, its own notification is still to come.
      if (
        event.type === "row" &&
        event.row.kind === "notice" &&
        !inView(session) &&
        !session.busy &&
        !session.status.readOnly
      )
        void notify(session, `${titleOf(session)}: ${event.row.text}`, { warn: event.row.level !== "info" });
      if (event.type !== "asks") return;
      if (inView(session)) void log.guard(() => reviewEdit(app, event.added, { preserveFocus: true }));
      update();
    }),
  );
}

/** Shows a notification with one button, and gives the function that takes it down. */
function withdrawableMessage(text: string, button: string, onPress: () => unknown): () => void {
  const withdrawn = Promise.withResolvers<void>();
  // An extension can close only a progress notification. Given a text here, VS Code puts it on the Cancel button.
  const cancellable = button as unknown as boolean;
  const options = { location: vscode.ProgressLocation.Notification, title: asPlainText(text), cancellable };
  void vscode.window.withProgress(options, (progress, pressed) => {
    // A known amount stops the bar from moving.
    progress.report({ increment: 100 });
    pressed.onCancellationRequested(onPress);
    return withdrawn.promise;
  });
  return withdrawn.resolve;
}
