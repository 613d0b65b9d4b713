import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { describe, expect, test } from "vitest";
import { call, hold } from "../support/fake-api";
import { useCli } from "./harness";

const setUp = useCli();
/** util-linux's `script` gives a program a real terminal. */
const IN_TERMINAL = ["sh", "-c", `exec script -qec "stty cols 100; exec $(printf "'%s' " "$@")" /dev/null`, "sh"];

describe.skipIf(process.platform !== "linux" || !existsSync("/usr/bin/script"))("on a terminal", () => {
  async function open(...options: Parameters<typeof setUp>) {
    const setting = await setUp(...options);
    const cli = setting.start(["--allow", "ls"], { through: IN_TERMINAL, env: { TERM: "xterm" } });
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
    await type("", "to refuse:");
    await type("y\r", String.raw`mkdir x \u001b[2K`);
    await type("", "to refuse:");
    await type("not that one\r", "mkdir y");
    await type("", "to refuse:");
    await type("a\r", "Done.");
    cli.child.stdin.write("\x04");
    expect(await cli.exited).toBe(0);
    expect(readFileSync(join(workspace, "a.txt"), "utf8")).toBe("fresh\n");
    expect(api.requests[2]?.text).toContain("not that one");
    expect(JSON.parse(readFileSync(join(home, "settings.json"), "utf8")).allow).toEqual([
      expect.stringMatching(/^mkdir/),
    ]);
  });

  test("a paste is one prompt, typing steers a run, and Ctrl-C stops it before it exits", async () => {
    const [first, second] = [hold(), hold()];
    const { api, cli, type } = await open({ steps: [first.reply, second.reply] });
    await type("\x1b[200~line one\rline two\x1b[201~\r", "working");
    await api.waitFor(({ lastText }) => lastText === "line one\nline two");
    await type("use tabs\r", "1 queued");
    first.release(call("list_files"));
    await api.waitFor(({ text }) => text.includes("use tabs"));
    await type("\x03", "Stopped.");
    await type("\x03", "carryover --resume");
    expect(await cli.exited).toBe(130);
  });
});
