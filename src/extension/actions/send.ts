import { t } from "@vscode/l10n";
import type { EditorCommand, Prompt } from "../../core";
import { builtInCommands, PlainError, parseCommand, withMentions } from "../../core";
import type { App } from "../app";
import type { Pane } from "../chat/pane";
import { offerToArchiveNotes } from "../notes/register";
import { needWorkspace } from "../services";
import { cancellable } from "./cancellable";
import { confirm, jobsWarning } from "./confirm";
import { selectModel, useModel } from "./pickers";
import { rewind } from "./rewind";

function needModel(pane: Pane): void {
  if (pane.connection().state === "no-key")
    throw new PlainError(t("No model is connected. Set an API key, or select one of VS Code's models."));
}

/**
 * Settles once the prompt is accepted, to whether its attachments were used: a built-in command takes none.
 * The slash commands that need the editor are carried out here.
 */
export async function send(app: App, pane: Pane, prompt: Prompt): Promise<boolean> {
  if (!prompt.text.trimStart().startsWith("/")) needModel(pane);
  const sent = await pane.need().chat.send(withMentions(prompt, needWorkspace(app)));
  if ("ended" in sent) {
    void app.log.guard(() => sent.ended);
    return !builtInCommands().has(parseCommand(prompt.text)?.name ?? "");
  }
  const { argument } = sent;
  const commands = {
    clear: () => clear(app, pane),
    context: () => pane.tell({ type: "show", panel: "context" }),
    memory: () => pane.tell({ type: "show", panel: "memory" }),
    setup: () => Promise.all([pane.tell({ type: "show", panel: "setup" }), pane.need().chat.setup.command(argument)]),
    rewind: () => rewind(pane),
    handoff: () => handOff(pane, argument),
    model: () => (argument ? useModel(app, pane, argument) : selectModel(app, pane)),
  };
  // A refused model id goes back into the box. The others may wait for the user.
  if (sent.command === "model" && argument) await commands.model();
  else void app.log.guard(commands[sent.command as EditorCommand]);
  return false;
}

/** "Edit and resend": the conversation goes back to before entry `id`, and the files stay as they are. */
export async function resend(app: App, pane: Pane, id: number, text: string): Promise<void> {
  needModel(pane);
  const { chat } = pane.need();
  for (const queued of chat.status().queue) await pane.handBack(chat.unqueue(queued.id));
  const result = await chat.changes.rewind(id, { conversation: true, code: false });
  const prompt = { ...("prompt" in result && result.prompt), text };
  try {
    if (!(await send(app, pane, prompt))) await pane.handBack({ ...prompt, text: "" });
  } catch (error) {
    // The row that was being edited is gone.
    await pane.handBack(prompt);
    throw error;
  }
}

async function clear(app: App, pane: Pane): Promise<void> {
  const session = pane.need();
  const warning = jobsWarning(session.status);
  if (warning && !(await confirm(t("Leave this chat?"), warning, t("End Jobs and Leave")))) return;
  const closed = app.sessions.close(session);
  pane.showNew("clear");
  await closed;
  await offerToArchiveNotes(needWorkspace(app));
}

/** Starts a clean chat whose first prompt, drafted from this one, waits in the box to be edited. */
export async function handOff(pane: Pane, focus?: string): Promise<void> {
  needModel(pane);
  const { chat } = pane.need();
  const text = await cancellable(t("Drafting a prompt for the new chat…"), (signal) =>
    chat.memory.handoff(focus || undefined, signal),
  );
  if (text === undefined) return;
  pane.showNew();
  await pane.tell({ type: "compose", text });
}
