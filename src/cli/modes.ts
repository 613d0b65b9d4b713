// The three ways to feed a session. Each gives the outcome that decides the exit code.
import { t } from "@vscode/l10n";
import type { Prompt, TurnEnd } from "../core";
import { messageOf, parseCommand } from "../core";
import { count, dollars, oneLine } from "./format";
import { jsonPrompts } from "./input";
import type { Session } from "./session";
import type { Terminal } from "./terminal";

export async function runJsonLines(session: Session, leaving: AbortSignal): Promise<TurnEnd> {
  let end: TurnEnd = { kind: "done" };
  for await (const line of jsonPrompts()) {
    if (leaving.aborted) break;
    if ("error" in line) session.output.error(line.error);
    else if (typeof line.text === "string" && line.text.trim()) end = await session.submit({ text: line.text });
    else {
      end = { kind: "failed", message: t('A prompt needs a "text" that is not empty.') };
      session.output.turnEnded(end, session.chat.status());
    }
  }
  return end;
}

export function runOnePrompt(session: Session, prompt: Prompt, terminal?: Terminal): Promise<TurnEnd> {
  if (terminal) {
    terminal.onInterrupt = terminal.onEnd = () => session.chat.stop();
    terminal.onLine = (text) => steer(session, text);
  }
  return session.submit(prompt);
}

export function runInteractive(session: Session, terminal: Terminal): Promise<TurnEnd> {
  const { title, model, mode, resumeOffer } = session.chat.status();
  terminal.note(t("{0} · {1} · mode {2} · /help lists the commands", title || "Carryover", model, mode), "dim");
  const reply = session.chat.rows().rows.findLast((row) => row.kind === "assistant" && row.text);
  if (reply?.kind === "assistant") terminal.note(t("Last reply: {0}", oneLine(reply.text)), "dim");
  if (resumeOffer) {
    const [full, summary] = [dollars(resumeOffer.fullCost), dollars(resumeOffer.summaryCost)];
    const tokens = count(resumeOffer.tokens);
    terminal.note(t("Resuming {0} tokens costs about {1} in full, or {2} after /compact.", tokens, full, summary));
  }
  return new Promise((leave) => {
    let busy = false;
    terminal.onEnd = () => leave({ kind: "done" });
    terminal.onInterrupt = () => {
      const { activity, summarising } = session.chat.status();
      if (activity !== "idle" || (busy && summarising)) session.chat.stop();
      else leave({ kind: "stopped" });
    };
    terminal.onLine = async (text) => {
      if (/^\/(exit|quit)$/.test(text.trim())) return leave({ kind: "done" });
      if (busy || !text.trim()) return steer(session, text);
      busy = true;
      await session.submit({ text });
      busy = false;
    };
  });
}

/** A line typed during a run reaches the model at its next step. */
function steer({ chat, output }: Session, text: string): void {
  if (parseCommand(text)) output.error(t("Commands wait until the agent is idle. Ctrl-C stops it."));
  else if (text.trim()) chat.send({ text }).catch((error) => output.error(messageOf(error)));
}
