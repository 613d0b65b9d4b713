import { rgPath } from "@vscode/ripgrep";
import type { Host } from "../../src/core/agent/host";
import type { TurnEnd } from "../../src/core/agent/report-failure";
import { DEFAULT_SETTINGS } from "../../src/core/base/settings";
import type { Chat } from "../../src/core/chat/chat";
import { anthropicModels } from "../../src/core/models/anthropic";
import { Workspace } from "../../src/core/workspace/workspace";
import { DUMMY_KEY } from "../support/cli";

/** A host that approves everything. It needs no test runner, so the long stress runs can use it. */
export const localHost = ({ home, workspace, url }: { home: string; workspace: string; url: string }): Host => ({
  home,
  workspace: new Workspace({ roots: [workspace], ripgrep: async () => rgPath, ignore: () => [] }),
  models: anthropicModels({ apiKey: DUMMY_KEY, baseUrl: url }),
  settings: () => DEFAULT_SETTINGS,
  saveSetting: async () => {},
  trusted: () => true,
  ask: async () => ({ accepted: true }),
});

export async function turn(chat: Chat, text: string): Promise<TurnEnd> {
  const sent = await chat.send({ text });
  if (!("ended" in sent)) throw new Error(`${text} is left to the front end`);
  return sent.ended;
}
