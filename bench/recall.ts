import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { rgPath } from "@vscode/ripgrep";
import { Journal } from "../src/core/journal/journal";
import { assistant, result, user } from "../test/journal/entry-builders";
import { callRecall } from "../test/recall/call-recall";
import { type Measure, median } from "./measure";

const CHAT_BYTES = 100_000_000;
const ROUNDS = 11;
const WORDS = "order cart stock price queue retry cache token index value user event batch limit state lock".split(" ");

/** `patterns` is what a person would give ripgrep for the same search. `finds` is planted once in the chat. */
const SEARCHES = [
  { name: "an identifier", query: "reconcileLedger", patterns: ["reconcileLedger"], finds: "reconcileLedger(day)" },
  { name: "output never sent", query: "ECONNRESET", patterns: ["ECONNRESET"], finds: "ECONNRESET on shard 7" },
  { name: "a phrase of common words", query: "retry queue limit", patterns: ["retry queue limit"], finds: "is 42" },
  { name: "words apart", query: "jitter backoff", patterns: ["jitter", "backoff"], finds: "backoff with full jitter" },
  { name: "a word in every entry", query: "cart", patterns: ["cart"], finds: "cart" },
];

export async function measureRecall(): Promise<Measure[]> {
  const journal = new Journal(mkdtempSync(join(tmpdir(), "carryover-bench-")), "create");
  try {
    fill(journal);
    const figures = [];
    for (const { name, query, patterns, finds } of SEARCHES) {
      if (!(await callRecall(journal, { query })).includes(finds)) throw new Error(`recall missed "${finds}"`);
      const [ours, theirs] = [[], []] as [number[], number[]];
      const stalls: number[] = [];
      for (let round = 0; round < ROUNDS; round++) {
        theirs.push(await timed(() => ripgrep(journal.folder, patterns)));
        const delay = monitorEventLoopDelay({ resolution: 1 });
        delay.enable();
        ours.push(await timed(() => callRecall(journal, { query })));
        delay.disable();
        stalls.push(delay.max / 1e6);
      }
      const [recall, alone] = [median(ours), median(theirs)];
      const detail = `${recall.toFixed(0)} ms against ${alone.toFixed(0)} ms for ripgrep; longest stall ${median(stalls).toFixed(0)} ms`;
      figures.push({ name: `recall in 100 MB: ${name}`, ratio: recall / alone, target: 2, detail });
    }
    return figures;
  } finally {
    journal.close();
    rmSync(journal.folder, { recursive: true });
  }
}

/** About three quarters in the journal, and a quarter in long outputs beside it. */
function fill(journal: Journal): void {
  let seed = 1;
  const word = () => {
    seed = (seed * 48271) % 2147483647;
    return WORDS[seed % WORDS.length];
  };
  const code = (lines: number) =>
    Array.from({ length: lines }, () => `  const ${word()} = ${word()}.${word()}("${word()}", ${seed});`).join("\n");
  journal.append(user("The retry queue limit is 42. Use backoff with full jitter in reconcileLedger(day)."), 0);
  for (let step = 0, bytes = 0; bytes < CHAT_BYTES; step++) {
    const long = step % 50 === 0 ? `${code(2000)}${step === 5000 ? "\nECONNRESET on shard 7" : ""}` : "";
    const full = long ? journal.blobs.put(long) : undefined;
    for (const body of [assistant(code(4)), result(code(100), { full })])
      bytes += JSON.stringify(journal.append(body, step)).length;
    bytes += long.length;
  }
}

async function ripgrep(folder: string, patterns: string[]): Promise<void> {
  const args = ["--no-config", "--ignore-case", "--fixed-strings", ...patterns.map((each) => `--regexp=${each}`), "."];
  const child = spawn(rgPath, args, { cwd: folder, stdio: ["ignore", "pipe", "inherit"] });
  child.stdout.resume();
  await once(child, "close");
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
