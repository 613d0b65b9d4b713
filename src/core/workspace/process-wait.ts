const TICK_MS = 250;
/** A tick this late means that the machine slept, or that this process was suspended. */
const OVERSLEPT_MS = 1000;

/** False if `ms` pass, or `signal` aborts, first. Time that the machine spends asleep does not count. */
export function settlesWithin(work: Promise<unknown>, ms: number, signal?: AbortSignal): Promise<boolean> {
  return new Promise((resolve, reject) => {
    let timer: NodeJS.Timeout;
    const finish = (settled: boolean) => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", giveUp);
      resolve(settled);
    };
    const giveUp = () => finish(false);
    const wait = (left: number) => {
      const step = Math.min(left, TICK_MS);
      const due = performance.now() + step;
      timer = setTimeout(() => {
        if (performance.now() - due > OVERSLEPT_MS) wait(left);
        else if (left > step) wait(left - step);
        else giveUp();
      }, step);
    };
    wait(signal?.aborted ? 0 : ms);
    signal?.addEventListener("abort", giveUp);
    void work.catch(reject).then(() => finish(true));
  });
}
