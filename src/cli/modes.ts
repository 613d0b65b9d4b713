// The three ways to feed a session. Each gives the outcome that decides the exit code.
import { t } from "@vscode/l10n";
import type { Prompt, TurnEnd } from "../core";
import { messageOf, parseCommand, sandboxLabel, TaskQueue, withMentions } from "../core";
import { completion } from "./completion";
import { count, dollars } from "./format";
import { readJsonLines } from "./input";
import type { JsonAsks } from "./json-asks";
import type { Session } from "./session";
import type { Terminal } from "./terminal";

/** With `only`, that prompt is run, and the input holds nothing but answers. */
export async function runJsonLines(
  session: Session,
  leaving: AbortSignal,
  asks?: JsonAsks,
  only?: Prompt,
): Promise<TurnEnd> {
  const turns = new TaskQueue();
  let end: TurnEnd = { kind: "done" };
  async function run(text: unknown): Promise<void> {
    if (leaving.aborted) return;
    if (typeof text === "string" && text.trim()) end = await session.submit({ text });
    else {
      end = { kind: "failed", message: t('A prompt needs a "text" that is not empty.') };
      session.output.turnEnded(end, session.chat.status());
    }
  }
  function take(message: Record<string, unknown>): Promise<void> | undefined {
    if (asks && message.type === "answer") return void asks.answer(message);
    if (message.type !== "prompt") throw new Error(t('its "type" is not "prompt"'));
    if (only) throw new Error(t("with -p, only answers are read"));
    const turn = turns.run(() => run(message.text));
    // An answer may be on the next line, so reading cannot wait for the turn.
    return asks ? undefined : turn;
  }
  const read = readJsonLines(take, (why) => session.output.error(why)).finally(() => asks?.endInput());
  if (only) return session.submit(only);
  await read;
  await turns.drained();
  return end;
}

export function runOnePrompt(session: Session, prompt: Prompt, terminal?: Terminal): Promise<TurnEnd> {
  if (terminal) {
    terminal.onInterrupt = terminal.onEnd = () => session.chat.stop();
    terminal.onLine = (text) => steer(session, terminal, text);
  }
  return session.submit(prompt);
}

export function runInteractive(session: Session, terminal: Terminal): Promise<TurnEnd> {
  const { title, model, mode, resumeOffer } = session.chat.status();
  terminal.note(t("{0} · {1} · mode {2} · /help lists the commands", title || "Carryover", model, mode), "dim");
  if (mode === "auto")
    void session.chat
      .checkSandbox()
      .then((sandbox) => terminal.note(sandboxLabel(sandbox), sandbox.on ? "dim" : "yellow"));
  // Until the server has described the model, the figure under the box rests on a guess.
  void session.chat.refresh();
  terminal.completeWith(completion(session.host.workspace, () => session.chat.slashCommands()));
  const reply = session.chat.rows().rows.findLast((row) => row.kind === "assistant" && row.text);
  if (reply?.kind === "assistant") {
    terminal.note(t("Last reply:"), "dim");
    terminal.markdown(reply.text, process.stderr);
  }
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
      if (busy || !text.trim()) return steer(session, terminal, text);
      busy = true;
      await session.submit(withMentions({ text }, session.host.workspace));
      busy = false;
    };
  });
}

/** A line typed during a run reaches the model at its next step. */
function steer({ chat, host, output }: Session, terminal: Terminal, text: string): void {
  const refuse = (why: unknown) => {
    output.error(messageOf(why));
    terminal.giveBack(text);
  };
  if (parseCommand(text)) refuse(t("Commands wait until the agent is idle. Ctrl-C stops it."));
  else if (text.trim()) chat.send(withMentions({ text }, host.workspace)).catch(refuse);
}
