import { hookText } from "../agent/briefing";
import type { Scope } from "../agent/scope";
import { excerpt, sum } from "../base/text";
import { estimateTokens } from "../base/tokens";
import { isCall, partTokens, tokensOf } from "../context/items";
import { fromCarryover } from "../context/markers";
import type { CompactionReport, Handover, Part, PartKind } from "../journal/entries";
import { voidedBy } from "../journal/voided";
import { filesText, recentFiles, skillsInUse, skillsText } from "./from-disk";
import { itemLine } from "./handover";
import { carriedPart, inOrder, summaryPart } from "./handover-parts";
import { changedFiles, changedFilesText, standingFacts } from "./ledger";
import { pinnedIn, pinText } from "./pins";
import type { Plan } from "./plan";
import { userWordsText } from "./user-words";

const INTRO = "Earlier messages were compacted into what follows. Use recall for anything that is missing.";
/** Of what is left for lists: the user's words can always claim the first share, and at most the second. */
const USER_SHARE = { least: 0.5, most: 0.85 };
/** Files that are read again may undo no more than this share of a compaction. */
const MAX_FILES_SHARE = 0.2;

export interface Material {
  plan: Plan;
  handover: Handover;
  asOf: number;
  /** What the SessionStart hooks printed. */
  hooks: string;
  /** Leaves alone what the agent has seen of the notes, and starts no server. */
  preview?: boolean;
}

/** What stands in for the covered messages. Parts take from one allowance in order of need. */
export async function composeParts(
  scope: Scope,
  material: Material,
  report: CompactionReport,
  signal: AbortSignal,
): Promise<Part[]> {
  const { state, meter } = scope;
  const { plan, handover, asOf, hooks } = material;
  const budgets = meter.budgets();
  const parts: Part[] = [];
  let left = budgets.carried;
  const take = (...taken: Part[]) => {
    parts.push(...taken);
    left -= sum(taken, partTokens);
  };
  const add = (kind: PartKind, text = "") => take(...marked(kind, text));

  add("intro", INTRO);
  // A summary "from here" leaves the start of the chat, and so the rules and notes, where they are.
  if (plan.from === 0) {
    parts.push(...(await projectParts(scope, material, signal)));
    add("notes", await scope.notes.forWindow(budgets.notes, !material.preview));
  }
  take(...summaryPart(handover.summary, { asOf }, budgets.summary, report));
  add("hooks", hookText(hooks, budgets.hook));
  const pins = pinnedIn(state, plan);
  if (pins.length > 0) take({ kind: "pins", text: pins.map(pinText).join("\n") });
  report.kept.push(...pins.map((pin) => ({ id: pin.id, excerpt: excerpt(pin.words) })));

  const said = state.standing("user");
  const messages = said.filter(({ id }) => id >= plan.from && id <= plan.through && !state.window.pins.has(id));
  const [facts, files] = [standingFacts(scope, budgets.pins), changedFiles(scope)];
  const factTokens = estimateTokens(facts.join("\n"));
  const room = Math.max(left - factTokens, budgets.holdOff);
  const others = estimateTokens([...handover.carried.map(itemLine), ...files].join("\n"));
  const tokens = Math.max(room * USER_SHARE.least, room - others);
  const currentFrom = (isUnfinished(scope) && said.findLast(({ origin }) => origin === "prompt")?.id) || Infinity;
  const words = userWordsText(
    { messages, currentFrom, tokens, most: Math.max(tokens, room * USER_SHARE.most) },
    report,
  );
  if (words) take({ kind: "user", text: words });

  const lists = room - estimateTokens(words);
  const carried = carriedPart(handover, lists, report);
  take(...carried);
  add(
    "ledger",
    [...facts, changedFilesText(files, lists - sum(carried, partTokens), report)].filter(Boolean).join("\n"),
  );
  add("skills", await skillsText(scope, skillsInUse(plan), budgets, left));
  const fileTokens = Math.min(left, tokensOf(plan.covered) * MAX_FILES_SHARE);
  add("files", await filesText(scope, recentFiles(scope, plan), budgets, fileTokens, report));
  return inOrder(parts);
}

const marked = (kind: PartKind, text: string): Part[] =>
  text.trim() ? [{ kind, text: fromCarryover(kind, text) }] : [];

/** The model has yet to give its final answer to the latest request. */
function isUnfinished({ state }: Scope): boolean {
  const voided = voidedBy(state.journal);
  for (const entry of state.journal.latest("user", "result", "assistant"))
    if (!voided(entry.id)) return entry.type !== "assistant" || entry.content.some(isCall);
  return false;
}

async function projectParts({ project }: Scope, { preview }: Material, signal: AbortSignal): Promise<Part[]> {
  const [rules, skills, mcp] = await Promise.all([
    project.rules(),
    project.skillCatalogue(),
    preview ? "" : project.mcpCatalogue(signal),
  ]);
  const rulesParts = marked("rules", [rules.text, skills].filter(Boolean).join("\n\n")).map((part) => ({
    ...part,
    names: rules.names,
  }));
  return [...rulesParts, ...marked("catalogue", mcp)];
}
