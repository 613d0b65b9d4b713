/** Runs tasks one at a time, in the order given. One that fails does not hold up the next. */
export class TaskQueue {
  #last: Promise<unknown> = Promise.resolve();

  run<Result>(task: () => Result | Promise<Result>): Promise<Result> {
    const result = this.#last.then(task);
    this.#last = result.catch(() => {});
    return result;
  }

  /** Resolves when the tasks given so far have ended. */
  async drained(): Promise<void> {
    await this.#last;
  }
}
