import type { Facts } from "../entries";

type Input = Record<string, unknown>;

export interface TranslatedCall {
  name: string;
  input: Input;
  target: string;
  facts?: Facts;
}

const edit = (input: Input) => ({
  old_text: input.old_string,
  new_text: input.new_string,
  all: input.replace_all || undefined,
});
const command = (input: Input): [string, Input] => [
  "run_command",
  { command: input.command, background: input.run_in_background || undefined },
];
const agent = ({ prompt }: Input): [string, Input] => ["agent", { task: prompt }];

/** A model repeats the calls that it finds in its history, so those that we have a tool for get its name and input. */
const OURS: Record<string, (input: Input) => [string, Input]> = {
  Read: ({ file_path, offset, limit }) => ["read_file", { path: file_path, offset, limit }],
  Edit: (input) => ["edit_file", { path: input.file_path, ...edit(input) }],
  MultiEdit: ({ file_path, edits }) => [
    "edit_file",
    { path: file_path, edits: [edits].flat().map((one) => edit(Object(one))) },
  ],
  Write: ({ file_path, content }) => ["write_file", { path: file_path, content }],
  Bash: command,
  PowerShell: command,
  Grep: ({ pattern, path, glob, "-i": anyCase, "-C": context }) => [
    "search",
    { pattern: anyCase ? `(?i)${pattern}` : pattern, path, glob, context },
  ],
  Glob: ({ pattern, path }) => ["list_files", { glob: pattern, path }],
  WebFetch: ({ url }) => ["web_fetch", { url }],
  WebSearch: ({ query }) => ["web_search", { query }],
  Skill: ({ skill, args }) => ["skill", { name: skill, args }],
  ExitPlanMode: ({ plan }) => ["present_plan", { plan }],
  Agent: agent,
  Task: agent,
};

function translatorOf(theirName: string): (typeof OURS)[string] | undefined {
  const [, server, tool] = /^mcp__(.+?)__(.+)$/.exec(theirName) ?? [];
  if (tool) return (input) => ["mcp", { server, tool, input }];
  return Object.hasOwn(OURS, theirName) ? OURS[theirName] : undefined;
}

export function translateCall(theirName: string, theirInput: Input): TranslatedCall {
  const translate = translatorOf(theirName);
  const [name, fields] = translate?.(theirInput) ?? [theirName.replace(/[^\w-]/g, "_").slice(0, 64), theirInput];
  const input: Input = JSON.parse(
    JSON.stringify(fields, (_, value) => (typeof value === "string" ? value.toWellFormed() : value)),
  );
  const texts = Object.values(input).filter((value) => typeof value === "string");
  const target = name === "mcp" ? texts.join("/") : (texts[0] ?? "");
  const facts = { read_file: { read: target }, edit_file: { changed: target }, write_file: { changed: target } }[name];
  return { name, input, target, facts: translate && target ? facts : undefined };
}
