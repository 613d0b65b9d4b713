import assert from "node:assert/strict";
import { symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Cli } from "../support/cli";
import { call, type FakeReply, say, startFakeApi } from "../support/fake-api";
import { peakMegabytes } from "../support/peak-memory";
import { withScratch } from "./scratch";

const HEAP_MEGABYTES = 128;
const MEGABYTE = 2 ** 20;

const run = (command: string) => call("run_command", { command });

/** What the model does, and what it must be told. */
const CASES: Record<string, [FakeReply, RegExp]> = {
  "binary file": [call("read_file", { path: "binary" }), /binary/],
  "1 GB file": [call("read_file", { path: "huge" }), /over the limit/],
  "1 GB of output": [run("cat huge"), /stopped after \d+ MB/],
  "50 MB line, read": [call("read_file", { path: "line" }), /over the limit/],
  "50 MB line, searched": [call("search", { pattern: "needle", path: "line" }), /1:/],
  "50 MB line, printed": [run("cat line"), /needle/],
  "endless output": [run("yes"), /stopped after \d+ MB/],
  "invalid UTF-8 and escapes": [run(String.raw`printf '\033[31mred\033[0m \377'`), /^red \uFFFD/],
  "symlink loop": [call("read_file", { path: "loop" }), /link/],
  "exploding pattern": [call("search", { pattern: "^(a+)+$", path: "as" }), /No match/i],
};

/** Meets each in turn in one process with a small heap, which must then still work. Gives the slowest, and the memory. */
export async function badInput(path: string): Promise<string> {
  const api = await startFakeApi({ contextTokens: 1_000_000 });
  return withScratch(async ({ home, workspace }) => {
    const file = (name: string) => join(workspace, name);
    writeFileSync(file("binary"), Buffer.from([0x89, 0, 0, 1]));
    writeFileSync(file("huge"), "");
    truncateSync(file("huge"), 1024 * MEGABYTE);
    writeFileSync(file("line"), `${"x".repeat(50 * MEGABYTE)} needle`);
    writeFileSync(file("as"), `${"a".repeat(100_000)}!`);
    symlinkSync("loop", file("loop"));
    const env = { NODE_OPTIONS: `--max-old-space-size=${HEAP_MEGABYTES}` };
    const cli = new Cli({ path, home, workspace, url: api.url, env }, ["--json", "--permission-mode", "auto"]);
    try {
      let slowest = { name: "", seconds: 0 };
      for (const [name, [reply, expected]] of Object.entries(CASES)) {
        api.steps.push(reply, say("Seen."));
        const start = performance.now();
        assert.deepEqual(await cli.send(`Try: ${name}`), { type: "turn_end" }, name);
        assert.match(api.requests.at(-1)?.results.join() ?? "", expected, name);
        const seconds = (performance.now() - start) / 1000;
        if (seconds > slowest.seconds) slowest = { name, seconds };
      }
      assert.deepEqual(api.refusals(), []);
      const peak = peakMegabytes(cli.child.pid);
      return `slowest: ${slowest.name}, ${slowest.seconds.toFixed(1)} s; peak memory: ${peak ?? "unknown"} MB`;
    } finally {
      await cli.finish();
    }
  }).finally(() => api.close());
}
