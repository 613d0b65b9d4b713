import { sum } from "../../src/core/base/text";
import type { FakeRequest } from "../../test/support/fake-api";
import { costInTokens } from "../../test/support/fake-api/cache";
import { median } from "../measure";
import type { Played } from "./scripted-model";

/**
 * What the server saw of a task that has just ended. Waits are in simulated seconds, at `speed` to a real one.
 * `returns` are the moments at which the user came back from a break.
 */
export function figuresOf(requests: FakeRequest[], played: Played[], returns: number[], speed: number) {
  const summaries = requests.flatMap(({ kind, startedAt, endedAt }) =>
    kind === "summary" && endedAt ? { startedAt, endedAt } : [],
  );
  const endedAt = performance.now();
  // The stretch after each step in which no step is under way, and the user is there.
  const gaps = played.map(({ request, action }, at) => {
    const to = played[at + 1]?.request.startedAt ?? endedAt;
    return { action, from: Math.max(request.endedAt ?? endedAt, ...returns.filter((time) => time <= to)), to };
  });
  // A summary holds the agent up if it ends inside a gap, and for as much of the gap as it covers.
  const waits = gaps.map(({ from, to }) => {
    const ending = summaries.filter((summary) => summary.endedAt > from && summary.endedAt <= to);
    if (ending.length === 0) return 0;
    const first = Math.max(from, Math.min(...ending.map((summary) => summary.startedAt)));
    return ((Math.max(...ending.map((summary) => summary.endedAt)) - first) * speed) / 1000;
  });
  return {
    waitS: Math.round(sum(waits, (wait) => wait)),
    cost: Math.round(sum(requests, ({ usage }) => (usage ? costInTokens(usage) : 0))),
    summaries: summaries.length,
    extraSteps: played.filter(({ action }) => action === "extra").length,
    meanTokens: Math.round(sum(played, ({ request }) => request.tokens) / played.length),
    /** From a reply to the next request: the median of the reads, and the mean of all steps. */
    overheadMs: median(gaps.filter(({ action }) => action === "read").map(({ from, to }) => to - from)),
    meanStepMs: sum(gaps, ({ from, to }) => to - from) / gaps.length,
    /** For each request of the task: its size in thousands of tokens, and the wait after it. */
    trace: { kiloTokens: played.map(({ request }) => Math.round(request.tokens / 1000)), waits: waits.map(Math.round) },
  };
}
