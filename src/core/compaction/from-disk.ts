// The parts of a new window that are read afresh, not remembered.
import type { Scope } from "../agent/scope";
import { estimateTokens, headWithin } from "../base/tokens";
import type { Budgets } from "../context/budgets";
import { type Item, is } from "../context/items";
import type { CompactionReport } from "../journal/entries";
import type { Plan } from "./plan";

const MAX_FILES = 5;

/** Oldest first. */
export function skillsInUse(plan: Plan): string[] {
  const names = plan.covered.flatMap(({ entry }) => {
    if (entry.type === "compaction") return entry.skills;
    if (entry.type === "context") return entry.source === "skill" ? (entry.names ?? []) : [];
    return entry.type === "result" && entry.facts?.skill ? [entry.facts.skill] : [];
  });
  return [...new Set(names.reverse())].reverse();
}

/** The latest used come first, each from its top. */
export async function skillsText(
  { project }: Scope,
  names: string[],
  budgets: Budgets,
  tokens: number,
): Promise<string> {
  const texts: string[] = [];
  let left = Math.min(tokens, budgets.skills);
  for (const name of names.toReversed()) {
    const body = await project.skillBody(name);
    if (!body) continue;
    const head = headWithin(body, Math.min(left, budgets.skill));
    left -= estimateTokens(head);
    texts.push(`Skill in use: ${name}\n${head}${head === body ? "" : "\n(cut here; the skill tool loads all of it)"}`);
  }
  return texts.join("\n\n");
}

/** The files last read or changed in `covered` that the rest of the window does not show, latest first. */
export function recentFiles(scope: Scope, plan: Plan): string[] {
  const { workspace } = scope.host;
  const results = (items: Item[]) => items.filter(is("result"));
  const kept = results(scope.state.window.items).filter(
    (item) => !item.cleared && (item.entry.id > plan.through || item.entry.id < plan.from),
  );
  const shown = new Set([workspace.resolve(scope.settings().notesPath), ...kept.map(({ entry }) => entry.facts?.read)]);
  const touched = results(plan.covered).flatMap(({ entry }) => entry.facts?.read ?? entry.facts?.changed ?? []);
  // Resolved again: a path may have become a link to something that the tools may not read.
  const allowed = (path: string) =>
    workspace.resolve(path) === path && workspace.contains(path) && !workspace.ignored(path);
  return [...new Set(touched.reverse())]
    .filter((path) => !shown.has(path))
    .slice(0, MAX_FILES)
    .filter(allowed);
}

export async function filesText(
  scope: Scope,
  paths: string[],
  budgets: Budgets,
  tokens: number,
  report: CompactionReport,
): Promise<string> {
  const { workspace } = scope.host;
  const texts: string[] = [];
  let left = tokens;
  for (const path of paths) {
    const text = await workspace.readText(path).catch(() => undefined);
    if (text === undefined) continue;
    const size = estimateTokens(text);
    const label = workspace.label(path);
    if (size > Math.min(left, budgets.file)) {
      texts.push(`Recent file, not included: ${label}`);
      continue;
    }
    left -= size;
    report.reread.push(label);
    texts.push(`Recent file, read again: ${label}\n${text}`);
  }
  return texts.join("\n\n");
}
