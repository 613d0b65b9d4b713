import { cp } from "node:fs/promises";
import { join } from "node:path";
import { type FakeApi, type FakeReply, startFakeApi, summary } from "../test/support/fake-api";
import { AFTERWARDS, ending, INSTRUCTION, SCRIPT, TEST_COMMAND } from "./script";

const MODEL = "scripted-demo";
/** Less the room for a reply, that is a window of 8,000 tokens. */
const CONTEXT_TOKENS = 10_000;

export const STARTER_EXTENSION = join(__dirname, "starter");
export const DEMO_SETTINGS = {
  model: MODEL,
  permissionMode: "edits" as const,
  allow: [TEST_COMMAND],
  autocompactPercent: 68,
};

export const copySample = (folder: string): Promise<void> => cp(join(__dirname, "sample"), folder, { recursive: true });

/** `speed` is how many times faster than a real model it writes. Without it, replies come at once. */
export function startDemoModel(speed?: number): Promise<FakeApi> {
  let done = 0;
  let last: FakeReply[] | undefined;
  return startFakeApi({
    name: "Scripted demo (not a real model)",
    models: { [MODEL]: {}, "claude-opus-5-6": false, "claude-sonnet-5-6": false },
    contextTokens: CONTEXT_TOKENS,
    chunkSize: 12,
    speed,
    reply({ kind, results }) {
      if (kind === "summary") return summaryAfter(done);
      if (done < SCRIPT.length) return SCRIPT[done++]?.reply;
      last ??= ending(results.join("\n"));
      return last.shift() ?? AFTERWARDS;
    },
  });
}

function summaryAfter(count: number): FakeReply {
  const steps = SCRIPT.slice(0, count);
  const all = (part: "decisions" | "open" | "files") => steps.flatMap((step) => step[part] ?? []);
  return summary({
    goal: "Find out why the last seat for Hamlet was sold twice, and fix the cause.",
    instructions: [INSTRUCTION],
    decisions: all("decisions"),
    open: all("open"),
    files: all("files"),
    current: steps.findLast((step) => step.current)?.current,
    next: steps.findLast((step) => step.next)?.next,
  });
}
