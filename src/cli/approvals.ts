import { t } from "@vscode/l10n";
import { type Answer, type Ask, connectQuestion, type Host, rulesLabel, TaskQueue } from "../core";
import { oneLine } from "./format";
import type { Style } from "./screen";
import type { Session } from "./session";
import type { Terminal } from "./terminal";

const DIFF_STYLES: Record<string, Style> = { "+": "green", "-": "red" };
const DIFF_TIMEOUT_MS = 2000;

/** Asks on the terminal, one question at a time. */
export function terminalApprover(terminal: Terminal, session: () => Session): NonNullable<Host["ask"]> {
  const queue = new TaskQueue();
  return (ask, signal) =>
    queue.run(async () => {
      signal.throwIfAborted();
      terminal.note("");
      if (ask.agent)
        terminal.note(t("Subagent {0} asks. Its task: {1}", ask.agent, oneLine(session().taskOf(ask.agent))), "cyan");
      await show("path" in ask ? { ...ask, path: session().host.workspace.label(ask.path) } : ask, terminal);
      if ("reason" in ask && ask.reason) terminal.note(ask.reason, "yellow");
      if (ask.kind !== "question") return approval(ask, terminal, signal);
      const text = await terminal.question(
        { prompt: t("Answer:"), secret: "secret" in ask && Boolean(ask.secret) },
        signal,
      );
      return text
        ? { accepted: true, text: (/^\d+$/.test(text) && ask.choices[Number(text) - 1]) || text }
        : { accepted: false };
    });
}

/** Shows what is about to be done. Only a yes goes ahead. */
export async function confirmOn(terminal: Terminal, plan: string): Promise<boolean> {
  terminal.note(plan);
  return isYes(keyOf(await terminal.question({ prompt: t("Go ahead? y yes, n no:") })));
}

const keyOf = (answer: string): string => answer.normalize("NFKC").toLowerCase();
const isYes = (key: string): boolean => key === "y" || key === "yes";

/** Only the offered keys decide. Other words might mean yes or no, so the question is put again. */
async function approval(ask: Ask, terminal: Terminal, signal: AbortSignal): Promise<Answer> {
  const rules = "rules" in ask ? (ask.rules ?? []) : [];
  const always = rules.length > 0 || (ask.kind === "edit" && !ask.reason);
  if (rules.length > 0) terminal.note(t("a always allows, in this project: {0}", rulesLabel(rules)), "dim");
  else if (always) terminal.note(t("a accepts all edits in this turn"), "dim");
  const prompt = always ? t("y yes, a always, n no, r no with a reason:") : t("y yes, n no, r no with a reason:");
  for (let draft = ""; ;) {
    const text = await terminal.question({ prompt }, signal);
    const key = keyOf(text);
    if (isYes(key)) return { accepted: true };
    if (always && (key === "a" || key === "always")) return { accepted: true, always: true };
    if (key === "n" || key === "no") return { accepted: false };
    if (key === "r") {
      const reason = await terminal.question({ prompt: t("Reason:"), draft }, signal);
      return { accepted: false, ...(reason && { text: reason }) };
    }
    draft = text || draft;
    if (text) terminal.note(t("Nothing is decided yet. Answer with one of the letters."), "yellow");
  }
}

async function show(ask: Ask, terminal: Terminal): Promise<void> {
  const say = (heading: string, ...lines: string[]) => {
    terminal.note(heading, "bold");
    for (const line of lines) terminal.note(line);
  };
  switch (ask.kind) {
    case "edit":
      say(ask.before === undefined ? t("Create {0}?", ask.path) : t("Change {0}?", ask.path));
      for (const line of await diffLines(ask.before ?? "", ask.after)) terminal.note(line, DIFF_STYLES[line.charAt(0)]);
      return;
    case "read":
      return say(t("Read {0}?", ask.path));
    case "command":
      return say(t("Run this command?"), ask.command);
    case "external":
      return say(t("Call {0} on the MCP server {1}?", ask.tool, ask.server), ask.input);
    case "connect":
      return say(connectQuestion(ask), ask.command ?? ask.url ?? "");
    case "question":
      return say(ask.question, ...ask.choices.map((choice, index) => `  ${index + 1}. ${choice}`));
    case "plan":
      terminal.markdown(ask.plan, process.stderr);
      return say(t("Go ahead with this plan?"));
    case "programs":
      return say(t("Let {0} run these programs?", ask.file), ...ask.commands);
  }
}

async function diffLines(before: string, after: string): Promise<string[]> {
  const { structuredPatch } = await import("diff");
  const patch = structuredPatch("", "", before, after, "", "", { context: 2, timeout: DIFF_TIMEOUT_MS });
  const lines = patch
    ? patch.hunks.flatMap((hunk) => [`@@ ${hunk.newStart}`, ...hunk.lines])
    : [t("The whole file is replaced by:"), ...after.split("\n").map((line) => `+${line}`)];
  return lines.map((line) => line.replace(/\r$/, ""));
}
