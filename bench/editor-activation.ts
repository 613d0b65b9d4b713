import { expect } from "@playwright/test";
import { startEditor } from "../test/e2e/support/editor";
import { smallExtension } from "../test/e2e/support/extensions";
import globalSetup from "../test/e2e/support/global-setup";
import { startFakeApi } from "../test/support/fake-api";
import { type Measure, median } from "./measure";

const WINDOWS = 7;
const RESULTS = "activation.jsonl";
const EMPTY = "exports.activate = () => {};";

// VS Code holds back `onStartupFinished` while this extension starts, so it is the first to ask for the others. It lets
// the window settle, activates a spare extension to warm the loader, and times the two in an order that alternates.
const PROBE = `
const { extensions, workspace } = require("vscode");
const fs = require("node:fs");
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
exports.activate = async () => {
  const file = workspace.workspaceFolders[0].uri.fsPath + "/${RESULTS}";
  const ids = ["test.empty", "carryover.carryover"];
  if (fs.readFileSync(file, "utf8").split("\\n").length % 2) ids.reverse();
  await pause(4000);
  const times = {};
  for (const id of ["test.spare", ...ids]) {
    const extension = extensions.getExtension(id);
    const started = performance.now();
    if (!extension.isActive) times[id] = await extension.activate().then(() => performance.now() - started);
    await pause(500);
  }
  fs.appendFileSync(file, JSON.stringify(times) + "\\n");
};`;

/** From asking VS Code to activate the packaged extension until it is active, against an empty one in the same window. */
export async function measureActivation(): Promise<Measure[]> {
  const tearDown = await globalSetup();
  const api = await startFakeApi();
  const editor = await startEditor({
    env: { ANTHROPIC_API_KEY: "dummy", ANTHROPIC_BASE_URL: api.url },
    files: { [RESULTS]: "" },
    extensions: [
      smallExtension("empty", EMPTY, { activationEvents: ["onStartupFinished"] }),
      smallExtension("spare", EMPTY, { activationEvents: ["onStartupFinished"] }),
      smallExtension("probe", PROBE, { activationEvents: ["*"] }),
    ],
  });
  try {
    const lines = async () => (await editor.read(RESULTS)).split("\n").filter(Boolean);
    for (let window = 1; window <= WINDOWS; window++) {
      if (window > 1) await editor.reload();
      await expect.poll(async () => (await lines()).length, { timeout: 60_000 }).toBe(window);
    }
    const samples: Record<string, number>[] = (await lines()).map((line) => JSON.parse(line));
    const timeOf = (id: string) => median(samples.flatMap((sample) => sample[id] ?? []));
    const [ours, empty] = [timeOf("carryover.carryover"), timeOf("test.empty")];
    const detail = `${ours.toFixed(1)} ms against ${empty.toFixed(1)} ms, median of ${WINDOWS} windows`;
    return [{ name: "Activation, against an empty extension's", ratio: ours / empty, target: 2, detail }];
  } finally {
    await editor.stop();
    await api.close();
    await tearDown();
  }
}
