import { t } from "@vscode/l10n";
import type { Answer, Ask } from "../core";
import type { Style } from "./screen";
import type { Terminal } from "./terminal";

const DIFF_STYLES: Record<string, Style> = { "+": "green", "-": "red" };
const DIFF_TIMEOUT_MS = 2000;

/** Asks on the terminal, one question at a time. */
export function terminalApprover(terminal: Terminal): (ask: Ask, signal: AbortSignal) => Promise<Answer> {
  let last: Promise<unknown> = Promise.resolve();
  return (ask, signal) => {
    const answer = last.then(() => put(ask, terminal, signal));
    last = answer.catch(() => {});
    return answer;
  };
}

async function put(ask: Ask, terminal: Terminal, signal: AbortSignal): Promise<Answer> {
  signal.throwIfAborted();
  await show(ask, terminal);
  if ("reason" in ask && ask.reason) terminal.note(ask.reason, "yellow");
  if (ask.kind === "question") {
    const text = (await terminal.question(t("Answer:"), signal)).trim();
    return text ? { accepted: true, text: ask.choices[Number(text) - 1] ?? text } : { accepted: false };
  }
  const rules = "rules" in ask && ask.rules?.length ? ask.rules : undefined;
  if (rules) terminal.note(t("a always allows: {0}", rules.join(", ")), "dim");
  const prompt = rules ? t("y, a, n, or a reason to refuse:") : t("y, n, or a reason to refuse:");
  let text = "";
  while (!text) text = (await terminal.question(prompt, signal)).trim();
  if (/^y(es)?$/i.test(text)) return { accepted: true };
  if (rules && /^a(lways)?$/i.test(text)) return { accepted: true, always: true };
  return /^no?$/i.test(text) ? { accepted: false } : { accepted: false, text };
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
    case "question":
      return say(ask.question, ...ask.choices.map((choice, index) => `  ${index + 1}. ${choice}`));
    case "plan":
      return say(t("Go ahead with this plan?"), ask.plan);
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
