import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { smallExtension } from "../test/e2e/support/extensions";
import { Rig } from "../test/e2e/support/fixture";
import { Cli } from "../test/support/cli";
import { call, type FakeApi, say, startFakeApi } from "../test/support/fake-api";
import { type Measure, median } from "./measure";
import { type ToolCase, toolCases } from "./tool-cases";
import { withEditor } from "./with-editor";

const ROUNDS = 5;
const TARGET = 3;
const SETTINGS = { "carryover.permissionMode": "edits", "carryover.autocompact": "1M" };
const PORT_FILE = "probe-port";

/** Lets the benchmark ask a language server with no agent in between. */
const PROBE = `
const { commands, Position, workspace } = require("vscode");
exports.activate = () => {
  const server = require("node:http").createServer(async (request, response) => {
    const [provider, path] = JSON.parse(decodeURIComponent(request.url.slice(1)));
    const { uri } = await workspace.openTextDocument(path);
    const rest = provider.includes("Rename") ? ["common"] : [];
    await commands.executeCommand("vscode.execute" + provider, uri, new Position(0, 14), ...rest);
    response.end();
  });
  const file = workspace.workspaceFolders[0].uri.fsPath + "/${PORT_FILE}";
  server.listen(0, "127.0.0.1", () => require("node:fs").writeFileSync(file, String(server.address().port)));
};`;

interface FrontEnd {
  name: string;
  root: string;
  api: FakeApi;
  /** Starts a new chat, and plays the replies that are queued. */
  play(): Promise<unknown>;
}

/**
 * From a reply that calls a tool until the next request arrives, against a step that reads one line of the same chat
 * plus the tool's work alone. Rounds after the first find the tool's libraries loaded.
 */
export async function measureTools(cli: string): Promise<Measure[]> {
  let root = "";
  // Extracting a large page here can outlast the keep-alive, so no connection is kept.
  const site = createServer(({ url = "" }, response) =>
    response.writeHead(200, { "content-type": "text/html", connection: "close" }).end(readFileSync(join(root, url))),
  );
  await once(site.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${(site.address() as AddressInfo).port}`;
  const settings = { ...SETTINGS, "carryover.allow": [`fetch:${host}`] };
  const cases = toolCases((...request) => {
    const port = readFileSync(join(root, PORT_FILE), "utf8");
    return fetch(`http://127.0.0.1:${port}/${encodeURIComponent(JSON.stringify(request))}`);
  });
  async function measureAll(front: FrontEnd, some: ToolCase[]): Promise<Measure[]> {
    ({ root } = front);
    const measures = [];
    for (const [index, one] of some.entries()) measures.push(await measure(front, one, `case${index}`, host));
    return measures;
  }
  const extensions = [smallExtension("probe", PROBE, { activationEvents: ["onStartupFinished"] })];
  try {
    const everywhere = cases.filter(({ editorOnly }) => !editorOnly);
    return [
      ...(await withCommandLine(cli, settings, (front) => measureAll(front, everywhere))),
      ...(await withEditor({ settings, extensions }, async (editor, api) => {
        const rig = Object.assign(new Rig(), { editor, api });
        await rig.openChat();
        async function play() {
          await rig.newChat();
          await rig.send("Go.");
          await rig.transcript.getByText("Finished.").waitFor({ timeout: 300_000 });
        }
        return measureAll({ name: "editor", root: editor.workspace, api, play }, cases);
      })),
    ];
  } finally {
    site.close().closeAllConnections();
  }
}

async function withCommandLine<Result>(path: string, settings: object, work: (front: FrontEnd) => Promise<Result>) {
  const [home = "", root = ""] = [0, 1].map(() => mkdtempSync(join(tmpdir(), "carryover-bench-")));
  writeFileSync(join(home, "settings.json"), JSON.stringify(settings));
  const api = await startFakeApi({ contextTokens: 1_000_000 });
  const play = () => new Cli({ path, home, workspace: root, url: api.url }, ["-p", "Go."]).finish();
  try {
    return await work({ name: "command line", root, api, play });
  } finally {
    await api.close();
    for (const folder of [home, root]) rmSync(folder, { recursive: true });
  }
}

async function measure({ name, root, api, play }: FrontEnd, one: ToolCase, stem: string, host: string) {
  const rounds = Array.from({ length: ROUNDS }, (_, n) => {
    const path = `${stem}-${n}.${one.extension}`;
    return { root, path, url: `http://${host}/${path}` };
  });
  for (const round of rounds) {
    const { path } = round;
    for (const copy of [path, ...(one.editorOnly ? [`${path}.twin.ts`] : [])])
      writeFileSync(join(root, copy), one.content);
    writeFileSync(join(root, `${path}.txt`), `${path}\n`);
    api.steps.push(call(one.tool, one.input(round)), call("read_file", { path: `${path}.txt` }));
  }
  api.steps.push(say("Finished."));
  await play();

  const requests = api.requests.splice(0).filter(({ kind }) => kind === "step");
  const gapAfter = (at: number) => (requests[at + 1]?.startedAt ?? Number.NaN) - (requests[at]?.endedAt ?? Number.NaN);
  const alone: number[] = [];
  for (const [n, round] of rounds.entries()) {
    const result = requests[2 * n + 1]?.results[0];
    if (!result?.includes(one.gives)) throw new Error(`${one.name} gave: ${result?.slice(0, 300)}`);
    const start = performance.now();
    await one.alone(round);
    alone.push(performance.now() - start);
  }
  const [ours = 0, step = 0] = [0, 1].map((offset) => median(rounds.map((_, n) => gapAfter(2 * n + offset))));
  const ms = (value: number) => `${value.toFixed(0)} ms`;
  const detail = `${ms(ours)} (the first: ${ms(gapAfter(0))}) against ${ms(step)} for a step and ${ms(median(alone))} for the work alone`;
  return { name: `${one.name}, ${name}`, ratio: ours / (step + median(alone)), target: TARGET, detail };
}
