import { onTestFinished } from "vitest";
import type { Host } from "../../src/core/agent/host";
import { DEFAULT_SETTINGS } from "../../src/core/base/settings";
import { anthropicModels } from "../../src/core/models/anthropic";
import { personalFolders } from "../../src/core/project/personal-folders";
import { Project } from "../../src/core/project/project";
import type { Answer, Ask } from "../../src/core/tools/ask";
import { Workspace } from "../../src/core/workspace/workspace";
import { tempFolder } from "../support/folder";

export const signal = new AbortController().signal;
export const KEY = "dummy-key-for-project-tests";

interface Options {
  /** An existing workspace, in place of a new one. */
  root?: string;
  home?: string;
  /** The files of the user's home folder, such as `.claude/CLAUDE.md`. */
  personal?: Record<string, string>;
  /** An existing home folder, in place of a new one. */
  userHome?: string;
  trusted?: boolean;
  /** `false`: there is nobody to ask. By default everything is accepted. */
  answer?: Answer | false;
}

export function openProject(files: Record<string, string | Buffer>, options: Options = {}) {
  const { root = tempFolder(files), home = tempFolder(), trusted = true, answer = { accepted: true } } = options;
  const workspace = new Workspace({ roots: [root], ripgrep: async () => "rg", ignore: () => DEFAULT_SETTINGS.ignore });
  const userHome = options.userHome ?? (options.personal && tempFolder(options.personal));
  const told: string[] = [];
  const asks: Ask[] = [];
  const host: Host = {
    home,
    workspace,
    personal: userHome ? personalFolders(userHome, "") : undefined,
    models: anthropicModels({ apiKey: "dummy", baseUrl: "http://127.0.0.1:1" }),
    settings: () => DEFAULT_SETTINGS,
    saveSetting: async () => {},
    trusted: () => trusted,
    keys: () => [KEY],
  };
  if (answer)
    host.ask = async (ask) => {
      asks.push(ask);
      return answer;
    };
  const project = new Project(host, { id: "chat-1", transcriptPath: "/chats/1.jsonl" }, (text) =>
    told.push(...text.split("\n")),
  );
  // Each line of the notices so far, as if the chat had taken its next step.
  const warnings = new Proxy(told, {
    get(_, key) {
      project.tellProblems();
      return Reflect.get(told, key);
    },
  });
  onTestFinished(() => project.close());

  async function use(name: string, input: unknown, callSignal = signal) {
    const tool = project.tools.find((candidate) => candidate.name === name);
    if (!tool) throw new Error(`No tool ${name}`);
    const context = {
      callId: "1",
      workspace,
      signal: callSignal,
      budgetTokens: 5000,
      progress() {},
      accepts: () => true,
    };
    const { access, run } = await tool.prepare(tool.input.parse(input), context);
    return { access, ...(await run()) };
  }
  return { project, host, root, home, warnings, asks, use };
}

/** A settings file with one command for each of `hooks`. */
export function hooksJson(...hooks: { event: string; matcher?: string; command: string; timeout?: number }[]): string {
  const events: Record<string, object[]> = {};
  for (const { event, matcher, ...handler } of hooks)
    events[event] = [...(events[event] ?? []), { matcher, hooks: [{ type: "command", ...handler }] }];
  return JSON.stringify({ hooks: events }, null, 2);
}

/** The ways in which people save the same file. */
export const SAVED_AS: [string, (text: string) => string][] = [
  ["clean", (text) => text],
  ["with a BOM and CRLF", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
  ["with CR alone", (text) => text.replaceAll("\n", "\r")],
  ["after blank lines and with trailing spaces", (text) => `\n\n${text.replaceAll("\n", "  \n")}`],
];
