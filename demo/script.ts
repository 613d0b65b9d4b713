// What the demo's model says and does. Only its words are scripted: every call runs for real.
import { call, type FakeReply, say, think, together } from "../test/support/fake-api";

export const INSTRUCTION = "Keep the public API as it is.";
export const PROMPT = `We sold the last seat for Hamlet twice. Find the cause and fix it. ${INSTRUCTION}`;
export const TEST_COMMAND = "node --test --test-reporter=spec";

/** What a summary would say once a step is done. */
interface Progress {
  decisions?: string[];
  open?: string[];
  files?: string[];
  current?: string;
  next?: string[];
}

interface Step extends Progress {
  thought?: string;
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

const STEPS: Step[] = [
  {
    reply: does(
      "**This is a demo: my words are scripted, but the tools, notes and compaction are real.** My window is only 8,000 tokens, so watch the bar fill.\n\nFirst, what happened that night?",
      call("list_files"),
      read("logs/incident.log"),
    ),
    current: "Read logs/incident.log: two orders both read 119 of 120 sold, and both were confirmed.",
  },
  {
    thought:
      "Orders 4101 and 4102 are well apart, and each sees the other's write. 4103 and 4104 overlap: both reads come before either write, and both write 120. So the count looks right afterwards, which is why nobody noticed until the door. A wrong limit or a retry would look different: the count would pass 120, or one order would appear twice. This is a lost update, and I expect a read, a check and a write with nothing to hold them together.",
    reply: does(
      "Two orders read *119 of 120* a millisecond apart, and both were confirmed. That looks like a race. I'll note it, and read the code.",
      note("open", "Two buyers can get the last seat: both read the count before either writes."),
      read(OFFICE),
      read("src/store.js"),
    ),
  },
  {
    thought:
      "JavaScript runs one thing at a time, but only between awaits. reserve gives way twice, once in get and once in set, and any other buyer can run in either gap. The store hands out copies, so the second buyer never sees the first one's name, and then replaces the whole record. Reading again just before the write would only narrow the gap. Before changing anything I want a test that fails for this very reason, or I cannot tell whether a fix works.",
    reply: does(
      "There it is. `reserve` reads, checks and writes with an `await` in between, and the store has no transactions:\n\n| | Buyer A | Buyer B |\n|---|---|---|\n| 1 | reads 119 | |\n| 2 | | reads 119 |\n| 3 | writes 120 | |\n| 4 | | writes 120, over A's seat |\n\nDo the tests show it?",
      runTests,
    ),
    current: "The cause is known: reserve reads, checks and writes with an await in between. Two tests fail.",
    next: ["Make the read and the write of one show indivisible."],
  },
  {
    thought:
      "Two tests fail, and the second is about cancelling, so there may be more than one fault. One thing at a time. The user wants the public API left as it is, so callers cannot be asked to take a lock or to retry. The rules forbid new dependencies, which rules out a mutex package, and they forbid making one show wait for another. The reasons for the choice will matter later, when this part of the chat is gone from my window, so they go into the notes now.",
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
    thought:
      "A queue can be a chain of promises: keep the last one for each key, and hang the next task on it. Two details matter. A task that throws must reject for its own caller but not break the chain, or one failed write would close the show for good. And the map must forget a key once its chain has run out, or it grows with every show that was ever sold. The key may be deleted only if nothing has joined the chain meanwhile.",
    reply: does("The queue first.", call("write_file", { path: "src/keyed-queue.js", content: QUEUE })),
    files: ["src/keyed-queue.js: new. KeyedQueue.run(key, task) runs the tasks of one key in order."],
  },
  {
    thought:
      "The read has to be inside the queued task, along with the check and the write. Queueing only the write would keep the bug, since the decision would still rest on an old count. The queue is a private field, so the class looks the same from outside, and reserve still resolves to true or false. Listing the buyers is a single read, and needs no queue.",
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
      call("recall", { query: '"has a ticket"' }),
    ),
  },
  { reply: does("Order 4103. Now all the tests once more.", runTests), next: ["Report to the user."] },
];

export const SCRIPT = STEPS.map(({ thought, reply, ...progress }) => ({
  ...progress,
  reply: thought ? together(think(thought), reply) : reply,
}));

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
