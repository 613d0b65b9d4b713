import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { version } from "../../package.json";
import { broken, call, hold, httpError, say, together } from "../support/fake-api";
import { useCli } from "./harness";

const setUp = useCli();
const AUTO = ["--permission-mode", "auto"];

describe("one prompt", () => {
  test("prints answers on stdout and tools on stderr, and a reply that broke off only once", async () => {
    const steps = [call("search", { pattern: "needle" }), broken("reset", say("Found it.")), say("Found it.")];
    const { api, run } = await setUp({ steps }, { "a.txt": "a needle\n" });
    const { code, stdout, stderr } = await run(["-p", "- find it"]);
    expect({ code, stdout }).toEqual({ code: 0, stdout: "Found it.\n" });
    expect(stderr).toContain("✓ search");
    expect(api.requests[1]?.results[0]).toContain("a needle");
  });

  test("takes piped input as the prompt, or attaches it to one", async () => {
    const { api, run } = await setUp();
    await run([], "\uFEFFjust this\r\n");
    expect(api.requests[0]?.lastText).toBe("just this");
    await run(["-p", "explain"], "error 4711");
    expect(api.requests[1]?.text).toMatch(/error 4711/);
    for (const bytes of [Buffer.from([1, 0, 2]), Buffer.from("café", "latin1"), Buffer.from("\uFEFF日本", "utf16le")])
      expect(await run(["-p", "explain"], bytes)).toMatchObject({ code: 2, stderr: expect.stringContaining("UTF-8") });
    expect((await run(["--json"], Buffer.from('{"type":"prompt","text":"café"}', "latin1"))).stdout).toContain("UTF-8");
    expect(api.requests).toHaveLength(2);
  });

  test("attaches a file that -p mentions, but none that piped text does", async () => {
    const { api, run } = await setUp({}, { "a.txt": "inside 4711" });
    await run(["-p", "explain @a.txt."]);
    await run([], "explain @a.txt");
    expect(api.requests.map(({ text }) => text.includes("4711"))).toEqual([true, false]);
  });

  // On Windows, a parent's pipe looks like a shell's.
  test.skipIf(process.platform === "win32")("does not wait for input that a parent program left open", async () => {
    const { start } = await setUp();
    expect(await start(["-p", "hello"]).exited).toBe(0);
  });

  test("refuses what needs approval, unless --allow covers it", async () => {
    const steps = ["yes", "no"].map((name) => call("run_command", { command: `mkdir ${name}` }));
    const { workspace, run } = await setUp({ steps });
    await run(["-p", "go", "--allow", "mkdir yes"]);
    expect(readdirSync(workspace)).toEqual(["yes"]);
  });

  test("exits with 1 for a failure and 3 for a pause, each explained once", async () => {
    const { api, home, run } = await setUp({ steps: [httpError(402, "No credit left")] });
    const failed = await run(["-p", "go"]);
    expect(failed.code).toBe(1);
    expect(failed.stderr.match(/No credit left/g)).toHaveLength(1);
    writeFileSync(join(home, "settings.json"), '{ "maxSteps": 1 }');
    api.steps.push(call("list_files"), call("list_files"));
    expect((await run(["-p", "go"])).code).toBe(3);
    expect((await run(["-c", "-p", "/continue"])).code).toBe(3);
  });

  test("lets no model or tool text act on the terminal", async () => {
    const active = "\x1b]0;title\x07\x1b[2J\x9b1m\rover\u202e";
    const steps = () => [together(say(active), call("read_file", { path: active })), say(active)];
    const { api, run } = await setUp();
    for (const args of [["-p", active], ["--json", "-p", "go"], ["--list"]]) {
      api.steps.push(...steps());
      const { stdout, stderr } = await run(args);
      expect(stdout).toContain("over");
      expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
    }
  });
});

test("a compaction says what it added, reworded, retired and left out", async () => {
  const summaryOf = (lines: string) =>
    say(`<summary>\n## Goal\nShip the shop.\n${lines}\n## Next steps\n- Go on.\n</summary>`);
  const summaries = [
    summaryOf(
      '## Instructions\n- "use tabs"\n- "never test"\n## Decisions\n- Orders go in Redis\n- The lease lasts 30 s',
    ),
    summaryOf("## Decisions\n- D2: The lease lasts 90 s\n## Retired\n- D1: too risky"),
  ];
  const long = () => [together(say("Some words. ".repeat(600)), call("list_files")), say("Done.")];
  const { run } = await setUp({ contextTokens: 100_000, steps: [...long(), ...long()], summaries });
  await run(["-p", "Please use tabs."]);
  expect((await run(["-c", "-p", "/compact"])).stderr).toMatch(
    /Added: I1 use tabs\n.*Added: D1 Orders[\s\S]*not kept: .*never test[\s\S]*Left out: /,
  );
  await run(["-c", "-p", "More."]);
  expect((await run(["-c", "-p", "/compact"])).stderr).toMatch(
    /Reworded: D2 The lease lasts 90 s\n.*Retired: D1 Orders go in Redis/,
  );
});

test("--continue keeps the model and mode that the chat was started with", async () => {
  const { api, run, workspace } = await setUp();
  await run(["-p", "look", "--model", "cheap", "--permission-mode", "plan"]);
  api.steps.push(call("write_file", { path: "a.txt", content: "x" }));
  await run(["-c", "-p", "go on"]);
  expect(api.requests.map(({ body }) => body.model)).toEqual(["cheap", "cheap", "cheap"]);
  expect(api.requests[2]?.results[0]).toMatch(/plan mode/i);
  expect(readdirSync(workspace)).toEqual([]);
  await run(["-c", "-p", "now", "--model", "other"]);
  await run(["-c", "-p", "again"]);
  expect(api.requests.slice(3).map(({ body }) => body.model)).toEqual(["other", "other"]);
});

describe("--json --ask", () => {
  test.each([[[]], [["-p", "go"]]])("the client answers, and the end of input refuses: %j", async (args) => {
    const mkdir = (name: string) => call("run_command", { command: `mkdir ${name}` });
    const steps = [mkdir("yes"), mkdir("no"), call("ask_user", { question: "Which?" }), mkdir("late")];
    const { api, start, workspace } = await setUp({ steps });
    const cli = start(["--json", "--ask", ...args]);
    if (args.length === 0) cli.write("go");
    async function answer(id: number, fields: object) {
      await cli.until(() => cli.events("ask").length >= id);
      cli.child.stdin.write(`${JSON.stringify({ type: "answer", id, ...fields })}\n`);
    }
    await answer(1, { accepted: "false" });
    await answer(1, { accepted: true });
    await answer(2, { accepted: false, text: "wrong name" });
    await answer(3, { accepted: true, text: "the blue one" });
    await cli.until(() => cli.events("ask").length === 4);
    expect((await cli.finish()).code).toBe(0);
    expect(cli.events("ask")[0]?.ask).toMatchObject({ kind: "command", command: "mkdir yes" });
    expect(cli.events("error")).toHaveLength(1);
    expect(readdirSync(workspace)).toEqual(["yes"]);
    expect(api.requests.at(-1)?.text).toMatch(/wrong name[\s\S]*the blue one/);
  });
});

describe("flags and settings", () => {
  test("--version and --help store nothing", async () => {
    const { home, run } = await setUp();
    expect((await run(["--version"])).stdout).toBe(`${version}\n`);
    expect((await run(["--help"])).stdout).toContain("--autocompact SIZE");
    expect(readdirSync(home)).toEqual([]);
  });

  test.each([
    [["--nope"], "--nope"],
    [["--model", ""], "--model needs a value"],
    [["--autocompact", "lots"], "--autocompact"],
    [["--context-limit", "-5"], "--context-limit"],
    [["--permission-mode", "all"], "plan, ask, edits, auto"],
    [["--continue", "--resume", "x"], "only one of"],
    [[], "There is no prompt"],
  ])("%j is bad usage", async (args, message) => {
    const { run } = await setUp();
    expect(await run(args)).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
  });

  test.each([
    ['{\n"model": }', /settings\.json:2: /],
    ["[]", /one JSON object/],
    ['{"permissionMode": "yolo", "ignore": ".env"}', /permissionMode cannot be "yolo".*\n.*ignore cannot be/],
  ])("the settings %j stop the start", async (text, message) => {
    const { api, home, run } = await setUp();
    writeFileSync(join(home, "settings.json"), text);
    expect(await run(["-p", "go"])).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
    expect(api.requests).toEqual([]);
  });

  test("reads settings as people save them, and /autocompact keeps their comments", async () => {
    const { api, home, run } = await setUp();
    const file = join(home, "settings.json");
    writeFileSync(file, '\uFEFF{\r\n  // mine\r\n  "carryover.model": "m1",\r\n  "modle": 1,\r\n}\r\n');
    expect((await run(["-p", "go"])).stderr).toContain('no setting "modle"');
    await run(["-p", "go", "--model", "m2"]);
    expect(api.requests.map(({ body }) => body.model)).toEqual(["m1", "m2"]);
    expect((await run(["-p", "/autocompact 300k"])).code).toBe(0);
    expect(readFileSync(file, "utf8")).toMatch(/\/\/ mine\r\n[\s\S]*"autocompact": "300/);
  });

  test("the window comes from the environment, then the flag, then the setting", async () => {
    const { home, start } = await setUp({ contextTokens: 1_000_000 });
    writeFileSync(join(home, "settings.json"), '{ "autocompact": 200 }');
    async function windowWith(args: string[], env = {}) {
      const cli = start(["--json", ...args], { env });
      await cli.send("/context");
      return cli.events("status")[0]?.status.usage.window;
    }
    expect(await windowWith([])).toBe(200_000);
    expect(await windowWith(["--autocompact", "300k"])).toBe(300_000);
    expect(await windowWith(["--autocompact", "300k"], { CARRYOVER_AUTOCOMPACT: "400000" })).toBe(400_000);
  });
});

describe("--json", () => {
  test("ends each prompt once and in order, and goes on after a malformed line", async () => {
    const { api, start } = await setUp({ steps: [say("1"), httpError(402, "No credit left"), say("3")] });
    const cli = start(["--json"]);
    const prompt = (text: unknown) => JSON.stringify({ type: "prompt", text });
    const lines = [`\uFEFF${prompt("one")}`, "{oops", "", "null", '{"type":"x"}', prompt(5), prompt("two")];
    const tooLong = "x".repeat(65 * 2 ** 20);
    const { code } = await cli.finish([...lines, tooLong, prompt("a\u2028b")].join("\r\n"));
    expect(code).toBe(0);
    expect(cli.events("error").map(({ error }) => /Line (\d)/.exec(error)?.[1])).toEqual(["2", "4", "5", "8"]);
    expect(cli.events("turn_end").map(({ error }) => error)).toEqual([
      undefined,
      expect.stringContaining("text"),
      expect.stringContaining("No credit left"),
      undefined,
    ]);
    expect(cli.events("status")).toHaveLength(4);
    expect(api.requests.at(-1)?.lastText).toBe("a\u2028b");
  });

  test("/clear keeps the old chat and the model, calls no model, and offers to archive the notes", async () => {
    const { api, workspace, start, run } = await setUp({}, { "NOTES.md": "## Decisions\n\n- Use a queue\n" });
    const cli = start(["--json"]);
    for (const text of ["first task", "/model other", "/clear"])
      expect(await cli.send(text)).toEqual({ type: "turn_end" });
    expect(api.requests).toHaveLength(1);
    expect(cli.events("info").at(-1)?.text).toContain("/clear archive");
    await cli.send("/clear archive");
    await cli.send("second task");
    expect(api.requests[1]?.text).not.toMatch(/first task|Use a queue/);
    expect(api.requests[1]?.body.model).toBe("other");
    expect(readFileSync(join(workspace, "NOTES.archive.md"), "utf8")).toContain("Use a queue");
    expect((await run(["--list"])).stdout).toMatch(/second task\n(.*\n)?.*first task\n$/);
  });

  test("/compact ends after its swap, and /handoff leads into a clean chat", async () => {
    const steps = ["a", "b", "c"].map((word) => say(`${word} long answer `.repeat(500)));
    const { api, start } = await setUp({ steps, contextTokens: 40_000 });
    const cli = start(["--json"]);
    for (const text of ["one", "two", "three", "/compact the cart"]) await cli.send(text);
    expect(cli.events("row").filter(({ row }) => row.kind === "card")).toHaveLength(1);
    api.options.reply = ({ lastText }) => (lastText.endsWith("go") ? undefined : say("<prompt>Draft 4711</prompt>"));
    expect(await cli.send("/handoff")).toEqual({ type: "turn_end" });
    await cli.send("go");
    expect(api.requests.at(-1)?.body.messages).toHaveLength(1);
    expect(api.requests.at(-1)?.lastText).toMatch(/Draft 4711[\s\S]*\n\ngo$/);
  });

  test("/rewind restores code and chat, but not over the user's own edit unless told to", async () => {
    const steps = [say("Hello."), call("write_file", { path: "a.txt", content: "new" })];
    const { api, workspace, start } = await setUp({ steps });
    const cli = start(["--json", ...AUTO]);
    for (const text of ["greet", "make a file", "/rewind"]) await cli.send(text);
    expect(cli.events("info")[0]?.text).toContain("2  make a file");
    writeFileSync(join(workspace, "a.txt"), "mine");
    expect((await cli.send("/rewind 2")).error).toContain("a.txt");
    expect((await cli.send("/rewind 9")).error).toContain("from 1 to 2");
    await cli.send("/rewind 2 preview");
    expect(cli.stdout).toContain("a.txt (you changed it too)");
    await cli.send("/rewind 2 keep");
    expect(cli.stdout).toContain("Kept your a.txt.");
    await cli.send("/rewind undo");
    await cli.send("/rewind 2 overwrite");
    await cli.send("other");
    expect(existsSync(join(workspace, "a.txt"))).toBe(false);
    expect(api.requests.at(-1)?.text).not.toContain("make a file");
  });
});

describe("stored chats", () => {
  test("can be continued, resumed, exported and deleted", async () => {
    const { api, home, run } = await setUp();
    expect(await run(["-c", "-p", "x"])).toMatchObject({ code: 1, stderr: expect.stringContaining("no chat") });
    for (const args of [
      ["-p", "alpha"],
      ["-p", "beta"],
      ["-c", "-p", "more"],
    ])
      await run(args);
    expect(api.requests[2]?.text).toContain("beta");
    const [, id = ""] = /^(\S+).*alpha$/m.exec((await run(["--list"])).stdout) ?? [];
    await run(["--resume", id, "-p", "again"]);
    expect((await run(["--export", id])).stdout).toMatch(/^# alpha\n[\s\S]*again/);
    await run(["--delete", id]);
    for (const bad of [id, "../x"]) expect((await run(["--resume", bad, "-p", "x"])).code).toBe(1);
    expect(readdirSync(join(home, "chats"))).toHaveLength(1);
  });

  test("say on reopening that they are damaged, or were begun in another folder", async () => {
    const { home, start, run } = await setUp();
    await run(["-p", "alpha"]);
    const [id = ""] = readdirSync(join(home, "chats"));
    appendFileSync(join(home, "chats", id, "journal.jsonl"), '{"id":');
    expect((await run(["-c", "-p", "more"])).stderr).toContain("is damaged");
    const elsewhere = await start(["-r", id, "-p", "more"], { workspace: home }).finish();
    expect(elsewhere.stderr).toMatch(/^This chat was begun in .*\n$/);
  });

  test.skipIf(process.platform === "win32").each([
    ["SIGINT", 130],
    ["SIGTERM", 143],
  ] as const)("%s ends the running command and loses nothing", async (signal, code) => {
    const steps = [together(say("Starting."), call("run_command", { command: "sleep 600 > pipe & wait" }))];
    const { api, workspace, start, run } = await setUp({ steps });
    // In the sandbox a process has an id of its own, so its end is seen by its pipe.
    execFileSync("mkfifo", [join(workspace, "pipe")]);
    const cli = start(["-p", "serve", ...AUTO]);
    const pipe = await open(join(workspace, "pipe"));
    cli.child.kill(signal);
    expect(await cli.exited).toBe(code);
    expect(await pipe.readFile("utf8").finally(() => pipe.close())).toBe("");
    expect((await run(["-c", "-p", "go on"])).code).toBe(0);
    expect(api.requests.at(-1)?.text).toMatch(/serve[\s\S]*Starting\.[\s\S]*go on/);
    expect(api.refusals()).toEqual([]);
  });

  test("ends in good order when its output is closed", async () => {
    const held = hold();
    const { api, start, run } = await setUp({ steps: [held.reply] });
    const cli = start(["-p", "question"]);
    cli.child.stdin.end();
    await api.waitFor(() => true);
    cli.child.stdout.destroy();
    held.release(say("The answer."));
    await cli.finish();
    expect(cli.stderr).toBe("");
    await run(["-c", "-p", "again"]);
    expect(api.requests[1]?.text).toContain("The answer.");
  });
});
