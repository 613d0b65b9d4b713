import { expect } from "@playwright/test";
import { smallExtension } from "../test/e2e/support/extensions";
import { type Measure, median, ratioOf } from "./measure";
import { withEditor } from "./with-editor";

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
export function measureActivation(): Promise<Measure[]> {
  const extensions = [
    smallExtension("empty", EMPTY, { activationEvents: ["onStartupFinished"] }),
    smallExtension("spare", EMPTY, { activationEvents: ["onStartupFinished"] }),
    smallExtension("probe", PROBE, { activationEvents: ["*"] }),
  ];
  return withEditor({ files: { [RESULTS]: "" }, extensions }, async (editor) => {
    const lines = async () => (await editor.read(RESULTS)).split("\n").filter(Boolean);
    for (let window = 1; window <= WINDOWS; window++) {
      if (window > 1) await editor.reload();
      await expect.poll(async () => (await lines()).length, { timeout: 60_000 }).toBe(window);
    }
    const samples: Record<string, number>[] = (await lines()).map((line) => JSON.parse(line));
    const timeOf = (id: string) => median(samples.flatMap((sample) => sample[id] ?? []));
    return [
      ratioOf("Activation, against an empty extension's", 2, timeOf("carryover.carryover"), timeOf("test.empty")),
    ];
  });
}
