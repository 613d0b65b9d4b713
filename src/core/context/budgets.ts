/** Every size that scales with the window. `window` and the results are in our own, uncalibrated, tokens. */
export function budgetsFor(window: number) {
  const share = (part: number, most = Infinity) => Math.floor(Math.min(window * part, most));
  return {
    /** One tool result: a long source file, yet not enough to jump from the start of reduction past the window. */
    result: share(0.15, 12_000),
    /** All the results of one step. */
    step: share(0.2, 40_000),
    /** One prompt with its attachments. */
    prompt: share(0.5),
    /** The latest steps, which a reduction leaves as they are. */
    tail: share(0.08, 24_000),
    /** The least that a clearing must free when the cache is cold, or the alternative is to wait. */
    freeClearing: share(0.1),
    /** All that is carried into a new window, rules aside. */
    carried: share(0.25),
    summary: share(0.14, 12_000),
    notes: share(0.06, 8000),
    pins: share(0.12),
    hook: share(0.04, 5000),
    file: share(0.1, 5000),
    skill: share(0.06, 5000),
    skills: share(0.17, 25_000),
    /** How far the context must grow before a reduction that failed, or was undone, is tried again. */
    holdOff: share(0.1),
  };
}

export type Budgets = ReturnType<typeof budgetsFor>;
