// Reads what a new window needs from the journal, the disk and the project.
import { excerpt } from "../../base/text";
import type { ChatState } from "../../context/chat-state";
import { is, tokensOf } from "../../context/items";
import { recallHint } from "../../context/markers";
import type { Meter } from "../../context/meter";
import type { MemoryItem } from "../../journal/entries";
import type { AgentNotes } from "../../notes/agent-notes";
import type { Project } from "../../project/project";
import { capOutput } from "../../tools/cap-output";
import type { Jobs } from "../../workspace/jobs";
import type { Workspace } from "../../workspace/workspace";
import type { Plan } from "../plan";
import type { Material } from "./compose";
import { dialogueIn } from "./dialogue";
import { pinnedIn } from "./pins";
import { recentFiles } from "./recent-files";

export interface Sources {
  workspace: Workspace;
  project: Project;
  notes: AgentNotes;
  jobs: Jobs;
  /** Masks the project's secrets. */
  redact(text: string): Promise<string>;
  /** Absolute, least recently changed first. */
  changedPaths(): string[] | Promise<string[]>;
}

/** With no `signal` it is for a preview: no hook runs, no server starts, and the notes do not count as seen. */
export async function gatherMaterial(
  meter: Meter,
  { workspace, project, notes, jobs, redact, changedPaths }: Sources,
  plan: Plan,
  memory: MemoryItem[],
  signal?: AbortSignal,
): Promise<Omit<Material, "summary" | "asOf">> {
  const { state } = meter;
  const budgets = meter.budgets();

  async function opening(): Promise<Material["opening"]> {
    const [rules, skills, mcp, noted = ""] = await Promise.all([
      project.rules(),
      project.skillCatalogue(),
      signal ? project.mcpCatalogue(signal) : "",
      notes.forWindow(
        budgets.notes,
        signal !== undefined,
        memory.map(({ text }) => text),
      ),
    ]);
    return { rules: [rules.text, skills].filter(Boolean).join("\n\n"), ruleFiles: rules.names, mcp, notes: noted };
  }

  const hooks = signal ? await project.sessionStart("compact", signal) : "";
  const skills = skillsInUse(plan).toReversed();
  const bodies = await Promise.all(skills.map((name) => project.skillBody(name)));
  const running = jobs.running().map(({ id, command }) => `Job ${id} is running: ${excerpt(command, 80)}`);
  return {
    opening: plan.from === 0 ? await opening() : undefined,
    memory,
    hooks,
    skills: skills.flatMap((name, at) => (bodies[at] ? { name, body: bodies[at] } : [])),
    files: await recentFiles(state.window, plan, workspace, meter.settings().notesPath, redact),
    changedFiles: (await changedPaths()).map((path) => workspace.label(path)),
    facts: [...running, ...failingCommand(state), ...planInForce(state, budgets.pins)],
    pins: pinnedIn(state, plan),
    dialogue: dialogueIn(state, plan),
    replaces: tokensOf(plan.covered),
  };
}

/** Oldest first. */
export function skillsInUse(plan: Plan): string[] {
  const names = plan.covered.flatMap(({ entry }) => {
    if (entry.type === "compaction") return entry.skills;
    if (entry.type === "context") return entry.source === "skill" ? (entry.names ?? []) : [];
    return entry.type === "result" && entry.facts?.skill ? [entry.facts.skill] : [];
  });
  return [...new Set(names.reverse())].reverse();
}

/** Only the very last command counts: whether an earlier failure still matters is for the summary to say. */
function failingCommand({ window }: ChatState): string[] {
  const last = window.items.filter(is("result")).findLast(({ entry }) => entry.facts?.command)?.entry;
  const command = last?.facts?.command;
  if (!command?.exitCode) return [];
  return [
    `Last failing command: ${excerpt(command.line, 80)} (exit ${command.exitCode}; ${recallHint(last?.id ?? 0)})`,
  ];
}

export function planInForce(state: ChatState, tokens: number): string[] {
  const plan = state.standing("plan").at(-1);
  if (!plan) return [];
  const text = capOutput(plan.text, tokens, "recall finds the whole plan");
  return [`The plan, ${plan.approved ? "approved by the user" : "NOT approved"}:\n${text}`];
}
