import { readFile, writeFile } from "node:fs/promises";
import { expect, test } from "@playwright/test";
import { probe } from "../../src/core/workspace/sandbox/probe";
import { call, say } from "../support/fake-api";
import { useRig } from "./support/fixture";

const rig = useRig({ files: { "a.pem": "plain words" }, viewport: { width: 1000, height: 640 } });

test("auto shows that the sandbox is on, and a command in it waits for approval of a host", async () => {
  const { problem } = await probe();
  test.skip(process.platform !== "linux" || problem !== undefined, problem);
  await rig.button("Mode: Ask").click();
  const auto = rig.chat.getByRole("menuitemradio", { name: /^Auto/ });
  await expect(auto).toContainText("The sandbox is on.");
  await auto.click();
  await expect(rig.chat.getByRole("img", { name: "The sandbox is on." })).toBeVisible();

  const { port } = new URL(rig.api.url);
  rig.api.steps.push(call("run_command", { command: `cat a.pem; curl -s ${rig.api.url}` }), say("Blocked."));
  await rig.send("Look around.");
  const question = rig.chat.getByRole("group", { name: `Let this command connect to localhost:${port}?` });
  await expect(question).toBeVisible();
  await question.getByRole("button", { name: "Reject" }).click();
  await expect(rig.transcript).toContainText("Blocked.");
  expect(rig.lastStep.results[0]).toMatch(/a\.pem: Permission denied.*blocked a connection to localhost/s);
});

// This editor is a remote window, where VS Code drops a machine's settings from the user's own file.
test("the user's settings turn it off", async () => {
  const { settingsFile } = rig.editor.profile;
  const settings = { "carryover.permissionMode": "auto", "carryover.sandbox": false };
  await writeFile(settingsFile, JSON.stringify({ ...JSON.parse(await readFile(settingsFile, "utf8")), ...settings }));
  // It does not watch that file, but reads it again after saving a setting of its own.
  await rig.editor.theme("light");
  await expect(rig.chat.getByRole("img", { name: /turned off in the settings/ })).toBeVisible();
});
