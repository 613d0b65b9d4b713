import { readFileSync } from "node:fs";
import { join } from "node:path";
import { rgPath } from "@vscode/ripgrep";
import { onTestFinished } from "vitest";
import type { Host } from "../../src/core/agent/host";
import type { TurnEnd } from "../../src/core/agent/report-failure";
import { DEFAULT_SETTINGS, type Settings } from "../../src/core/base/settings";
import { Chat } from "../../src/core/chat/chat";
import type { CardRow, ChatEvent, Prompt, Row } from "../../src/core/chat/view";
import { anthropicModels } from "../../src/core/models/anthropic";
import { Workspace } from "../../src/core/workspace/workspace";
import { type FakeApi, type FakeApiOptions, type FakeRequest, type Scripted, startFakeApi } from "./fake-api";
import { tempFolder } from "./folder";
import { TestClock } from "./test-clock";

export interface ChatOptions {
  files?: Record<string, string | Buffer>;
  /** On top of the defaults, with `auto` permissions. */
  settings?: Partial<Settings>;
  api?: FakeApiOptions;
  host?: Partial<Host>;
}

/** A real chat on real files, talking HTTP to the fake API. */
export class TestChat {
  readonly events: ChatEvent[] = [];

  constructor(
    public chat: Chat,
    readonly api: FakeApi,
    readonly host: Host,
    /** Live: a change is seen at the next step. */
    readonly settings: Settings,
    readonly clock: TestClock,
  ) {
    chat.on((event) => this.events.push(event));
  }

  /** Sends a prompt, and gives the end of its turn once it is stored. */
  async start(prompt: string | Prompt, ...steps: Scripted[]): Promise<{ ended: Promise<TurnEnd> }> {
    this.api.steps.push(...steps);
    const sent = await this.chat.send(typeof prompt === "string" ? { text: prompt } : prompt);
    if ("command" in sent) throw new Error(`/${sent.command} belongs to the front end.`);
    return sent;
  }

  /** A whole turn, in which the model gives `steps` and then "Done.". */
  async turn(prompt: string | Prompt, ...steps: Scripted[]): Promise<TurnEnd> {
    return (await this.start(prompt, ...steps)).ended;
  }

  /** The request that a further prompt makes. */
  async nextRequest(prompt = "And now?"): Promise<FakeRequest> {
    await this.turn(prompt);
    return this.requests("step").at(-1) as FakeRequest;
  }

  /** Resolves when `test` holds, looking again at every event. */
  until(test: () => unknown): Promise<void> {
    return new Promise((resolve) => {
      const check = () => {
        if (!test()) return;
        stop();
        resolve();
      };
      const stop = this.chat.on(check);
      check();
    });
  }

  /** Waits for a summary that is being written in the background. */
  settled(): Promise<void> {
    return this.until(() => !this.chat.status().summarising);
  }

  async reload(): Promise<void> {
    await this.chat.close();
    this.chat = await Chat.open(this.host, this.chat.id);
    this.chat.on((event) => this.events.push(event));
    await this.chat.refresh();
  }

  requests(kind: FakeRequest["kind"]): FakeRequest[] {
    return this.api.requests.filter((request) => request.kind === kind);
  }

  /** The whole transcript, or its rows of one kind. */
  rows<Kind extends Row["kind"]>(kind?: Kind): Extract<Row, { kind: Kind }>[] {
    return allRows(this.chat).filter((row): row is Extract<Row, { kind: Kind }> => !kind || row.kind === kind);
  }

  get card(): CardRow {
    const card = this.rows("card").at(-1);
    if (!card) throw new Error(`There is no card. Notices: ${this.notices().join(" | ")}`);
    return card;
  }

  notices(): string[] {
    return this.rows("notice").map(({ text }) => text);
  }

  path(name: string): string {
    return join(this.host.workspace.root, name);
  }

  read(name: string): string {
    return readFileSync(this.path(name), "utf8");
  }
}

export const testHost = (
  root: string,
  settings: Settings,
  rest: Pick<Host, "home" | "models"> & Partial<Host>,
): Host => ({
  workspace: new Workspace({ roots: [root], ripgrep: async () => rgPath, ignore: () => settings.ignore }),
  settings: () => settings,
  saveSetting: async (key, value) => void Object.assign(settings, { [key]: value }),
  trusted: () => true,
  ...rest,
});

export function allRows(chat: Chat): Row[] {
  const rows: Row[] = [];
  for (let page = chat.rows(); ; page = chat.rows(page.earlier)) {
    rows.unshift(...page.rows);
    if (page.earlier === undefined) return rows;
  }
}

export async function startChat(options: ChatOptions = {}): Promise<TestChat> {
  const clock = new TestClock();
  const api = await startFakeApi({ now: () => clock.now(), ...options.api });
  const settings: Settings = { ...DEFAULT_SETTINGS, permissionMode: "auto", ...options.settings };
  const models = anthropicModels({ apiKey: "dummy", baseUrl: api.url });
  const host = testHost(tempFolder(options.files), settings, { home: tempFolder(), clock, models, ...options.host });
  const test = new TestChat(Chat.create(host), api, host, settings, clock);
  onTestFinished(async () => {
    await test.chat.close();
    await api.close();
  });
  return test;
}
