import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import type { Ask } from "../../src/core/tools/ask";
import { FolderWalk } from "../../src/core/workspace/folder-walk";
import { probe } from "../../src/core/workspace/sandbox/probe";
import { startChat } from "../support/chat";
import { call } from "../support/fake-api";

const { problem } = await probe();
const run = (command: string, more = {}) => call("run_command", { command, ...more });

test.skipIf(problem).each([
  ["by the auto mode", { permissionMode: "auto" }, {}, false, 0],
  ["by a rule", { permissionMode: "ask", allow: ["cat"] }, {}, false, 0],
  ["by the user", { permissionMode: "ask" }, {}, true, 1],
  ["to leave the sandbox", { permissionMode: "auto" }, { outside_sandbox: true }, true, 1],
  ["with the sandbox off", { permissionMode: "auto", sandbox: false }, {}, true, 0],
])("a command that is allowed %s", async (_, settings, more, reads, questions) => {
  const asks: Ask[] = [];
  const ask = async (question: Ask) => ({ accepted: asks.push(question) > 0 });
  const chat = await startChat({ files: { "a.pem": "plain words" }, settings: settings as object, host: { ask } });
  await chat.turn("Go.", run("cat a.pem", more));
  expect([chat.requests("step")[1]?.results[0]?.includes("plain words"), asks.length]).toEqual([reads, questions]);
  expect((await chat.chat.checkSandbox()).on).toBe(!("sandbox" in settings));
});

test.skipIf(process.platform === "darwin")("where there is no sandbox, choosing auto says so, once", async () => {
  vi.stubEnv("PATH", "");
  onTestFinished(() => void vi.unstubAllEnvs());
  const chat = await startChat({ settings: { permissionMode: "ask" } });
  await Promise.all([chat.chat.choose({ mode: "auto" }), chat.turn("Go.", run("echo"))]);
  expect(
    chat
      .notices()
      .join("\n")
      .match(/^Commands will run without asking.*There is no sandbox/gm),
  ).toHaveLength(1);
});

test.skipIf(problem)("the user is told, once, of guarded files that a command or a job leaves in place", async () => {
  const chat = await startChat({ files: { "old/.npmrc": "", "old/.mcp.json": "" } });
  const named = () => chat.notices().flatMap((text) => /^Guarded files .*: (.*)\. Such/.exec(text)?.[1] ?? []);
  await chat.turn("Go.", run("mkdir -p app/.vscode; touch app/.vscode/tasks.json app/plain.txt"));
  await chat.until(() => named().length === 1);
  const job = "until [ -e go ]; do sleep 0.05; done; mkdir -p lib; touch lib/.envrc made; exec sleep 600";
  await chat.turn("Go.", run(job, { background: true }), run("touch go; until [ -e made ]; do sleep 0.05; done"));
  await chat.until(() => named().length === 2);
  await chat.reload();
  expect(named()).toEqual(["app/.vscode/tasks.json", "lib/.envrc"]);
});

test.skipIf(problem)("a job that prints a secret file made after its start does not pass the secret on", async () => {
  const chat = await startChat();
  // As in a large project, where a search for such files takes a while.
  const { walk } = FolderWalk.prototype;
  const slow = vi.spyOn(FolderWalk.prototype, "walk").mockImplementation(function (this: FolderWalk<unknown>) {
    return sleep(200).then(() => walk.call(this));
  });
  onTestFinished(() => slow.mockRestore());
  await chat.turn(
    "Go.",
    run("until [ -s .env ]; do sleep 0.05; done; echo $((6 * 7))nd; cat .env", { background: true }),
  );
  writeFileSync(chat.path(".env"), "DB_PASSWORD=tangerine-4711\n");
  await chat.until(() => chat.chat.status().jobs.length === 0);
  await chat.turn("Look.", call("job", { id: 1 }));
  const { text } = await chat.nextRequest();
  expect([text.includes("42nd"), text.includes("tangerine-4711")]).toEqual([true, false]);
});

test("the model hears at its next step that a job has crashed", async () => {
  const chat = await startChat();
  const crash = run("node -e \"setInterval(() => fs.existsSync('go') && process.exit(1), 20)\"", { background: true });
  const crashed = () => chat.until(() => chat.chat.status().jobs.length === 0).then(() => call("list_files"));
  await chat.turn("Go.", crash, call("write_file", { path: "go", content: "" }), crashed);
  expect(chat.requests("step").at(-1)?.text).toMatch(/Job 1 .* ended with exit code 1/);
});
