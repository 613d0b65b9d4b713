import { expect, test } from "vitest";
import { type Action, decide, type Situation } from "../../src/core/compaction/policy";

const CALM: Situation = {
  ...{ tokens: 50, start: 80, ceiling: 100, cold: false, writing: false },
  ...{ summaries: 0, failed: false, worthSummarising: true, stalled: 0 },
};
const [due, full] = [{ tokens: 80 }, { tokens: 101 }];
const large = { clearing: { share: 0.6, enough: true, tokensAfter: 40 } };
const small = { clearing: { share: 0.15, enough: true, tokensAfter: 85 } };
const tiny = { clearing: { share: 0.02, enough: false, tokensAfter: 99 } };

test.each<[string, Partial<Situation>, Action]>([
  ["below the start", large, "none"],
  ["a cold cache", { cold: true, ...small }, "clear"],
  ["a cold cache with little to clear", { cold: true, ...tiny }, "none"],
  ["due, with much to clear", { ...due, ...large }, "clear"],
  ["due, with too little to clear", { ...due, ...small }, "summarise"],
  ["due, with a summary under way", { ...due, ...large, writing: true }, "none"],
  ["due, with too little to summarise", { ...due, worthSummarising: false }, "none"],
  ["due again just after a summary", { ...due, summaries: 1 }, "none"],
  ["due, with the task not moving", { ...due, stalled: 3 }, "pause"],
  ["full, where a small clearing spares a wait", { ...full, ...small, writing: true }, "clear"],
  ["full, with a summary under way", { ...full, ...tiny, writing: true }, "wait"],
  ["still full after a summary", { ...full, summaries: 2 }, "summarise"],
  ["still full after three", { ...full, summaries: 3 }, "fall back"],
  ["full after a failed summary", { ...full, summaries: 1, failed: true }, "fall back"],
  ["full after a failed summary, while the user's is written", { ...full, failed: true, writing: true }, "wait"],
  ["automatic compaction off", { ...due, ...large, cold: true, start: undefined }, "none"],
  ["off and full", { ...full, ...large, start: undefined }, "refuse"],
  ["off and full, while the user's summary is written", { ...full, start: undefined, writing: true }, "wait"],
])("%s: %o gives %s", (_, situation, action) => expect(decide({ ...CALM, ...situation })).toBe(action));
