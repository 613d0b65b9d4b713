// What the demo's model says and does. Only its words are scripted: every call runs for real.
import { call, type FakeReply, say, together } from "../test/support/fake-api";

export const PROMPT =
  "We sold the last seat for Hamlet twice. Find the cause and fix it. Keep the public API as it is.";
export const TEST_COMMAND = "node --test --test-reporter=spec";

/** What a summary would say once a step is done. */
export interface Progress {
  decisions?: string[];
  open?: string[];
  files?: string[];
  current?: string;
  next?: string[];
}

interface Step extends Progress {
  reply: FakeReply;
}

const OFFICE = "src/box-office.js";
const does = (words: string, ...calls: FakeReply[]) => together(say(words), ...calls);
const read = (path: string) => call("read_file", { path });
const edit = (old_text: string, new_text: string) => call("edit_file", { path: OFFICE, old_text, new_text });
const note = (section: string, text: string) => call("notes", { action: "add", section, text });
const resolve = (match: string, text: string) => call("notes", { action: "resolve", match, text });
const runTests = call("run_command", { command: TEST_COMMAND });

const QUEUE = `/** Runs tasks with the same key one after another. Tasks with different keys overlap freely. */
export class KeyedQueue {
  #last = new Map();

  run(key, task) {
    const result = (this.#last.get(key) ?? Promise.resolve()).then(task);
    // A task that fails must not hold up those behind it.
    const settled = result.catch(() => {});
    this.#last.set(key, settled);
    settled.then(() => {
      if (this.#last.get(key) === settled) this.#last.delete(key);
    });
    return result;
  }
}
`;
const READ_SHOW = "    const { seats, buyers } = await this.store.get(show);\n";
const RESERVE = `${READ_SHOW}    if (buyers.length >= seats) return false;
    await this.store.set(show, { seats, buyers: [...buyers, buyer] });
    return true;
`;
const CANCEL = `${READ_SHOW}    await this.store.set(show, { seats, buyers: buyers.filter((name) => name !== buyer) });
`;
const queued = (body: string) =>
  `    return this.#queue.run(show, async () => {\n${body.replace(/^ /gm, "   ")}    });\n`;

const DECISION = "Queue changes per show, not globally: buyers of different shows must not wait for each other.";
const LIMIT = "The queue holds within one process. A second server would need a lock in the store.";

export const STEPS: Step[] = [
  {
    reply: does(
      "**This is a demo: my words are scripted, but the tools, notes and compaction are real.** My window is only 8,000 tokens, so watch the bar fill.\n\nFirst, what happened that night?",
      call("list_files"),
      read("logs/incident.log"),
    ),
    current: "Read logs/incident.log: two orders both read 119 of 120 sold, and both were confirmed.",
  },
  {
    reply: does(
      "Two orders read *119 of 120* a millisecond apart, and both were confirmed. That looks like a race. I'll note it, and read the code.",
      note("open", "Two buyers can get the last seat: both read the count before either writes."),
      read(OFFICE),
      read("src/store.js"),
    ),
  },
  {
    reply: does(
      "There it is. `reserve` reads, checks and writes with an `await` in between, and the store has no transactions:\n\n| | Buyer A | Buyer B |\n|---|---|---|\n| 1 | reads 119 | |\n| 2 | | reads 119 |\n| 3 | writes 120 | |\n| 4 | | writes 120, over A's seat |\n\nDo the tests show it?",
      runTests,
    ),
    current: "The cause is known: reserve reads, checks and writes with an await in between. Two tests fail.",
    next: ["Make the read and the write of one show indivisible."],
  },
  {
    reply: does(
      "They do: five sales for three seats. I see three ways out.\n\n1. **Compare-and-set** is the best, but the store does not offer it.\n2. **One global lock** is the simplest, but AGENTS.md says that shows must not wait for each other.\n3. **A queue for each show** needs no dependency and leaves the API alone.\n\nI'll take the third, and write down why before I start.",
      note("decisions", DECISION),
      note("next", "Put reserve through the queue."),
      note("next", "Check cancel for the same race."),
    ),
    decisions: [DECISION, "No compare-and-set, because the store does not offer it."],
    next: ["Put reserve through a queue for each show.", "Check cancel for the same race."],
  },
  {
    reply: does("The queue first.", call("write_file", { path: "src/keyed-queue.js", content: QUEUE })),
    files: ["src/keyed-queue.js: new. KeyedQueue.run(key, task) runs the tasks of one key in order."],
  },
  {
    reply: does(
      "Now `reserve` reads and writes in a single turn of that queue.",
      edit(
        "export class BoxOffice {\n",
        'import { KeyedQueue } from "./keyed-queue.js";\n\nexport class BoxOffice {\n  #queue = new KeyedQueue();\n\n',
      ),
      edit(RESERVE, queued(RESERVE)),
    ),
    files: [`${OFFICE}: reserve now runs in the queue of its show.`],
    current: "reserve is fixed, and the tests have to be run again.",
    next: ["Run the tests.", "Check cancel for the same race."],
  },
  {
    reply: does("Let's see what that mends.", resolve("Put reserve", "done"), runTests),
    current: "No seat is sold twice any more. The test of a sale during a cancellation still fails.",
    next: ["Put cancel through the same queue.", "Run the tests."],
  },
  {
    reply: does(
      "No more overselling, but one test still fails. I'll read what it expects.",
      note("open", LIMIT),
      read("test/box-office.test.js"),
    ),
    open: [LIMIT],
  },
  {
    reply: does(
      "The same race in another place: `cancel` writes back a list that it read before the new sale, so the sale vanishes. It has to join the same queue.",
      edit(CANCEL, queued(CANCEL)),
    ),
    files: [`${OFFICE}: cancel runs in the same queue.`],
    current: "Both reserve and cancel run in the queue.",
    next: ["Run the tests.", "Tell the user which order lost its seat."],
  },
  {
    reply: does(
      "Someone is owed a seat. I read the log long ago, but nothing is lost to a compaction: I can look it up.",
      call("recall", { query: "ticket but no seat" }),
    ),
  },
  { reply: does("Order 4103. Now all the tests once more.", runTests), next: ["Report to the user."] },
];

/** The last steps depend on what the tests really said. */
export function ending(testOutput: string): FakeReply[] {
  if (!/\bfail 0\b/.test(testOutput))
    return [say("The tests did not pass, and my script cannot help with that. Their output is in the row above.")];
  return [
    does("All green.", resolve("Two buyers", "queued per show"), resolve("Check cancel", "it had it; fixed")),
    say(
      "Fixed: **all 3 tests pass.** `reserve` and `cancel` in `src/box-office.js` now take turns for each show. Order 4103 is owed a seat.\n\nOpen the **Compacted chat** card above to see what I kept. To use a real model, set `ANTHROPIC_API_KEY` and run `npm start` again.",
    ),
  ];
}

export const AFTERWARDS = say(
  "I am a scripted demo, and my script has ended. You can still try `/compact`, `/context` and `/rewind`. To use a real model, set `ANTHROPIC_API_KEY` and run `npm start` again.",
);
