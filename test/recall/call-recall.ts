import { rgPath } from "@vscode/ripgrep";
import type { Journal } from "../../src/core/journal/journal";
import { recallTool } from "../../src/core/recall/recall-tool";
import { Workspace } from "../../src/core/workspace/workspace";

/** Calls the tool as the loop does, and gives its output. */
export async function callRecall(
  journal: Journal,
  input: object,
  budgetTokens = 8000,
  root = journal.folder,
): Promise<string> {
  const tool = recallTool(journal);
  const call = await tool.prepare(tool.input.parse(input), {
    callId: "call",
    workspace: new Workspace({ roots: [root], ripgrep: async () => rgPath, ignore: () => [] }),
    signal: new AbortController().signal,
    budgetTokens,
    progress: () => {},
  });
  return (await call.run()).text;
}
