import * as z from "zod/mini";
import { PlainError } from "../base/errors";
import type { Jobs } from "../workspace/jobs";
import { settlesWithin } from "../workspace/process-wait";
import { startProcess, TIMED_OUT } from "../workspace/runner";
import { RunningCommand } from "../workspace/running-command";
import type { Sandbox } from "../workspace/sandbox/sandbox";
import { inShell } from "../workspace/shell";
import { commandOutput } from "./command-output";
import { type CallContext, defineTool, type ToolOutput } from "./tool";

/** With no time-out given, a command still running after this becomes a job, so a long build loses nothing. */
const FOREGROUND_SECONDS = 120;
/** Long enough to show that a background command failed at once. */
const START_SECONDS = 0.5;

const DESCRIPTION = `Run a command in a fresh shell at the workspace root, without stdin. After ${FOREGROUND_SECONDS} s it goes on as a job, unless timeout_seconds says when to end it. Set background for a server or watcher. A command may run in a sandbox; set outside_sandbox, which asks the user, only after the sandbox has blocked it.`;

const input = z.object({
  command: z.string(),
  timeout_seconds: z.optional(z.number()),
  background: z.optional(z.boolean()),
  outside_sandbox: z.optional(z.boolean()),
});
type Input = z.infer<typeof input>;

/** What a chat's commands run in. */
export interface CommandSetup {
  sandbox?: Sandbox;
  /** The variables that the settings files add. */
  environment?(signal: AbortSignal): Promise<Record<string, string>>;
}

export const runCommandTool = (jobs: Jobs, setup: CommandSetup = {}) =>
  defineTool({
    name: "run_command",
    description: DESCRIPTION,
    input,
    target: ({ command }) => command,
    async prepare(call, context) {
      if (!call.command.trim()) throw new PlainError("command is empty.");
      if (call.timeout_seconds !== undefined && call.timeout_seconds <= 0)
        throw new PlainError("timeout_seconds must be above 0.");
      // Where there is no sandbox, there is nothing to ask about.
      const leaves = call.outside_sandbox && (await setup.sandbox?.check())?.on;
      return {
        access: { kind: "command", command: call.command, ...(leaves && { outsideSandbox: true }) },
        // A command that the user approved runs as they saw it.
        run: async (approval) => {
          const command = await start(
            call.command,
            context,
            approval?.asked ? { ...setup, sandbox: undefined } : setup,
          );
          return follow(command, call, context, jobs);
        },
      };
    },
  });

async function start(line: string, { workspace, signal }: CallContext, { sandbox, environment }: CommandSetup) {
  const env = await environment?.(signal);
  const launch = inShell(line, { cwd: workspace.root, shell: workspace.shell, merged: true, env });
  const confined = await sandbox?.start(line, launch, signal);
  if (!confined) signal.throwIfAborted();
  const decode = (bytes: Buffer) => workspace.editor?.encoding?.decode(bytes, workspace.root);
  return new RunningCommand(line, confined?.process ?? startProcess(...launch), { decode, explain: confined?.explain });
}

async function follow(
  command: RunningCommand,
  call: Input,
  { signal, progress }: CallContext,
  jobs: Jobs,
): Promise<ToolOutput> {
  const { process } = command;
  const seconds = call.background ? START_SECONDS : (call.timeout_seconds ?? FOREGROUND_SECONDS);
  const ended = async (exitCode: number, state: string): Promise<ToolOutput> => ({
    ...(await commandOutput(command, state)),
    failed: exitCode !== 0,
    facts: { command: { line: call.command, exitCode } },
  });

  if (await command.showing(progress, settlesWithin(process.exited, seconds * 1000, signal))) {
    const exitCode = await process.exited;
    const leftovers = process.alive() && !command.flooded ? `; what it left running is job ${jobs.add(command)}` : "";
    return ended(exitCode, `exit ${exitCode}${leftovers}`);
  }
  if (signal.aborted) {
    await command.stop();
    return { ...(await commandOutput(command, "stopped by the user")), failed: true };
  }
  if (call.background || call.timeout_seconds === undefined)
    return commandOutput(command, `still running, as job ${jobs.add(command)}`);
  await command.stop();
  return ended(TIMED_OUT, `timed out after ${seconds} s and was stopped`);
}
