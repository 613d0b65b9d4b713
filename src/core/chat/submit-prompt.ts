import { t } from "@vscode/l10n";
import type { Agent } from "../agent/agent";
import type { TurnEnd } from "../agent/report-failure";
import { PlainError } from "../base/errors";
import { capOutput } from "../tools/cap-output";
import { storedPrompt } from "./attachments";
import { expandPrompt } from "./user-command";
import type { Prompt } from "./view";

/** In characters. A shorter prompt fits any window, so storing it need not wait for the model's limits. */
const LONG_PROMPT = 1000;

/** Stores a prompt for good, and starts a turn unless one is running. `writable` throws if the chat has closed. */
export async function submitPrompt(
  agent: Agent,
  typed: Prompt,
  writable: () => void,
  signal: AbortSignal,
): Promise<{ ended: Promise<TurnEnd> }> {
  const { state, meter } = agent;
  const { project, host } = agent.services;
  if (!typed.text.trim() && !typed.attachments?.length) throw new PlainError(t("The message is empty."));
  const { skill, prompt } = await expandPrompt(project, typed, signal);
  const fromHooks = await agent.hooks.checkPrompt(typed.text, signal);
  if (skill || prompt.attachments?.length || prompt.text.length > LONG_PROMPT) await meter.describe();
  if (state.journal.lastId === 0) await agent.head.check();
  const message = await storedPrompt(meter, host.workspace, prompt);

  writable();
  if (agent.running) state.append({ type: "queued", ...message });
  else {
    agent.answerOpenCalls();
    state.deliverQueue("prompt");
    state.append({ type: "user", origin: "prompt", ...message });
  }
  if (skill)
    agent.briefing.tell("skill", capOutput(skill.body, meter.budgets().prompt, "cut to fit"), { names: [skill.name] });
  agent.briefing.tell("hook", fromHooks);
  const ended = agent.running ?? agent.run();
  await state.journal.sync();
  return { ended };
}
