import type { Workspace } from "../workspace/workspace";
import type { ToolOutput } from "./tool";

const MAX_PROBLEMS = 10;

/** Makes the change, and reports it in one line, followed by the errors that it caused in the editor. */
export async function applyChange(
  workspace: Workspace,
  changed: NonNullable<ToolOutput["changed"]>,
  verb: string,
): Promise<ToolOutput> {
  const { path, before, after } = changed;
  const newProblems = workspace.editor?.watchProblems(path);
  await workspace.change(path, before, after);
  // The file has changed by now, so nothing may make the call look failed.
  const problems = (await newProblems?.().catch(() => [])) ?? [];
  const lines = [`${verb} ${workspace.label(path)}.`];
  if (workspace.editor?.staleFiles().includes(path)) lines.push("Not on disk until the user saves their own typing.");
  if (problems.length > 0) lines.push("New errors:", ...problems.slice(0, MAX_PROBLEMS));
  if (problems.length > MAX_PROBLEMS) lines.push(`and ${problems.length - MAX_PROBLEMS} more`);
  return { text: lines.join("\n"), changed };
}
