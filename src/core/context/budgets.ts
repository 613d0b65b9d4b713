/** Every size that scales with the window. `window` and the results are in our own, uncalibrated, tokens. */
export function budgetsFor(window: number) {
  const share = (part: number, max = Infinity) => Math.floor(Math.min(window * part, max));
  return {
    /** One tool result, other than a file that is read. */
    result: share(0.15, 12_000),
    /** All the results of one step. From 100,000 tokens on, a source file of 2,000 lines fits. */
    step: share(window < 60_000 ? 0.2 : 0.4, 48_000),
    /** One prompt with its attachments. */
    prompt: share(0.5),
    /** The latest steps, which a compaction leaves as they are. */
    tail: share(0.08, 24_000),
    /** The newest view of the files being worked on, which a clearing spares. */
    workingFiles: share(0.08, 16_000),
    /** The least that a clearing must free when the alternative is to wait. */
    freeClearing: share(0.1),
    /** All that is carried into a new window, rules aside. */
    carried: share(0.25),
    summary: share(0.14, 12_000),
    /** Past this, the summariser is asked to merge or retire decisions and problems. */
    items: share(0.05, 8000),
    /** The agent's side of the dialogue. */
    replies: share(0.08, 12_000),
    notes: share(0.06, 8000),
    pins: share(0.12),
    hook: share(0.04, 5000),
    file: share(0.1, 5000),
    skill: share(0.06, 5000),
    skills: share(0.17, 25_000),
    /** How far the context must grow before a compaction that failed, or was undone, is tried again. */
    holdOff: share(0.1),
  };
}

export type Budgets = ReturnType<typeof budgetsFor>;
