// Every process that the core starts, starts here: without the API key, in a group of its own, and ending with the host.
import type { ChildProcess } from "node:child_process";
import { existsSync } from "node:fs";
import { constants } from "node:os";
import { resolve } from "node:path";
import type { Readable, Writable } from "node:stream";
import { t } from "@vscode/l10n";
import { spawn } from "cross-spawn";
import { codeOf, messageOf, PlainError } from "../base/errors";
import { childEnvironment, findProgram } from "./process-environment";
import { endProcessTree, endWithHost, groupIsAlive } from "./process-tree";
import { settlesWithin } from "./process-wait";

const WINDOWS = process.platform === "win32";
/** How long output may trail a program's exit, when a child that it left behind holds the pipe open. */
const DRAIN_MS = 200;
const LEFTOVER_POLL_MS = 500;
const MAX_STDOUT_BYTES = 256 * 2 ** 20;
const MAX_STDERR_CHARACTERS = 16_000;
/** The exit code that `timeout` gives. */
export const TIMED_OUT = 124;

export interface ProcessOptions {
  cwd: string;
  /** Added to the environment. `undefined` takes a variable out. */
  env?: Record<string, string | undefined>;
  /** Standard input: this content, or `{ open: true }` to write to it later. Without it, input is closed. */
  input?: string | Buffer | { open: true };
  /** On Windows, the arguments are already quoted. */
  verbatim?: boolean;
}

export interface RunningProcess {
  /** Null unless `input` was given. */
  stdin: Writable | null;
  stdout: Readable;
  stderr: Readable;
  /** The exit code, or 128 plus the signal's number. Rejects with a PlainError if the program could not start. */
  exited: Promise<number>;
  /** Whether the program, or anything that it left behind, still runs. */
  alive(): boolean;
  /** Resolves when `alive` turns false. */
  gone: Promise<void>;
  /** Ends the whole process tree. */
  stop(): Promise<void>;
  /** Ends the program alone and drops its output: quicker than `stop`, for one that starts no others. */
  kill(): void;
}

/** Starts a program without a shell. Some failures to start throw a PlainError here, the others reject `exited`. */
export function startProcess(file: string, args: string[], options: ProcessOptions): RunningProcess {
  const { cwd, input } = options;
  const env = { ...childEnvironment(), ...options.env };
  const failure = (error: unknown) => new PlainError(startFailure(error, file, cwd));
  let child: ChildProcess;
  try {
    // Windows looks for a bare name in the current folder first, where a repository could have put a git.exe.
    // And a program that is missing would be left to cmd.exe, with its arguments.
    const program = WINDOWS ? findProgram(/[\\/]/.test(file) ? resolve(cwd, file) : file, env) : file;
    if (!program) throw new Error("ENOENT");
    // Node alone cannot start `npx` and other .cmd files.
    child = spawn(program, args, {
      cwd,
      env,
      stdio: [input === undefined ? "ignore" : "pipe", "pipe", "pipe"],
      // A session of its own: one group to end, and no terminal to prompt on.
      detached: !WINDOWS,
      windowsHide: true,
      windowsVerbatimArguments: options.verbatim,
    });
  } catch (error) {
    throw failure(error);
  }
  const { stdin, stdout, stderr } = child;
  if (!stdout || !stderr) {
    child.on("error", () => {});
    throw failure(new Error("EMFILE"));
  }
  // A program need not read its input.
  stdin?.on("error", () => {});
  if (typeof input === "string" || Buffer.isBuffer(input)) stdin?.end(input);
  const kill = () => {
    child.kill();
    stdout.destroy();
  };
  return { stdin, stdout, stderr, kill, ...supervise(child, failure) };
}

export interface RunOptions extends ProcessOptions {
  timeoutMs?: number;
  /** The program is ended once it has printed more than this. */
  maxBytes?: number;
  signal?: AbortSignal;
}

export interface RunResult {
  stdout: Buffer;
  /** Its end, if it is long. */
  stderr: string;
  exitCode: number;
  /** Why the program was ended early. */
  cut?: "size" | "time";
}

/** Runs a program to its end. Rejects only if it cannot start, or once `signal` has aborted and its tree has ended. */
export async function runProcess(file: string, args: string[], options: RunOptions): Promise<RunResult> {
  const { signal, timeoutMs = Number.POSITIVE_INFINITY, maxBytes = MAX_STDOUT_BYTES } = options;
  signal?.throwIfAborted();
  const running = startProcess(file, args, options);
  const chunks: Buffer[] = [];
  let size = 0;
  let stderr = "";
  running.stdout.on("data", (chunk: Buffer) => {
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) running.kill();
  });
  running.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr = (stderr + text).slice(-MAX_STDERR_CHARACTERS);
  });
  const inTime = await settlesWithin(running.exited, timeoutMs, signal);
  if (!inTime || size > maxBytes) await running.stop();
  signal?.throwIfAborted();
  const cut = size > maxBytes ? "size" : inTime ? undefined : "time";
  return { stdout: Buffer.concat(chunks), stderr, exitCode: inTime ? await running.exited : TIMED_OUT, cut };
}

function supervise(child: ChildProcess, failure: (error: unknown) => Error) {
  const { pid } = child;
  const release = pid === undefined ? undefined : endWithHost(pid);
  let alive = pid !== undefined;
  const { promise: gone, resolve: markGone } = Promise.withResolvers<void>();
  const watchLeftovers = () => {
    if (alive && pid !== undefined && groupIsAlive(pid))
      return void setTimeout(watchLeftovers, LEFTOVER_POLL_MS).unref();
    alive = false;
    release?.();
    // A stream that is read at its reader's pace may still hold output.
    for (const stream of [child.stdout, child.stderr]) if (stream?.readableFlowing) stream.destroy();
    markGone();
  };
  const exited = exitOf(child, failure).finally(watchLeftovers);
  // Whoever only reads the output need not ask how the program ended.
  exited.catch(() => {});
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

function startFailure(error: unknown, file: string, cwd: string): string {
  if (!existsSync(cwd)) return t("The folder {0} no longer exists.", cwd);
  if (codeOf(error) === "E2BIG" || codeOf(error) === "ENAMETOOLONG")
    return t("The command is too long for this system. Put it in a script file.");
  return t("{0} could not start: {1}", file, messageOf(error));
}
