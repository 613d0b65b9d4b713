import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useCli } from "../cli/harness";
import { call, say } from "../support/fake-api";
import { KEY } from "./fixture";
import { startProviders } from "./providers";

const setUp = useCli();

test.each([
  "openai:gpt-5",
  "bedrock:global.anthropic.claude-opus-5-6",
  "vertex:claude-opus-5-6",
  "foundry:claude-opus-5-6",
])("the built command line loads the libraries of %s, signs in and calls a tool", async (model) => {
  const steps = [call("read_file", { path: "a.txt" }), say("A river.")];
  const { api, start } = await setUp(
    { binding: false, contextTokens: 1_000_000, steps },
    { "a.txt": "the quiet river" },
  );
  const { env, refusals } = await startProviders(api.url);
  const { code, stdout, stderr } = await start(["--model", model, "-p", "Read a.txt"], { env }).finish();
  expect({ code, stdout }, stderr).toEqual({ code: 0, stdout: expect.stringContaining("A river.") });
  expect(api.requests.at(-1)?.results[0]).toContain("the quiet river");
  expect(refusals()).toEqual([]);
});

test.skipIf(process.platform === "win32").each([
  ["openai:gpt-5", "[]"],
  ["claude-opus-5-6", `[${KEY}]`],
])("with %s, a command sees OPENAI_API_KEY as %s", async (model, seen) => {
  const steps = [call("run_command", { command: 'echo "[$OPENAI_API_KEY]" > seen.txt' })];
  const { api, start, workspace } = await setUp({ binding: false, contextTokens: 1_000_000, steps });
  const { env } = await startProviders(api.url);
  await start(["--model", model, "--permission-mode", "auto", "-p", "Look"], { env }).finish();
  expect(readFileSync(join(workspace, "seen.txt"), "utf8").trim()).toBe(seen);
});
