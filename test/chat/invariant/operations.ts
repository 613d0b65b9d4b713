import * as fc from "fast-check";

const STEPS = [
  "talk",
  "read",
  "parallel",
  "edit",
  "command",
  "note",
  "refused",
  "question",
  "agent",
  "cut",
  "empty",
  "500",
  "400",
] as const;
const SUMMARIES = ["good", "slow", "blank", "tool", "500"] as const;

export type Step = (typeof STEPS)[number];
export type SummaryKind = (typeof SUMMARIES)[number];

const SIMPLE = [
  ...(["compact", "from", "upTo", "finishSummary", "cancel", "clearOutput", "undo", "redo", "edit", "retire"] as const),
  ...([
    "add",
    "reword",
    "pin",
    "unpin",
    "rewind",
    "restore",
    "revert",
    "undoRewind",
    "unqueue",
    "model",
    "mode",
    "release",
    "stop",
    "resume",
    "idle",
    "reload",
    "crash",
  ] as const),
];

const step = fc.oneof(
  { weight: 3, arbitrary: fc.constantFrom<Step>("talk", "read") },
  { weight: 2, arbitrary: fc.constantFrom(...STEPS) },
);

/** `hold` leaves the turn waiting on the model, so that what follows happens in the middle of it. */
const turn = fc.record({
  do: fc.constant("turn" as const),
  prompt: fc.constantFrom("typed", "typed", "typed", "paste", "image"),
  steps: fc.array(step, { maxLength: 6 }),
  hold: fc.constantFrom(false, false, true),
});

/** `pick` chooses among the prompts, rows or cards that there are by then. */
const simple = fc.record({ do: fc.constantFrom("compact", "compact", ...SIMPLE), pick: fc.nat(20) });

export const sequence = fc.record({
  operations: fc.array(fc.oneof({ weight: 2, arbitrary: turn }, { weight: 3, arbitrary: simple }), {
    minLength: 4,
    maxLength: 16,
    size: "max",
  }),
  summaries: fc.array(fc.constantFrom<SummaryKind>("good", "slow", ...SUMMARIES), { maxLength: 6 }),
});

export type Sequence = typeof sequence extends fc.Arbitrary<infer Value> ? Value : never;
export type Operation = Sequence["operations"][number];
