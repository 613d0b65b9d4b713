import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { describe, expect, test } from "vitest";
import { call, hold, say } from "../support/fake-api";
import { useCli } from "./harness";

const setUp = useCli();
/** util-linux's `script` gives a program a real terminal. */
const IN_TERMINAL = ["sh", "-c", `exec script -qec "stty cols 100; exec $(printf "'%s' " "$@")" /dev/null`, "sh"];

describe.skipIf(process.platform !== "linux" || !existsSync("/usr/bin/script"))("on a terminal", () => {
  const open = async (...options: Parameters<typeof setUp>) => start(await setUp(...options), ["--allow", "ls"]);

  async function start(setting: Awaited<ReturnType<typeof setUp>>, args: string[]) {
    const cli = setting.start(args, { through: IN_TERMINAL, env: { TERM: "xterm" } });
    let seen = 0;
    /** Types `keys`, and waits until `text` shows after all that was waited for before. */
    async function type(keys: string, text: string): Promise<void> {
      cli.child.stdin.write(keys);
      const position = () => stripVTControlCharacters(cli.stdout).indexOf(text, seen);
      await cli.until(() => position() >= 0);
      seen = position() + text.length;
    }
    await type("", "/help");
    return { ...setting, cli, type };
  }

  test("approves an edit from its diff, refuses with a reason, and saves a rule", async () => {
    const steps = [
      call("write_file", { path: "a.txt", content: "fresh\n" }),
      call("run_command", { command: "mkdir x \x1b[2K" }),
      call("run_command", { command: "mkdir y" }),
    ];
    const { api, cli, home, workspace, type } = await open({ steps });
    await type("go\r", "+fresh");
    await type("", "with a reason:");
    for (const unclear of ["ok", "yes please"]) {
      await type(`${unclear}\r`, "Nothing is decided yet");
      await type("", "with a reason:");
    }
    expect(api.requests).toHaveLength(1);
    await type("y\r", String.raw`mkdir x \u001b[2K`);
    await type("", "with a reason:");
    await type("not that one\r", "Nothing is decided yet");
    await type("", "with a reason:");
    await type("r\r", "Reason:");
    await type("\r", "in this project: “mkdir y” (exactly)");
    await type("", "with a reason:");
    await type("a\r", "Done.");
    cli.child.stdin.write("\x04");
    expect(await cli.exited).toBe(0);
    expect(readFileSync(join(workspace, "a.txt"), "utf8")).toBe("fresh\n");
    expect(api.requests[2]?.text).toContain("not that one");
    expect(JSON.parse(readFileSync(join(home, "allowed.json"), "utf8"))).toEqual({
      [workspace]: [expect.stringMatching(/^mkdir/)],
    });
  });

  test("a rewind shows what it will do to files, and waits for a yes", async () => {
    const steps = [call("write_file", { path: "a.txt", content: "fresh\n" })];
    const { workspace, type } = await start(await setUp({ steps }), ["--permission-mode", "edits"]);
    await type("go\r", "Done.");
    for (const [answer, said, kept] of [
      ["n", "Nothing was changed.", true],
      ["y", "Restored a.txt.", false],
    ] as const) {
      await type("/rewind 1\r", "Delete a.txt");
      await type("", "Go ahead?");
      await type(`${answer}\r`, said);
      expect(existsSync(join(workspace, "a.txt"))).toBe(kept);
    }
  });

  test("a paste is one prompt, typing steers a run, and Ctrl-C stops it before it exits", async () => {
    const [first, second] = [hold(), hold()];
    const { api, cli, type } = await open({ steps: [first.reply, second.reply] });
    await type("\x1b[200~line one\r\tline two\x1b[201~\r", "working");
    await api.waitFor(({ lastText }) => lastText === "line one\n\tline two");
    await type("use tabs\r", "1 queued");
    first.release(call("list_files"));
    await api.waitFor(({ text }) => text.includes("use tabs"));
    await type("\x03", "Stopped.");
    await type("\x03", "carryover --resume");
    expect(await cli.exited).toBe(130);
  });

  test("Tab completes commands and paths, a mention attaches, and Enter sends what was typed", async () => {
    const files = { "src/my notes.txt": "spaced 4711", "src/b.js": "typed 4712", "src/c.js": "unnamed 4713" };
    const { api, type } = await open({}, files);
    await type("/cont", "Show what fills");
    await type("\t\r", "Cost so far");
    await type("see @notes", "src/my notes.txt");
    await type("\tand @src/b.js, not me@src/c.js or @src/", "c.js");
    await type("x\r", "Done.");
    expect(api.requests[0]?.text).toContain('see @"src/my notes.txt" and @src/b.js, not me@src/c.js or @src/x');
    expect(api.requests[0]?.text.match(/471\d/g)).toEqual(["4711", "4712"]);
  });

  test("renders Markdown as it streams, and shows the whole last reply on --continue", async () => {
    const reply = `Some **bold** \x1b]0;title\x07\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n${"word ".repeat(60)}[end](https://example.com)`;
    const first = await open({ steps: [say(reply)], chunkSize: 7 });
    await first.type("go\r", "Some bold \\u001b]0;title");
    await first.type("", "│ 1 │ 2 │");
    await first.type("", "end (https://example.com)");
    await first.type("\x04", "carryover --resume");
    await first.cli.exited;
    const second = await start(first, ["--continue"]);
    await second.type("", "│ 1 │ 2 │");
    await second.type("", "end (https://example.com)");
  });

  test("on --continue, the figure under the box is a share of the server's own limit", async () => {
    const setting = await setUp({ contextTokens: 20_000, steps: [say("word ".repeat(6000))] });
    await setting.run(["-p", "go"]);
    const { cli } = await start(setting, ["--continue"]);
    await cli.until(() => /\b[4-9]\d% of the context used/.test(stripVTControlCharacters(cli.stdout)));
  });

  test("says which subagent asks", async () => {
    const steps = [call("agent", { task: "Tidy the docs" }), call("run_command", { command: "mkdir x" })];
    const { type } = await open({ steps });
    await type("go\r", "Subagent a1 asks. Its task: Tidy the docs");
    await type("", "mkdir x");
  });
});
