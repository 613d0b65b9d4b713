import { t } from "@vscode/l10n";
import type { Scope } from "../agent/scope";
import { is } from "../context/items";
import type { CompactionEntry, CompactionReport, Trigger } from "../journal/entries";
import { checkSummary } from "./check-summary";
import { composeParts } from "./compose";
import { skillsInUse } from "./from-disk";
import { baseOf } from "./handover";
import type { ParsedSummary } from "./parse-summary";
import type { Plan } from "./plan";

/** A compaction that is ready but for its sizes, which are taken when it is applied. */
export type Draft = Omit<CompactionEntry, "tokensBefore" | "tokensAfter">;

export interface Cause {
  trigger: Trigger;
  focus?: string;
}

type Source =
  | { summary: ParsedSummary; read: Plan["shown"]; cost: number; separateModel?: string }
  /** Folds the history from the carried parts alone. */
  | { failure: string; preview?: boolean };

export async function draftCompaction(
  scope: Scope,
  plan: Plan,
  cause: Cause,
  source: Source,
  signal: AbortSignal,
): Promise<Draft> {
  const { state, project } = scope;
  const report: CompactionReport = { kept: [], reread: [], dropped: [], mended: [], flagged: [] };
  const absorbed = plan.absorbed.map(({ entry }) => entry);
  const base = baseOf(
    absorbed,
    state.window.compactions.map(({ entry }) => entry),
  );
  const written = "summary" in source;
  const summary = written
    ? source.summary
    : {
        body: absorbed
          .map((entry) => entry.summary)
          .join("\n\n")
          .trim(),
        items: [],
        retired: [],
      };
  const asOf = written
    ? source.read.reduce((last, { entry }) => Math.max(last, entry.id), 0)
    : (absorbed.at(-1)?.asOf ?? 0);
  const userTexts = [...state.standing("user").map(({ text }) => text), cause.focus ?? ""];
  const handover = await checkSummary(summary, { plan, base, userTexts }, report);

  const [replies, results] = [plan.covered.filter(is("assistant")).length, plan.covered.filter(is("result")).length];
  report.dropped.push(
    t("{0} replies and {1} tool results left the context; recall still finds them.", replies, results),
  );
  const preview = !written && source.preview;
  const hooks = preview ? "" : await project.sessionStart("compact", signal);
  const parts = await composeParts(scope, { plan, handover, asOf, hooks, preview }, report, signal);
  const origin = written
    ? { cost: source.cost, separateModel: source.separateModel }
    : { cost: 0, failure: source.failure };
  const { from, through } = plan;
  return {
    type: "compaction",
    ...cause,
    from,
    through,
    asOf,
    ...origin,
    ...handover,
    skills: skillsInUse(plan),
    parts,
    report,
  };
}
