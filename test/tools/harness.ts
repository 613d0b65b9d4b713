import { readFileSync } from "node:fs";
import { join } from "node:path";
import { rgPath } from "@vscode/ripgrep";
import { onTestFinished } from "vitest";
import { DEFAULT_SETTINGS } from "../../src/core/base/settings";
import type { CallContext } from "../../src/core/tools/tool";
import { parseInput } from "../../src/core/tools/tool-input";
import { workspaceTools } from "../../src/core/tools/workspace-tools";
import type { Editor } from "../../src/core/workspace/editor";
import { Jobs } from "../../src/core/workspace/jobs";
import { Workspace } from "../../src/core/workspace/workspace";
import { tempFolder } from "../support/folder";

export const POSIX = process.platform !== "win32";

type Options = Partial<ConstructorParameters<typeof Workspace>[0]>;

/** The real tools on a real folder. `call` runs one as the loop does once it is approved. */
export function toolsIn(files: Record<string, string | Buffer> = {}, options: Options = {}) {
  const root = tempFolder(files);
  const workspace = new Workspace({
    ripgrep: async () => rgPath,
    ignore: () => DEFAULT_SETTINGS.ignore,
    shell: POSIX ? "/bin/sh" : undefined,
    ...options,
    roots: [root, ...(options.roots ?? [])],
  });
  const jobs = new Jobs(() => {});
  onTestFinished(() => jobs.stopAll());
  const tools = workspaceTools(jobs, workspace);
  const prepare = async (name: string, input: unknown, context: Partial<CallContext> = {}) => {
    const tool = tools.find((candidate) => candidate.name === name);
    if (!tool) throw new Error(`No tool ${name}`);
    const { signal } = new AbortController();
    const defaults = { callId: "call", workspace, signal, budgetTokens: 12_000, progress() {}, hasSeen: () => true };
    return tool.prepare(parseInput(tool, input), { ...defaults, ...context });
  };
  const call = async (...request: Parameters<typeof prepare>) => (await prepare(...request)).run();
  const text = async (...request: Parameters<typeof prepare>) => (await call(...request)).text;
  const bytes = (path: string) => readFileSync(join(root, path));
  return { root, workspace, jobs, tools, prepare, call, text, bytes, disk: (path: string) => bytes(path).toString() };
}

/** An editor whose buffers all hold unsaved typing, so that it never writes. */
export class UnsavedBuffers implements Editor {
  readonly buffers = new Map<string, string>();
  problems: string[] = [];
  private readonly edited = new Set<string>();

  bufferText = (path: string) => this.buffers.get(path);
  staleFiles = () => [...this.edited];
  watchProblems = () => async () => this.problems;

  async editBuffer(path: string, before: string, after: string): Promise<boolean> {
    if (this.buffers.get(path) !== before) return false;
    this.buffers.set(path, after);
    this.edited.add(path);
    return true;
  }
}

export const numbered = (count: number, line: (n: number) => string): string =>
  Array.from({ length: count }, (_, index) => `${line(index + 1)}\n`).join("");
