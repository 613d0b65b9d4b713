import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text as textOf } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { type RunOptions, runProcess } from "../../src/core/workspace/runner";
import { inShell, type ShellOptions } from "../../src/core/workspace/shell";
import { tempFolder } from "../support/folder";
import { POSIX, toolsIn, UnsavedBuffers } from "./harness";

/** A zombie has ended, though it still takes signals. */
function isRunning(pid: number): boolean {
  if (process.platform !== "linux")
    return /^[^Z]/.test(spawnSync("ps", ["-o", "state=", "-p", `${pid}`]).stdout.toString());
  try {
    return !readFileSync(`/proc/${pid}/stat`, "utf8").includes(") Z ");
  } catch {
    return false;
  }
}

async function runShell(command: string, options: RunOptions & ShellOptions) {
  const { stdout, cut, ...rest } = await runProcess(...inShell(command, options));
  return { ...rest, stdout: stdout.toString(), timedOut: cut === "time" };
}

const pidsIn = (text: string) => [...text.matchAll(/pid (\d+)/g)].map((match) => Number(match[1]));
const SERVER = 'sleep 100 & echo "pid $!"; wait';
const HOST = fileURLToPath(new URL("./host.ts", import.meta.url));
const SOON = { timeout: 20_000 };

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

test("a command's exit code reaches the model and the ledger, in the platform's own shell", async () => {
  expect(await toolsIn({}, { shell: undefined }).call("run_command", { command: "exit 3" })).toMatchObject({
    text: "[exit 3]",
    failed: true,
    facts: { command: { line: "exit 3", exitCode: 3 } },
  });
});

describe.runIf(POSIX)("in a POSIX shell", () => {
  test("output and errors keep their order, and the command starts at the root", async () => {
    const { text, root } = toolsIn();
    expect(await text("run_command", { command: "echo a; echo b >&2; pwd" })).toBe(`a\nb\n${root}\n[exit 0]`);
    expect(await text("run_command", { command: "if then" })).toMatch(/syntax error.*\[exit \d+\]$/is);
  });

  test("pagers are off and input is closed", async () => {
    vi.stubEnv("PAGER", "less");
    const command =
      'echo paged | $PAGER; read answer || echo "no input"; (: </dev/tty) 2>/dev/null || echo "no terminal"';
    expect(await toolsIn().text("run_command", { command })).toBe("paged\nno input\nno terminal\n[exit 0]");
  });

  test("escapes, redrawn lines, control characters and invalid UTF-8 become plain text", async () => {
    const command = String.raw`printf '\033[31mred\033[0m\r\n10%%\r100%%\n\033]0;title\007a\000b\377\n'`;
    expect(await toolsIn().text("run_command", { command })).toMatch(
      /^red\n100%\nab\uFFFD\n\[This output is not UTF-8.*\]\n\[exit 0\]$/,
    );
  });

  test("output that is not UTF-8 is decoded by the editor, and a character that arrives in two parts is whole", async () => {
    const decode = async (bytes: Uint8Array) => new TextDecoder("shift_jis").decode(bytes);
    const editor = Object.assign(new UnsavedBuffers(), {
      encoding: { label: () => "shift_jis", decode, encode: async () => Buffer.of() },
    });
    const { text } = toolsIn({}, { editor });
    expect(await text("run_command", { command: String.raw`printf '\223\372\226\173'` })).toBe("日本\n[exit 0]");
    const command = String.raw`printf 'a\346\227'; until [ -e go ]; do sleep 0.05; done; printf '\245'`;
    const start = await text("run_command", { command, background: true });
    await text("write_file", { path: "go", content: "" });
    expect((start + (await text("job", { id: 1, wait_seconds: 30 }))).replace(/\[.*?\]|\n/g, "")).toBe("a日");
  });

  test("time that the machine spends asleep does not count towards a time-out", async () => {
    const cwd = tempFolder();
    const host = spawn(
      process.execPath,
      ["--import", "tsx", HOST, `echo started; until [ -e ${cwd}/go ]; do sleep 0.05; done`, "1500"],
      {
        env: { PATH: process.env.PATH },
      },
    );
    onTestFinished(() => void host.kill("SIGKILL"));
    await once(host.stdout, "data");
    // To a process, being suspended is the same as the machine's sleep.
    host.kill("SIGSTOP");
    await runShell("sleep 1.6; touch go", { cwd });
    host.kill("SIGCONT");
    expect(await textOf(host.stderr)).toBe("in time");
  });

  test("a log is condensed for the model and kept whole for recall", async () => {
    const { text, lean } = await toolsIn().call("run_command", { command: "seq 100 | sed 's/.*/ok & - works/'" });
    expect(text.split("\n")).toHaveLength(101);
    expect(lean).toMatch(/^ok 1 - works\n\[94 similar lines omitted\]\n.*ok 100 - works\n\[exit 0\]$/s);
  });

  test("Stop ends a server's children, even those that ignore it or left its group, and keeps the live output", async () => {
    const detach = `console.log("pid", child_process.spawn("sleep", ["100"], { detached: true }).pid)`;
    const command = `(trap '' TERM; ${SERVER}) & (sleep 100 & echo "pid $!"); "${process.execPath}" -e '${detach}'`;
    const stop = new AbortController();
    let live = "";
    const progress = (text: string) => {
      live += text;
      if (pidsIn(live).length === 3) stop.abort();
    };
    const text = await toolsIn().text("run_command", { command }, { signal: stop.signal, progress });
    expect(text).toMatch(/stopped by the user\]$/);
    expect(pidsIn(text).map(isRunning)).toEqual([false, false, false]);
  });

  test("a time-out ends the command", async () => {
    const { call, jobs } = toolsIn();
    const { text, failed } = await call("run_command", { command: SERVER, timeout_seconds: 1 });
    expect([failed, pidsIn(text).map(isRunning), jobs.running()]).toEqual([true, [false], []]);
    expect(text).toContain("timed out after 1 s");
  });

  test("with no time-out given, a long command becomes a job, with its output so far", async () => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
    const progress = () => void vi.advanceTimersByTimeAsync(120_000);
    const text = await toolsIn().text("run_command", { command: SERVER }, { progress });
    expect(text).toContain("still running, as job 1");
    expect(pidsIn(text).map(isRunning)).toEqual([true]);
  });

  test("a job gives only its new output, can be waited for, and reports its exit code", async () => {
    const { text, jobs } = toolsIn();
    const command = "echo early; until [ -e go ]; do sleep 0.05; done; echo late; exit 2";
    const started = await text("run_command", { command, background: true });
    expect(jobs.running()).toEqual([{ id: 1, command }]);
    await text("write_file", { path: "go", content: "" });
    const ended = await text("job", { id: 1, wait_seconds: 30 });
    expect(started.replace("[still running, as job 1]", "") + ended).toBe("early\nlate\n[exit 2]");
    expect(await text("job", { id: 1 })).toBe("[exit 2]");
    await expect(text("job", { id: 2 })).rejects.toThrow("There is no job 2");
  });

  test.each(["sleep 100 &", "sleep 100 >/dev/null 2>&1 &"])("what `%s` leaves behind becomes a job", async (start) => {
    const { text, jobs } = toolsIn();
    const output = await text("run_command", { command: `${start} echo "pid $!"` });
    expect(output).toContain("[exit 0; what it left running is job 1]");
    expect(pidsIn(output).map(isRunning)).toEqual([true]);
    expect(await text("job", { id: 1, stop: true })).toBe("[stopped]");
    expect([pidsIn(output).map(isRunning), jobs.running()]).toEqual([[false], []]);
  });

  test("endless output is stopped, and only its two ends are kept", async () => {
    const { text, failed } = await toolsIn().call("run_command", { command: "echo first; yes again and again" });
    expect(text.length).toBeLessThan(5 * 2 ** 20);
    expect([text.slice(0, 6), failed]).toEqual(["first\n", true]);
    expect(text.slice(-50)).toContain("[stopped after 256 MB of output]");
  });

  test.each(["exit", "SIGKILL"])("commands end with their host, on %s", async (how) => {
    const host = spawn(process.execPath, ["--import", "tsx", HOST, SERVER], {
      env: { PATH: process.env.PATH },
    });
    onTestFinished(() => void host.kill());
    const pids = pidsIn(String(await once(host.stdout, "data")));
    expect(pids.map(isRunning)).toEqual([true]);
    if (how === "exit") host.stdin.write("exit");
    else host.kill("SIGKILL");
    await expect.poll(() => pids.map(isRunning), SOON).toEqual([false]);
  });

  test("the key reaches no command, hook or program, under any name", async () => {
    const key = "dummy-key-for-this-test";
    for (const [name, value] of Object.entries({ ANTHROPIC_API_KEY: key, COPY: `Bearer ${key}`, OTHER: "passed on" }))
      vi.stubEnv(name, value);
    const { text, root: cwd } = toolsIn();
    for (const environment of [
      await text("run_command", { command: "env" }),
      (await runShell("env", { cwd, timeoutMs: 30_000 })).stdout,
      (await runProcess("env", [], { cwd })).stdout.toString(),
    ])
      expect([environment.includes("OTHER=passed on"), environment.includes(key)]).toEqual([true, false]);
  });

  test("a hook gets its input and separate streams, need not read the input, and times out", async () => {
    const options = { cwd: tempFolder(), shell: "/bin/sh", timeoutMs: 30_000 };
    const result = await runShell("cat; echo $A >&2; exit 2", { ...options, input: "in", env: { A: "a" } });
    expect(result).toEqual({ stdout: "in", stderr: "a\n", exitCode: 2, timedOut: false });
    expect(await runShell("true", { ...options, input: "x".repeat(5e6) })).toMatchObject({ exitCode: 0 });
    expect(await runShell("sleep 100", { ...options, timeoutMs: 50 })).toMatchObject({ timedOut: true });
  });

  test("a hook's output does not begin with that of the user's .bashrc", async () => {
    const cwd = tempFolder({ ".bashrc": "echo welcome" });
    const options = { cwd, shell: "bash", input: "{}", env: { HOME: cwd, SHLVL: "0" }, timeoutMs: 30_000 };
    expect((await runShell("cat; true", options)).stdout).toBe("{}");
  });

  test("what cannot start says why", async () => {
    const { call, root } = toolsIn({}, { shell: "/no/such/shell" });
    await expect(call("run_command", { command: "ls" })).rejects.toThrow("/no/such/shell could not start");
    await expect(toolsIn().call("run_command", { command: `: ${"x".repeat(3e6)}` })).rejects.toThrow("too long");
    await expect(runShell("ls", { cwd: join(root, "gone"), timeoutMs: 30_000 })).rejects.toThrow("no longer exists");
    await expect(runProcess("/no/such/program", [], { cwd: root })).rejects.toThrow(/could not start.*ENOENT/);
  });

  test("a program that prints too much is cut, and one that is killed does not pass for a success", async () => {
    const cwd = tempFolder();
    expect(await runProcess("yes", [], { cwd, maxBytes: 1000 })).toMatchObject({ cut: "size" });
    expect(await runProcess("sh", ["-c", "kill -9 $$"], { cwd })).toMatchObject({ exitCode: 137, cut: undefined });
  });

  test("a job can be watched without taking its output from the model, who hears once that it crashed", async () => {
    const { text, jobs } = toolsIn();
    await text("run_command", { command: "until [ -e go ]; do sleep 0.05; done; echo late; exit 2", background: true });
    let live = "";
    jobs.get(1)?.watch((more) => {
      live += more;
    });
    await text("write_file", { path: "go", content: "" });
    await jobs.get(1)?.ended;
    expect([live, jobs.get(1)?.recent()]).toEqual(["late\n", "late\n"]);
    expect([jobs.takeNews(), jobs.takeNews()]).toEqual([[expect.stringMatching(/^Job 1 .* exit code 2/)], []]);
    expect(await text("job", { id: 1 })).toBe("late\n[exit 2]");
  });

  test("a command gets the variables of the user's terminal, and none that the editor set for itself", async () => {
    const ours = { ELECTRON_RUN_AS_NODE: "1", VSCODE_ESM_ENTRYPOINT: "host", NO_COLOR: undefined, TERM: "xterm" };
    for (const [name, value] of Object.entries(ours)) vi.stubEnv(name, value);
    const command = "env | grep -E '^(ELECTRON_|VSCODE_|NO_COLOR|TERM=)'";
    expect(await toolsIn().text("run_command", { command })).toBe("TERM=xterm\n[exit 0]");
  });

  test("nothing starts after Stop", async () => {
    const { call, root } = toolsIn();
    await expect(call("run_command", { command: "touch x" }, { signal: AbortSignal.abort() })).rejects.toThrow();
    expect(existsSync(join(root, "x"))).toBe(false);
  });
});
