import { type ChildProcessWithoutNullStreams, execFileSync, spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { chmodSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Ask, ChatEvent, ChatStatus } from "../../src/core";

export const DUMMY_KEY = "dummy-key-for-loopback-4f9c2a";

/** Builds the command line beside the installed packages, where it finds ripgrep. Tests run in the repository's root. */
export function buildCli(): { path: string; remove(): void } {
  const cache = resolve("node_modules/.cache");
  mkdirSync(cache, { recursive: true });
  const outdir = mkdtempSync(join(cache, "cli-"));
  // Some tests run it as another user.
  chmodSync(outdir, 0o755);
  const script = `import("./esbuild.mjs").then(({ build }) => build(${JSON.stringify({ targets: ["cli"], outdir })}))`;
  execFileSync(process.execPath, ["--eval", script], { stdio: "inherit" });
  return { path: join(outdir, "cli.js"), remove: () => rmSync(outdir, { recursive: true, force: true }) };
}

export interface CliPlace {
  /** From `buildCli`. */
  path: string;
  home: string;
  workspace: string;
  /** The fake API. */
  url: string;
  env?: Record<string, string>;
  /** A program that starts the command line, such as a shell that sets a limit first. */
  through?: string[];
  uid?: number;
}

export type CliEvent =
  | ChatEvent
  | { type: "chat"; id: string }
  | { type: "status"; status: ChatStatus }
  | { type: "ask"; id: number; ask: Ask }
  | { type: "info"; text: string }
  | { type: "error"; error: string }
  | { type: "turn_end"; error?: string; outcome?: string };

type EventOf<Type> = Extract<CliEvent, { type: Type }>;

/** The command line as a real process, with a clean environment and a dummy key. */
export class Cli {
  readonly child: ChildProcessWithoutNullStreams;
  /** The exit code; null after a signal that it did not handle. */
  readonly exited: Promise<number | null>;
  stdout = "";
  stderr = "";
  readonly #changes = new EventEmitter().setMaxListeners(0);
  #closed = false;

  constructor({ path, home, workspace, url, env, through = [], uid }: CliPlace, args: string[]) {
    const [program = "", ...rest] = [...through, process.execPath, path, ...args];
    const system = { PATH: process.env.PATH, SystemRoot: process.env.SystemRoot, HOME: home, USERPROFILE: home };
    const own = { CARRYOVER_HOME: home, ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: DUMMY_KEY };
    this.child = spawn(program, rest, { cwd: workspace, env: { ...system, ...own, ...env }, uid });
    this.child.stdin.on("error", () => {});
    for (const name of ["stdout", "stderr"] as const)
      this.child[name].setEncoding("utf8").on("data", (text: string) => {
        this[name] += text;
        this.#changes.emit("change");
      });
    this.exited = once(this.child, "close").then(([code]) => {
      this.#closed = true;
      this.#changes.emit("change");
      return code;
    });
  }

  /** What --json has printed so far. */
  events<Type extends CliEvent["type"]>(type: Type): EventOf<Type>[] {
    const lines = this.stdout.split("\n").slice(0, -1);
    return lines.map((line) => JSON.parse(line)).filter((event) => event.type === type);
  }

  async until(condition: () => unknown): Promise<void> {
    while (!condition()) {
      if (this.#closed) throw new Error(`The command line ended early:\n${this.stdout.slice(-2000)}\n${this.stderr}`);
      await once(this.#changes, "change");
    }
  }

  write(text: string): void {
    this.child.stdin.write(`${JSON.stringify({ type: "prompt", text })}\n`);
  }

  /** Sends a --json prompt, and gives the end of its turn. */
  async send(text: string): Promise<EventOf<"turn_end">> {
    const before = this.events("turn_end").length;
    this.write(text);
    await this.until(() => this.events("turn_end").length > before);
    return this.events("turn_end")[before] as EventOf<"turn_end">;
  }

  /** Ends its input, and waits for it to exit. */
  async finish(input: string | Buffer = ""): Promise<{ code: number | null; stdout: string; stderr: string }> {
    this.child.stdin.end(input);
    return { code: await this.exited, stdout: this.stdout, stderr: this.stderr };
  }
}
