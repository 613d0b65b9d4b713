import { call, type FakeReply } from "../../test/support/fake-api";
import type { RequestKind } from "../../test/support/fake-api/options";
import { type Body, blocksOf, lastUserText } from "../../test/support/fake-api/wire";
import type { Range } from "./task";

/** How one agent's tools are called. */
export interface Dialect {
  read(path: string, range?: Range): FakeReply;
  write(path: string, content: string): FakeReply;
  edit(path: string, before: string, after: string): FakeReply;
  run(command: string): FakeReply;
}

/** By a tool that gives the agent away: Carryover, Claude Code, opencode, pi. */
const DIALECTS: Record<string, Dialect> = {
  run_command: {
    read: (path, range) => call("read_file", { path, ...range }),
    write: (path, content) => call("write_file", { path, content }),
    edit: (path, old_text, new_text) => call("edit_file", { path, old_text, new_text }),
    run: (command) => call("run_command", { command }),
  },
  Bash: {
    read: (file_path, range) => call("Read", { file_path, ...range }),
    write: (file_path, content) => call("Write", { file_path, content }),
    edit: (file_path, old_string, new_string) => call("Edit", { file_path, old_string, new_string }),
    run: (command) => call("Bash", { command, description: "Run" }),
  },
  todowrite: {
    read: (filePath, range) => call("read", { filePath, ...range }),
    write: (filePath, content) => call("write", { filePath, content }),
    edit: (filePath, oldString, newString) => call("edit", { filePath, oldString, newString }),
    run: (command) => call("bash", { command, description: "Run" }),
  },
  bash: {
    read: (path, range) => call("read", { path, ...range }),
    write: (path, content) => call("write", { path, content }),
    edit: (path, oldText, newText) => call("edit", { path, edits: [{ oldText, newText }] }),
    run: (command) => call("bash", { command }),
  },
};

export const offers = (body: Body, tool: string): boolean => body.tools?.some(({ name }) => name === tool) ?? false;

export const dialectOf = (body: Body): Dialect | undefined =>
  Object.entries(DIALECTS).find(([tool]) => offers(body, tool))?.[1];

/** A summary request ends in a text that asks for a `<summary>`, or offers no tools and speaks of summarising. */
export function kindOf(body: Body): RequestKind {
  if (body.max_tokens <= 1) return "warm";
  const last = lastUserText(body);
  // Some agents put the previous summary, tags and all, at the end of an ordinary request.
  if (dialectOf(body)) return /<summary>(?!\s*## Goal\s+SUMMARY-)/.test(last) ? "summary" : "step";
  const system = blocksOf(body.system)
    .map(({ text }) => text)
    .join("\n");
  return !/title/i.test(system.slice(0, 300)) && /summar/i.test(system + last.slice(-4000)) ? "summary" : "step";
}
