import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdirSync } from "node:fs";
import { basename, delimiter, join } from "node:path";
import { createInterface } from "node:readline";

/** The fields that the bench reads, from any agent's lines. */
export interface Line {
  type?: string;
  id?: number;
  method?: string;
  error?: unknown;
  is_error?: boolean;
  success?: boolean;
  result?: unknown;
  message?: { role?: string; stopReason?: string; errorMessage?: string };
}

export interface ProcessOptions {
  workspace: string;
  home: string;
  /** Put ahead of PATH. */
  bin?: string;
  env: Record<string, string>;
  /** The variables that give it a clock which can be moved. */
  clock: Record<string, string>;
  onLine?(line: Line): void;
}

export interface JsonProcess {
  pid: number;
  write(message: object): void;
  /** Sends `message`, and gives the first later line that passes `test`. */
  ask(message: object, test: (line: Line) => boolean): Promise<Line>;
  stop(): Promise<void>;
}

/** A child that speaks JSON lines, with a clean environment and a process group of its own. */
export function jsonProcess(command: string, args: string[], options: ProcessOptions): JsonProcess {
  const { workspace, home, bin, env, clock, onLine } = options;
  const temporary = join(home, "tmp");
  mkdirSync(temporary, { recursive: true });
  const PATH = [bin, process.env.PATH].filter(Boolean).join(delimiter);
  const child = spawn(command, args, {
    cwd: workspace,
    detached: true,
    env: { PATH, HOME: home, TMPDIR: temporary, LANG: "C.UTF-8", DO_NOT_TRACK: "1", ...clock, ...env },
  });
  const lines = new EventEmitter();
  let stderr = "";
  child.stdin.on("error", () => {}); // The exit is what gets reported.
  child.stderr.on("data", (data) => {
    stderr = (stderr + data).slice(-1000);
  });
  createInterface({ input: child.stdout }).on("line", (text) => {
    if (!text.startsWith("{") || !text.endsWith("}")) return;
    const line: Line = JSON.parse(text);
    onLine?.(line);
    lines.emit("line", line);
  });
  const exited = once(child, "exit").then(
    ([code, signal]) => new Error(`${basename(command)} exited (${signal ?? code}): ${stderr}`),
    (error: Error) => error,
  );
  const { pid = Number.NaN } = child;
  const signal = (name: NodeJS.Signals) =>
    child.pid && (child.exitCode ?? child.signalCode ?? process.kill(-pid, name));
  const write = (message: object) => child.stdin.write(`${JSON.stringify(message)}\n`);
  return {
    pid,
    write,
    ask: (message, test) =>
      new Promise((resolve, reject) => {
        lines.on("line", function check(line: Line) {
          if (!test(line)) return;
          lines.off("line", check);
          resolve(line);
        });
        exited.then(reject);
        write(message);
      }),
    async stop() {
      signal("SIGTERM");
      const timer = setTimeout(signal, 3000, "SIGKILL");
      await exited;
      clearTimeout(timer);
    },
  };
}
