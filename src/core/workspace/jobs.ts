import type { RunningCommand } from "./running-command";

/** Ended jobs keep their unread output until this many newer ones have ended. */
const MAX_ENDED = 10;

/** A chat's commands that run on in the background. */
export class Jobs {
  private readonly jobs = new Map<number, RunningCommand>();
  private lastId = 0;

  constructor(private readonly onChange: () => void) {}

  add(command: RunningCommand): number {
    const id = ++this.lastId;
    this.jobs.set(id, command);
    void command.process.gone.then(() => {
      const ended = [...this.jobs].filter(([, job]) => !job.process.alive());
      for (const [old] of ended.slice(0, -MAX_ENDED)) if (old !== id) this.jobs.delete(old);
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

  async stop(id: number): Promise<void> {
    await this.jobs.get(id)?.process.stop();
  }

  async stopAll(): Promise<void> {
    await Promise.all([...this.jobs.keys()].map((id) => this.stop(id)));
  }
}
