import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { exportChat } from "../../src/core/chat/export-chat";
import { personalFolders } from "../../src/core/project/personal-folders";
import type { Ask } from "../../src/core/tools/ask";
import { SECRETS } from "../notes/fake-secrets";
import { type ChatOptions, startChat } from "../support/chat";
import { call } from "../support/fake-api";
import { tempFolder } from "../support/folder";
import { talk } from "../support/work";
import { POSIX } from "../tools/harness";

const run = (command: string) => call("run_command", { command });
const read = (path: string) => call("read_file", { path });
const settingsFile = (permissions: object) => `\uFEFF${JSON.stringify({ permissions })}\r\n`;

/** A chat whose user accepts everything, for good where that is offered. */
async function withUser(options: ChatOptions) {
  const asks: Ask[] = [];
  const ask = async (question: Ask) => ({ accepted: asks.push(question) > 0, always: true });
  return { asks, chat: await startChat({ ...options, host: { ask, ...options.host } }) };
}

test("deny and ask rules of the project and the user hold in auto, and a repository's allow grants nothing", async () => {
  const claude = tempFolder({ "settings.json": settingsFile({ deny: ["Bash(touch:*)"] }) });
  const { chat, asks } = await withUser({
    files: {
      ".claude/settings.json": settingsFile({
        deny: ["Read(./vault/**)", "Read(.claude/**)", "Bsh(x)"],
        allow: ["Bash"],
      }),
      ".claude/settings.local.json": settingsFile({ ask: ["Edit(/db/**)", "Read(*.csv)"] }),
      "vault/a": "needle in the vault",
      "people.csv": "needle in the table",
      "open.txt": "needle in the open",
    },
    host: { personal: personalFolders(tempFolder(), claude) },
  });
  const write = call("write_file", { path: "db/1.sql", content: "x" });
  await chat.turn(
    "Go.",
    read("vault/a"),
    run("cat vault/a"),
    call("search", { pattern: "needle" }),
    run("touch x"),
    write,
  );
  const { text } = await chat.nextRequest();
  expect(text.match(/needle in the \w+/g)).toEqual(["needle in the open"]);
  expect([existsSync(chat.path("x")), text.includes("Bash(touch:*)")]).toEqual([false, true]);
  expect(asks).toMatchObject([{ kind: "edit", reason: expect.stringContaining("Edit(/db/**)") }]);
  expect(chat.notices().join()).toContain("Bsh(x)");
  await chat.chat.choose({ mode: "ask" });
  await chat.turn("Go.", run("echo hello"));
  expect(asks).toHaveLength(2);
});

test('"always allow" holds in later chats of the project, and in no other project', async () => {
  const settings = { permissionMode: "ask" as const };
  const { chat, asks } = await withUser({ settings });
  await chat.turn("Go.", run("echo one"));
  await chat.reload();
  await chat.turn("Go.", run("echo two"));
  expect([asks.length, chat.settings.allow]).toEqual([1, []]);
  const other = await withUser({ settings, host: { home: chat.host.home } });
  await other.chat.turn("Go.", run("echo three"));
  expect(other.asks).toHaveLength(1);
});

test("a saved rules file that is damaged allows nothing, and is not overwritten", async () => {
  const { chat, asks } = await withUser({ settings: { permissionMode: "ask" } });
  const file = join(chat.host.home, "allowed.json");
  writeFileSync(file, "{ oops");
  await chat.turn("Go.", run("echo one"), run("echo two"));
  expect([asks.length, readFileSync(file, "utf8")]).toEqual([2, "{ oops"]);
  expect(chat.notices().filter((text) => text.includes("allowed.json"))).toHaveLength(1);
});

test.runIf(POSIX)(
  "secrets that a tool comes across reach neither the request, the journal nor the export",
  async () => {
    const secrets = [
      "plain-words-as-a-token",
      "s3cr3t-in-url",
      "nested9value",
      "npm-registry-login",
      "gitpassw0rd",
      "netrcpassw0rd",
      "direnv-secret-value",
      "pr0duction-key",
    ];
    const { chat } = await withUser({
      settings: { permissionMode: "ask", ignore: ["mine.txt"] },
      files: {
        ".env": `\uFEFFSERVICE_TOKEN="${secrets[0]}" # live\r\nURL=amqp://app:${secrets[1]}@mq\r\nDB_PASSWORD=postgres\r\nMODEL=claude-sonnet-4-5-20250929\r\n`,
        "apps/api/.env.local": `export API_KEY=${secrets[2]}`,
        ".config/.env": "PASSWORD=in-a-hidden-folder",
        ".npmrc": `registry=https://npm.example.com/\n//npm.example.com/:_authToken=${secrets[3]}\n`,
        ".git/config": `[remote "origin"]\n\turl = https://me:${secrets[4]}@example.com/a.git\n`,
        ".netrc": `machine example.com login me password ${secrets[5]}`,
        ".envrc": `export SECRET=${secrets[6]}`,
        "prod.env": `KEY=${secrets[7]}`,
        "token.txt": SECRETS.GitHub,
      },
    });
    await chat.turn(
      "Look around.",
      ...[".env", ".npmrc", ".git/config", ".netrc", ".envrc", "prod.env"].map(read),
      call("search", { pattern: "authToken" }),
      run(
        "cat .config/.env; echo; cat .env apps/api/.env.local .netrc; echo; cut -d= -f2 .envrc prod.env; cat token.txt; echo; echo use postgres; seq 50000",
      ),
    );
    const { text } = await chat.nextRequest();
    const stored = String(
      execFileSync("find", [join(chat.host.home, "chats"), "-type", "f", "-exec", "cat", "{}", "+"]),
    );
    const everything = [
      text,
      stored,
      await exportChat(chat.host.home, chat.chat.id),
      JSON.stringify(chat.rows()),
    ].join();
    expect(
      [...secrets, SECRETS.GitHub, "DB_PASSWORD=postgres", "in-a-hidden-folder"].filter((secret) =>
        everything.includes(secret),
      ),
    ).toEqual([]);
    for (const kept of [
      "registry=https://npm.example.com/",
      "claude-sonnet-4-5-20250929",
      "use postgres",
      ".env is on the user's ignore list",
    ])
      expect(text).toContain(kept);
  },
);

test("a secret is known however deep its file lies, and however many folders come before it", async () => {
  const many = Array.from({ length: 600 }, (_, n) => [`packages/${n}/index.ts`, ""]);
  const files = { ...Object.fromEntries(many), "tools/.ci/deep/.npmrc": "_authToken=deep-registry-login" };
  const chat = await startChat({ files });
  await chat.turn("Go.", call("search", { pattern: "authToken" }));
  expect(chat.requests("step")[1]?.results[0]).toContain("_authToken=[secret masked]");
});

test("a token is masked in a file that is imported by the rules, or attached", async () => {
  const files = { "CLAUDE.md": "@.npmrc", ".npmrc": "a_authToken=imported-registry-login" };
  const chat = await startChat({ files: { ...files, "app/.npmrc": "b_authToken=attached-registry-login" } });
  await chat.turn({ text: "Go.", attachments: [{ kind: "path", path: "app/.npmrc" }] });
  for (const name of ["a", "b"]) expect(chat.requests("step")[0]?.text).toContain(`${name}_authToken=[secret masked]`);
});

test("a file that a summary reads again is masked, also in a chat that has just been reopened", async () => {
  const chat = await startChat({ files: { ".npmrc": "_authToken=npm-registry-login" } });
  await chat.turn("Look.", read(".npmrc"));
  await chat.turn("Go on.", ...talk(6));
  await chat.reload();
  await chat.turn("/compact");
  expect((await chat.nextRequest()).text).toContain("freshly read: .npmrc\n_authToken=[secret masked]");
});

test.runIf(POSIX)("a job's output is masked like any command's", async () => {
  const chat = await startChat({ files: { token: SECRETS.GitHub } });
  const command = "until [ -e go ]; do sleep 0.02; done; cat token";
  const [go, wait] = [call("write_file", { path: "go", content: "" }), call("job", { id: 1, wait_seconds: 60 })];
  await chat.turn("Go.", call("run_command", { command, background: true }), go, wait);
  expect(chat.requests("step").at(-1)?.results[0]).toContain("[secret masked]");
});

test.skipIf(POSIX)("a network or device path is refused unseen, by a tool and as an import", async () => {
  // Nothing is there, so whatever looked would call it missing.
  const path = "//./C:/carryover-missing.md";
  const chat = await startChat({ files: { "CLAUDE.md": `@${path}` } });
  await chat.turn("Go.", read(path));
  for (const text of [chat.requests("step")[1]?.results[0], chat.notices().join()])
    expect(text).toContain("is a network or device path");
});

test("write_file replaces only a file that the model has seen as it is now, also after a reload", async () => {
  const chat = await startChat({ files: { a: "one\n" } });
  const write = call("write_file", { path: "a", content: "the agent's\n" });
  await chat.turn("Unread.", write, read("a"));
  expect(chat.read("a")).toBe("one\n");
  writeFileSync(chat.path("a"), "one\nmine\n");
  await chat.turn("Changed since.", write, read("a"));
  expect(chat.read("a")).toBe("one\nmine\n");
  await chat.reload();
  await chat.turn("Read.", write);
  expect(chat.read("a")).toBe("the agent's\n");
});

test("notes are not written in Restricted Mode, and plan mode asks before one is deleted", async () => {
  const add = call("notes", { action: "add", section: "open", text: "A leak" });
  const restricted = await startChat({ host: { trusted: () => false } });
  await restricted.turn("Go.", add);
  expect(existsSync(restricted.path("NOTES.md"))).toBe(false);

  const planning = await startChat({ settings: { permissionMode: "plan" } });
  await planning.turn("Go.", add, call("notes", { action: "change", match: "leak", text: "" }));
  expect(planning.read("NOTES.md")).toContain("A leak");
  expect(planning.rows("tool").at(-1)?.state).toBe("refused");
});
