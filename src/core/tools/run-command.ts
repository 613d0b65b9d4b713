import * as z from "zod/mini";
import { PlainError } from "../base/errors";
import type { Jobs } from "../workspace/jobs";
import { settlesWithin } from "../workspace/process-wait";
import { startProcess, TIMED_OUT } from "../workspace/runner";
import { RunningCommand } from "../workspace/running-command";
import { inShell } from "../workspace/shell";
import { commandOutput } from "./command-output";
import { type CallContext, defineTool, type ToolOutput } from "./tool";

/** With no time-out given, a command still running after this becomes a job, so a long build loses nothing. */
const FOREGROUND_SECONDS = 120;
/** Long enough to show that a background command failed at once. */
const START_SECONDS = 0.5;

const input = z.object({
  command: z.string(),
  timeout_seconds: z.optional(z.number()),
  background: z.optional(z.boolean()),
});

export const runCommandTool = (jobs: Jobs) =>
  defineTool({
    name: "run_command",
    description: "Run in a fresh shell at the workspace root, without stdin.",
    input,
    target: ({ command }) => command,
    async prepare(call, context) {
      if (!call.command.trim()) throw new PlainError("command is empty.");
      if (call.timeout_seconds !== undefined && call.timeout_seconds <= 0)
        throw new PlainError("timeout_seconds must be above 0.");
      return { access: { kind: "command", command: call.command }, run: () => run(call, context, jobs) };
    },
  });

async function run(call: z.infer<typeof input>, context: CallContext, jobs: Jobs): Promise<ToolOutput> {
  const { workspace, signal, progress } = context;
  signal.throwIfAborted();
  const process = startProcess(...inShell(call.command, { cwd: workspace.root, shell: workspace.shell, merged: true }));
  const command = new RunningCommand(call.command, process);
  const seconds = call.background ? START_SECONDS : (call.timeout_seconds ?? FOREGROUND_SECONDS);
  const ended = (exitCode: number, state: string): ToolOutput => ({
    ...commandOutput(command, state),
    failed: exitCode !== 0,
    facts: { command: { line: call.command, exitCode } },
  });

  if (await command.showing(progress, settlesWithin(process.exited, seconds * 1000, signal))) {
    const exitCode = await process.exited;
    const leftovers = process.alive() && !command.flooded ? `; what it left running is job ${jobs.add(command)}` : "";
    return ended(exitCode, `exit ${exitCode}${leftovers}`);
  }
  if (signal.aborted) {
    await process.stop();
    return { ...commandOutput(command, "stopped by the user"), failed: true };
  }
  if (call.background || call.timeout_seconds === undefined)
    return commandOutput(command, `still running, as job ${jobs.add(command)}`);
  await process.stop();
  return ended(TIMED_OUT, `timed out after ${seconds} s and was stopped`);
}
