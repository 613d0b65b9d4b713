import { chmodSync, chownSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Chat } from "../../src/core/chat/chat";
import { chatFolder, chatIds } from "../../src/core/journal/folders";
import { JOURNAL_FILE } from "../../src/core/journal/journal";
import { localHost, turn } from "../journal/local-host";
import { pathsUnder } from "../stress/scratch";
import { DUMMY_KEY } from "../support/cli";
import { call, httpError, say } from "../support/fake-api";
import { useCli } from "./harness";

const setUp = useCli();
const AUTO = ["--permission-mode", "auto"];
const NOBODY = 65534;

const contentsOf = (folder: string) =>
  Object.fromEntries(
    pathsUnder(folder).map((path) => [path, statSync(path).isFile() ? readFileSync(path, "utf8") : ""]),
  );

test("a window and the command line never write one chat together", async () => {
  const setting = await setUp();
  const host = localHost(setting);
  const cli = setting.start(["--json"]);
  await cli.send("from the command line");
  const id = cli.events("chat")[0]?.id ?? "";
  const watcher = await Chat.open(host, id);
  expect(watcher.status().readOnly).toContain(`process ${cli.child.pid}`);
  await expect(turn(watcher, "too early")).rejects.toThrow("read-only");
  expect((await setting.run(["--delete", id])).stderr).toContain(`process ${cli.child.pid}`);
  await Promise.all([watcher.close(), cli.finish()]);

  const [owner, twin] = [await Chat.open(host, id), await Chat.open(host, id)];
  await expect(turn(twin, "from a second tab")).rejects.toThrow("read-only");
  await twin.close();
  expect((await setting.run(["-c", "-p", "too late"])).stderr).toContain(`process ${process.pid}`);
  await Promise.all([turn(owner, "one"), turn(owner, "two")]);
  await owner.close();
  const { stdout } = await setting.run(["--export", id]);
  expect(stdout.match(/(?<=## User\n\n).*/g)).toEqual(["from the command line", "one", "two"]);
  expect(setting.api.refusals()).toEqual([]);
});

test("a chat from a newer version is refused and left as it is", async () => {
  const { home, run } = await setUp();
  await run(["-p", "hello"]);
  const [id = ""] = chatIds(home);
  const file = join(chatFolder(home, id), JOURNAL_FILE);
  writeFileSync(file, `${readFileSync(file, "utf8").replace(/"format":\d+/, '"format":999')}{"a new kind of line`);
  const before = contentsOf(home);
  expect(await run(["--resume", id, "-p", "x"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/newer version/),
  });
  expect(contentsOf(home)).toEqual(before);
});

describe.skipIf(process.platform === "win32")("with POSIX permissions", () => {
  test("the key is in no journal, stored output, export or child's environment", async () => {
    const steps = [
      call("run_command", { command: "env > env.txt; cat key.txt; seq 30000; cat key.txt; seq 30000" }),
      call("agent", { task: "Read key.txt" }),
      call("read_file", { path: "key.txt" }),
      say("Read."),
      call("edit_file", { path: "key.txt", old_text: "token", new_text: "key" }),
      httpError(401, `invalid x-api-key: ${DUMMY_KEY}`),
    ];
    const { home, workspace, start, run } = await setUp({ steps }, { "key.txt": `token=${DUMMY_KEY}\n` });
    const cli = start(["--json", ...AUTO]);
    expect((await cli.send(`My key is ${DUMMY_KEY}`)).error).toBeDefined();
    const exported = await run(["--export", chatIds(home)[0] ?? ""]);
    expect(exported.stdout).toContain("token=");
    const environment = readFileSync(join(workspace, "env.txt"), "utf8");
    const texts = { ...contentsOf(home), printed: cli.stdout + cli.stderr, exported: exported.stdout, environment };
    const withKey = Object.values(texts).filter((text) => text.includes(DUMMY_KEY));
    expect(withKey).toEqual([]);

    // The versions of an edited file, which are compressed, have to be exact, or a rewind would spoil the file.
    expect(await cli.send("/rewind 1 code")).toEqual({ type: "turn_end" });
    expect(readFileSync(join(workspace, "key.txt"), "utf8")).toBe(`token=${DUMMY_KEY}\n`);
  });

  test("all parts of a chat are for their owner only, and deleting it leaves none", async () => {
    const steps = [
      call("agent", { task: "Count" }),
      ...[1, 2].flatMap(() => [call("run_command", { command: "seq 30000" }), say("Counted.")]),
    ];
    const { home, start, run } = await setUp({ steps });
    const cli = start(["--json", ...AUTO], { through: ["sh", "-c", 'umask 0 && exec "$@"', "sh"] });
    await cli.send("count");
    await run(["--list"]);
    const paths = pathsUnder(home);
    expect(paths.join()).toMatch(/agents\/\w+\/blobs\//);
    expect(paths.filter((path) => statSync(path).mode & 0o077)).toEqual([]);
    await cli.finish();
    await run(["--delete", chatIds(home)[0] ?? ""]);
    expect(readdirSync(home, { recursive: true })).toEqual(["chats"]);
  });

  test("a read-only folder gets a clear message, and its chats can still be read", async () => {
    const { api, home, workspace, start, run } = await setUp();
    await run(["-p", "stored earlier"]);
    // Modes do not bind root.
    const uid = process.getuid?.() === 0 ? NOBODY : undefined;
    const paths = [home, workspace, ...pathsUnder(home)];
    for (const path of paths) {
      if (uid) chownSync(path, uid, uid);
      chmodSync(path, 0o500);
    }
    const before = contentsOf(home);
    try {
      for (const args of [
        ["-p", "new"],
        ["-c", "-p", "more"],
      ]) {
        const { code, stderr } = await start(args, { uid }).finish();
        expect({ code, stderr }).toEqual({
          code: 1,
          stderr: expect.stringMatching(/^.*could not be saved in .*denied.*\n$/),
        });
      }
      expect((await start(["--export", chatIds(home)[0] ?? ""], { uid }).finish()).stdout).toContain("stored earlier");
      expect(contentsOf(home)).toEqual(before);
      expect(api.requests).toHaveLength(1);
    } finally {
      for (const path of paths) chmodSync(path, 0o700);
    }
  });
});
