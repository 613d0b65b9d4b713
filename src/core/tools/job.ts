import * as z from "zod/mini";
import { PlainError } from "../base/errors";
import type { Jobs } from "../workspace/jobs";
import { settlesWithin } from "../workspace/process-wait";
import { commandOutput } from "./command-output";
import { defineTool } from "./tool";

const MAX_WAIT_SECONDS = 1800;

export const jobTool = (jobs: Jobs) =>
  defineTool({
    name: "job",
    description: "Get a background job's new output, or stop it.",
    input: z.object({ id: z.number(), wait_seconds: z.optional(z.number()), stop: z.optional(z.boolean()) }),
    target: ({ id, stop }) => `${stop ? "stop " : ""}${id}`,
    async prepare({ id, wait_seconds: wait = 0, stop }, { signal, progress }) {
      const job = jobs.get(id);
      if (!job) {
        const running = jobs.running().map((other) => other.id);
        throw new PlainError(
          `There is no job ${id}; jobs end when a chat closes. Running: ${running.join(", ") || "none"}.`,
        );
      }
      const { process } = job;
      return {
        access: { kind: "none", job: true },
        async run() {
          const stopping = stop && process.alive();
          if (stopping) await job.stop();
          else if (wait > 0)
            await job.showing(progress, settlesWithin(process.gone, Math.min(wait, MAX_WAIT_SECONDS) * 1000, signal));
          if (process.alive()) return commandOutput(job, "still running");
          const exitCode = await job.ended;
          jobs.reported(id);
          if (stopping) return commandOutput(job, "stopped");
          return {
            ...(await commandOutput(job, `exit ${exitCode}`)),
            facts: { command: { line: job.line, exitCode } },
          };
        },
      };
    },
  });
