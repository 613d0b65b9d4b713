import { type ChildProcess, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { constants } from "node:os";
import { t } from "@vscode/l10n";
import { codeOf, messageOf, PlainError } from "../base/errors";
import { OutputBuffer } from "./output-buffer";
import { endProcessTree, endWithHost, groupIsAlive } from "./process-tree";
import { defaultShell, shellArguments, shellKind } from "./shell-kind";

/** How long output may trail a shell's exit, when a child that it left behind holds the pipe open. */
const DRAIN_MS = 200;
const LEFTOVER_POLL_MS = 500;

/** Nobody is there to page, edit or type a password. */
const UNATTENDED = {
  ...(process.platform !== "win32" && { PAGER: "cat", MANPAGER: "cat" }),
  GIT_PAGER: "cat",
  GH_PAGER: "cat",
  AWS_PAGER: "",
  GIT_EDITOR: "true",
  GIT_TERMINAL_PROMPT: "0",
  TERM: "dumb",
  NO_COLOR: "1",
};

/** The environment for any child process: ours, without the API key under any name. */
export function childEnvironment(): Record<string, string> {
  const key = process.env.ANTHROPIC_API_KEY;
  // A local server's placeholder key, such as "1", must not take unrelated variables with it.
  const secret = key !== undefined && key.length >= 16 ? key : undefined;
  const environment: Record<string, string> = {};
  for (const [name, value = ""] of Object.entries(process.env))
    if (!/^ANTHROPIC_(API_KEY|AUTH_TOKEN)$/i.test(name) && !(secret && value.includes(secret)))
      environment[name] = value;
  return environment;
}

export interface ShellOptions {
  cwd: string;
  shell?: string;
  /** Without it, standard input is closed. */
  input?: string;
  /** Added to the environment. */
  env?: Record<string, string>;
}

export interface ShellProcess {
  /** The shell's exit code, once its output is in. Rejects with a PlainError if it could not start. */
  exited: Promise<number>;
  /** Whether the shell, or anything that it left behind, still runs. */
  alive(): boolean;
  /** Resolves when `alive` turns false. */
  gone: Promise<void>;
  /** Ends the whole process tree. */
  stop(): Promise<void>;
}

type Listener = (text: string) => void;

/** Without `onError`, both streams go to `onOutput`. */
export function startShell(
  command: string,
  options: ShellOptions,
  onOutput: Listener,
  onError?: Listener,
): ShellProcess {
  const { cwd, input } = options;
  const shell = options.shell || defaultShell();
  const failure = (error: unknown) => new PlainError(startFailure(error, shell, cwd));
  let child: ChildProcess;
  try {
    child = spawn(shell, shellArguments(shell, command, !onError), {
      cwd,
      env: { ...childEnvironment(), ...UNATTENDED, ...options.env },
      stdio: [input === undefined ? "ignore" : "pipe", "pipe", "pipe"],
      // A session of its own: one group to end, and no terminal to prompt on.
      detached: process.platform !== "win32",
      windowsHide: true,
      windowsVerbatimArguments: shellKind(shell) === "cmd",
    });
  } catch (error) {
    throw failure(error);
  }
  child.stdout?.setEncoding("utf8").on("data", onOutput);
  child.stderr?.setEncoding("utf8").on("data", onError ?? onOutput);
  // A command need not read its input.
  child.stdin?.on("error", () => {}).end(input);
  return supervise(child, failure);
}

/** `child` must lead a process group of its own, where there are such. */
export function supervise(child: ChildProcess, failure: (error: unknown) => Error): ShellProcess {
  const { pid } = child;
  const release = pid === undefined ? undefined : endWithHost(pid);
  let alive = pid !== undefined;
  let markGone = () => {};
  const gone = new Promise<void>((resolve) => {
    markGone = resolve;
  });
  const watchLeftovers = () => {
    if (alive && pid !== undefined && groupIsAlive(pid))
      return void setTimeout(watchLeftovers, LEFTOVER_POLL_MS).unref();
    alive = false;
    release?.();
    child.stdout?.destroy();
    child.stderr?.destroy();
    markGone();
  };
  const exited = exitOf(child, failure).finally(watchLeftovers);
  return {
    exited,
    gone,
    alive: () => alive,
    async stop() {
      if (!alive || pid === undefined) return;
      await endProcessTree(pid);
      // One that runs as another user may have survived.
      if (await settlesWithin(exited, 2 * DRAIN_MS)) watchLeftovers();
    },
  };
}

function exitOf(child: ChildProcess, failure: (error: unknown) => Error): Promise<number> {
  return new Promise((resolve, reject) => {
    child.on("error", (error) => reject(failure(error)));
    child.on("exit", (code, signal) => {
      const finish = () => {
        clearTimeout(timer);
        resolve(code ?? 128 + (signal ? constants.signals[signal] : 0));
      };
      // One more turn of the event loop reads what is in the pipe, if the loop was held up for all that time.
      const timer = setTimeout(() => setImmediate(finish), DRAIN_MS);
      child.on("close", finish);
    });
  });
}

function startFailure(error: unknown, shell: string, cwd: string): string {
  if (!existsSync(cwd)) return t("The folder {0} no longer exists.", cwd);
  if (codeOf(error) === "E2BIG" || codeOf(error) === "ENAMETOOLONG")
    return t("The command is too long for this system. Put it in a script file.");
  return t("The shell {0} could not run the command: {1}", shell, messageOf(error));
}

/** The exit code that `timeout` gives. */
export const TIMED_OUT = 124;

/** Runs a command to its end. A time-out or `signal` ends its process tree; `signal` then rejects. */
export async function runShell(
  command: string,
  options: ShellOptions & { timeoutMs: number; signal?: AbortSignal },
): Promise<{ stdout: string; stderr: string; exitCode: number; timedOut: boolean }> {
  const { signal, timeoutMs } = options;
  signal?.throwIfAborted();
  const [stdout, stderr] = [new OutputBuffer(), new OutputBuffer()];
  const shell = startShell(command, options, stdout.add.bind(stdout), stderr.add.bind(stderr));
  const inTime = await settlesWithin(shell.exited, timeoutMs, signal);
  if (!inTime) await shell.stop();
  signal?.throwIfAborted();
  return {
    exitCode: inTime ? await shell.exited : TIMED_OUT,
    stdout: stdout.take(),
    stderr: stderr.take(),
    timedOut: !inTime,
  };
}

/** The longest delay that a timer takes. */
const MAX_MS = 2 ** 31 - 1;

/** False if the time passes, or `signal` aborts, first. */
export function settlesWithin(work: Promise<unknown>, ms: number, signal?: AbortSignal): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const finish = (settled: boolean) => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", giveUp);
      resolve(settled);
    };
    const giveUp = () => finish(false);
    const timer = setTimeout(giveUp, signal?.aborted ? 0 : Math.min(ms, MAX_MS));
    signal?.addEventListener("abort", giveUp);
    work.catch(reject).then(() => finish(true));
  });
}
