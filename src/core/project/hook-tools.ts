// Hooks are written for Claude Code's tools, so they see a call under those names and fields.
import { shellKind } from "../workspace/shell-kind";
import type { Workspace } from "../workspace/workspace";

type Fields = Record<string, unknown>;

export interface HookedCall {
  id: string;
  name: string;
  input: unknown;
}

const EDIT_FIELDS = { path: "file_path", old_text: "old_string", new_text: "new_string" };

/** The first name is the one that a hook is told. Fields that are not listed keep their names. */
const TOOLS: Record<string, { names: string[]; fields?: Record<string, string> }> = {
  run_command: {
    names: ["Bash"],
    fields: { background: "run_in_background", outside_sandbox: "dangerouslyDisableSandbox" },
  },
  read_file: { names: ["Read"], fields: { path: "file_path" } },
  write_file: { names: ["Write"], fields: { path: "file_path" } },
  edit_file: { names: ["Edit", "MultiEdit"], fields: EDIT_FIELDS },
  list_files: { names: ["Glob", "LS"], fields: { glob: "pattern" } },
  search: { names: ["Grep"] },
  web_fetch: { names: ["WebFetch"] },
  web_search: { names: ["WebSearch"] },
  agent: { names: ["Agent", "Task"], fields: { task: "prompt", agent: "subagent_type" } },
  skill: { names: ["Skill"], fields: { name: "skill" } },
  ask_user: { names: ["AskUserQuestion"] },
  present_plan: { names: ["ExitPlanMode"] },
};

/** `names` are all that a matcher may know the tool by. */
export function asClaudeCall(call: HookedCall, workspace: Workspace): { names: string[]; input: Fields } {
  const own = call.input as Fields;
  if (call.name === "mcp" && own.tool)
    return {
      names: [`mcp__${String(own.server).replace(/[^\w-]/g, "_")}__${own.tool}`, "mcp"],
      input: (own.input ?? {}) as Fields,
    };
  const { names = [], fields = {} } = TOOLS[call.name] ?? {};
  const input = renamed(own, fields);
  const others = [call.name];
  for (const field of ["file_path", "path"])
    if (typeof input[field] === "string") input[field] = workspace.absolute(input[field]);
  if (call.name === "run_command") {
    if (typeof own.timeout_seconds === "number") input.timeout = own.timeout_seconds * 1000;
    if (shellKind(workspace.shell) === "powershell") others.push("PowerShell");
  }
  if (call.name === "edit_file" && String(own.path).endsWith(".ipynb")) others.push("NotebookEdit");
  if (Array.isArray(input.edits)) {
    const edits = input.edits.map((edit) => renamed(edit, EDIT_FIELDS));
    // A hook that knows only single edits still sees all the text.
    for (const field of ["old_string", "new_string"])
      input[field] = [input, ...edits].flatMap((edit) => edit[field] ?? []).join("\n");
    input.edits = edits;
  }
  return { names: [...names, ...others], input };
}

/** Our input for a call, from a hook's `updatedInput`. */
export function fromClaudeInput(call: HookedCall, updated: Fields): Fields {
  const own = call.input as Fields;
  if (call.name === "mcp" && own.tool) return { ...own, input: updated };
  const back = (fields: Record<string, string> = {}) =>
    Object.fromEntries(Object.entries(fields).map(([ours, theirs]) => [theirs, ours]));
  const input = renamed(updated, back(TOOLS[call.name]?.fields));
  if (call.name === "run_command" && typeof updated.timeout === "number")
    input.timeout_seconds = updated.timeout / 1000;
  if (!Array.isArray(input.edits)) return input;
  const edits = input.edits.map((edit) => renamed(edit, back(EDIT_FIELDS)));
  return { ...input, old_text: own.old_text, new_text: own.new_text, edits };
}

const renamed = (input: Fields, names: Record<string, string>): Fields =>
  Object.fromEntries(
    Object.entries(input ?? {}).map(([name, value]) => [Object.hasOwn(names, name) ? names[name] : name, value]),
  );
