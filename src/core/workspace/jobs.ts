import { excerpt } from "../base/text";
import type { RunningCommand } from "./running-command";

/** Ended jobs keep their output until this many newer ones have ended. */
const MAX_ENDED = 10;

export interface JobEnd {
  id: number;
  command: string;
  exitCode: number;
  /** It was ended by the user or the agent, and did not finish or crash. */
  stopped: boolean;
}

/** A chat's commands that run on in the background. */
export class Jobs {
  private readonly jobs = new Map<number, RunningCommand>();
  private readonly unreported = new Map<number, JobEnd>();
  private lastId = 0;

  constructor(
    private readonly onChange: () => void,
    private readonly onEnd?: (end: JobEnd) => void,
  ) {}

  add(command: RunningCommand): number {
    const id = ++this.lastId;
    this.jobs.set(id, command);
    void command.ended.then((exitCode) => {
      const ended = [...this.jobs].filter(([, job]) => !job.process.alive());
      for (const [old] of ended.slice(0, -MAX_ENDED)) if (old !== id) this.jobs.delete(old);
      const end = { id, command: command.line, exitCode, stopped: command.stopped };
      this.unreported.set(id, end);
      this.onEnd?.(end);
      this.onChange();
    });
    this.onChange();
    return id;
  }

  get(id: number): RunningCommand | undefined {
    return this.jobs.get(id);
  }

  running(): { id: number; command: string }[] {
    return [...this.jobs].filter(([, job]) => job.process.alive()).map(([id, job]) => ({ id, command: job.line }));
  }

  /** The model has seen how this job ended. */
  reported(id: number): void {
    this.unreported.delete(id);
  }

  /** A line for each job that has ended without the model having heard of it. Each is given once. */
  takeNews(): string[] {
    const ends = [...this.unreported.values()];
    this.unreported.clear();
    return ends.map(({ id, command, exitCode, stopped }) => {
      const how = stopped ? "was stopped by the user" : `ended with exit code ${exitCode}`;
      return `Job ${id} (${excerpt(command, 80)}) ${how}. The job tool has its last output.`;
    });
  }

  async stop(id: number): Promise<void> {
    await this.jobs.get(id)?.stop();
  }

  async stopAll(): Promise<void> {
    await Promise.all([...this.jobs.keys()].map((id) => this.stop(id)));
  }
}
