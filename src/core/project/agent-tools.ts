import { PlainError } from "../base/errors";
import type { Tool } from "../tools/tool";

/** Claude Code's names for tools, in lower case, and ours. Our own names work too. */
const OUR_TOOLS = new Map([
  ["read", ["read_file"]],
  ["notebookread", ["read_file"]],
  ["write", ["write_file"]],
  ["edit", ["edit_file"]],
  ["multiedit", ["edit_file"]],
  ["notebookedit", ["edit_file"]],
  ["grep", ["search"]],
  ["glob", ["list_files"]],
  ["ls", ["list_files"]],
  ["bash", ["run_command", "job"]],
  ["powershell", ["run_command", "job"]],
  ["webfetch", ["web_fetch"]],
  ["lsp", ["code"]],
  ["websearch", ["web_search"]],
  ["skill", ["skill"]],
  ["todowrite", ["notes"]],
]);
/** A subagent's own memory, without which it could not outlast its window. */
const ALWAYS = ["recall", "notes"];
const MCP_NAME = /^mcp__(.+?)(?:__(.+))?$/;
/** One command, or all that start with some words: `Bash(npm test)`, `Bash(git diff:*)`, `Bash(git *)`. */
const SOME_COMMANDS = /^(bash|powershell)\(([^*]*?)([: ]?\*)?\)$/i;

export interface ToolLimits {
  /** Missing if the subagent inherits every tool. */
  allowed?: string[];
  denied: string[];
}

const ours = (name: string): string[] => OUR_TOOLS.get(name.replace(SOME_COMMANDS, "$1").toLowerCase()) ?? [name];

export const isKnownTool = (name: string): boolean =>
  MCP_NAME.test(name) || [...OUR_TOOLS.values(), ALWAYS].flat().includes(ours(name)[0] ?? "");

/** The only commands that a list leaves, as allow rules. Undefined if it leaves all. */
function commandRules(allowed: string[] = []): string[] | undefined {
  const rules = allowed
    .filter((name) => ours(name).includes("run_command"))
    .map((name) => {
      const [, , start = "", open] = SOME_COMMANDS.exec(name) ?? [];
      return start && `${start} ${open ? "*" : "$"}`;
    });
  return rules.length > 0 && rules.every(Boolean) ? rules : undefined;
}

/** Any other entry with a pattern allows nothing. As in Claude Code, one that is denied takes the whole tool away. */
export function narrowTools(tools: Tool[], { allowed, denied }: ToolLimits): Tool[] {
  const permitted =
    allowed && new Set([...ALWAYS, ...allowed.flatMap((name) => (MCP_NAME.test(name) ? "mcp" : ours(name)))]);
  const refused = new Set(denied.flatMap((name) => ours(name.replace(/\(.*/, ""))));
  const mayCall = (server: string, tool: string) =>
    (!allowed || allowed.some((name) => covers(name, server, tool))) &&
    !denied.some((name) => covers(name, server, tool));
  const commands = commandRules(allowed);
  const onlyThese = `Only these may be run (* stands for any further arguments, $ for none): ${commands?.join(", ")}`;
  const mayRun = async (line: string, shell: string) =>
    !commands || (await import("../permissions/allow-rules")).missingRules(line, commands, shell)?.length === 0;
  const mayEdit = (["edit_file", "write_file"] as const).some(
    (name) => !refused.has(name) && permitted?.has(name) !== false,
  );

  return tools
    .filter(({ name }) => !refused.has(name) && permitted?.has(name) !== false)
    .map((tool) => ({
      ...tool,
      description: commands && tool.name === "run_command" ? `${tool.description} ${onlyThese}` : tool.description,
      async prepare(input, context) {
        const call = await tool.prepare(input, context);
        const { access } = call;
        if (access.kind === "external" && tool.name === "mcp" && !mayCall(access.server, access.tool))
          throw new PlainError(`This subagent may not call ${access.server}/${access.tool}.`);
        if (access.kind === "command" && !(await mayRun(access.command, context.workspace.shell)))
          throw new PlainError(onlyThese);
        if (!mayEdit && tool.edits?.(input) && !ALWAYS.includes(tool.name))
          throw new PlainError("This subagent may not change files.");
        return call;
      },
    }));
}

function covers(entry: string, server: string, tool: string): boolean {
  const [, wantedServer, wantedTool = "*"] = MCP_NAME.exec(entry) ?? [];
  const fits = (pattern: string, name: string) =>
    pattern.endsWith("*")
      ? name.startsWith(pattern.slice(0, -1))
      : [name, name.replace(/[^\w-]/g, "_")].includes(pattern);
  return entry === "mcp" || (wantedServer !== undefined && fits(wantedServer, server) && fits(wantedTool, tool));
}
