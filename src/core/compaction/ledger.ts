// What the tools did, from their results: a summary cannot get it wrong.
import { t } from "@vscode/l10n";
import type { Scope } from "../agent/scope";
import { excerpt } from "../base/text";
import { is } from "../context/items";
import { recallHint } from "../context/markers";
import type { CompactionReport } from "../journal/entries";
import { capOutput } from "../tools/cap-output";
import { newestWithin } from "./fit";

/** The lines that are carried whatever the budget: jobs, the last failing command, the plan. */
export function standingFacts({ state, jobs }: Scope, planTokens: number): string[] {
  const lines = jobs.running().map(({ id, command }) => `Job ${id} is running: ${excerpt(command, 80)}`);
  const commands = state.window.items
    .filter(is("result"))
    .flatMap(({ entry }) => (entry.facts?.command ? [{ id: entry.id, ...entry.facts.command }] : []));
  const failed = commands.findLast(({ exitCode }) => exitCode !== 0);
  if (failed) {
    const since = commands.findLast(({ line }) => line === failed.line) === failed ? "" : "; it has passed since";
    lines.push(
      `Last failing command: ${excerpt(failed.line, 80)} (exit ${failed.exitCode}${since}; ${recallHint(failed.id)})`,
    );
  }
  const plan = state.standing("plan").at(-1);
  if (plan) {
    const text = capOutput(plan.text, planTokens, "recall finds the whole plan");
    lines.push(`The plan, ${plan.approved ? "approved by the user" : "NOT approved"}:\n${text}`);
  }
  return lines;
}

export const changedFiles = ({ chatState, host }: Scope): string[] =>
  chatState.changedPaths().map((path) => host.workspace.label(path));

export function changedFilesText(files: string[], tokens: number, report: CompactionReport): string {
  if (files.length === 0) return "";
  const listed = newestWithin(files, tokens, (file) => file);
  const left = files.length - listed.length;
  if (left > 0) report.dropped.push(t("The {0} oldest changed files were left to recall.", left));
  return ["Files changed:", ...(left > 0 ? [`(${left} older ones; use recall)`] : []), ...listed].join("\n");
}
