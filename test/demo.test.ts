import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { copySample, DEMO_SETTINGS, startDemoModel } from "../demo/demo";
import { INSTRUCTION, PROMPT } from "../demo/script";
import { anthropicModels } from "../src/core/models/anthropic";
import { startChat } from "./support/chat";

test("the demo mends a real race through notes and a compaction, and asks for nothing", async () => {
  const model = await startDemoModel();
  onTestFinished(model.close);
  const models = anthropicModels({ baseUrl: model.url });
  const demo = await startChat({ settings: DEMO_SETTINGS, host: { models } });
  const cwd = demo.host.workspace.root;
  await copySample(cwd);
  const sampleTests = async () => (await execa(process.execPath, ["--test"], { cwd, reject: false })).exitCode;
  expect(await sampleTests()).toBe(1);

  expect(await demo.turn(PROMPT)).toEqual({ kind: "done" });

  expect(await sampleTests()).toBe(0);
  expect((await models.describe(DEMO_SETTINGS.model)).name).toMatch(/scripted/i);
  expect(demo.card.summary).toContain("Hamlet");
  expect(demo.card.carried).toContainEqual(expect.objectContaining({ id: "I1", text: INSTRUCTION }));
  expect(demo.rows("assistant").at(-1)?.text).toContain("all 3 tests pass");
  expect(demo.rows("tool").find(({ tool }) => tool === "recall")?.output).toContain("order=4103");
  expect(demo.rows("tool").filter(({ tool, state }) => state !== "done" && tool !== "run_command")).toEqual([]);
  expect(demo.read("NOTES.md")).toContain("- [x] Two buyers");
  expect([...demo.notices(), ...model.refusals()]).toEqual([]);
});
