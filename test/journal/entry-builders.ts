import type { AssistantEntry, CompactionEntry, ResultEntry, UserEntry } from "../../src/core/journal/entries";
import type { ReplyBlock } from "../../src/core/models/messages";

export const user = (text: string): UserEntry => ({ type: "user", origin: "prompt", text });

export const assistant = (...parts: (string | ReplyBlock)[]): AssistantEntry => ({
  type: "assistant",
  content: parts.map((part) => (typeof part === "string" ? { type: "text", text: part } : part)),
  model: "model",
  after: 0,
  bill: { model: "model", input: 0, cacheRead: 0, cacheWrite: 0, output: 0, cost: 0 },
  tally: { cost: 0, input: 0, cacheRead: 0, warmUntil: 0 },
  estimate: 0,
});

export const result = (text: string, rest: Partial<ResultEntry> = {}): ResultEntry => ({
  type: "result",
  callId: "call",
  tool: "run_command",
  target: "npm test",
  text,
  outcome: "done",
  ...rest,
});

export const compaction = (summary: string): CompactionEntry => ({
  type: "compaction",
  trigger: "manual",
  from: 0,
  through: 2,
  asOf: 2,
  summary,
  carried: [],
  issued: { D: 0, P: 0 },
  skills: [],
  parts: [],
  report: { kept: [], reread: [], dropped: [] },
  changes: { added: [], reworded: [], retired: [], unmatched: [] },
  tokensBefore: 9000,
  tokensAfter: 1000,
  cost: 0,
});
