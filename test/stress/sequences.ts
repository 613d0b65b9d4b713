import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { availableParallelism } from "node:os";
import { promisify } from "node:util";
import { messageOf } from "../../src/core/base/errors";

const BATCH = 500;
const SEEDS_A_RUN = 100_000;
const VITEST = ["node_modules/vitest/vitest.mjs", "run", "--testTimeout=0", "test/chat/invariant.test.ts"];

/** Runs the property test in batches, each with a seed of its own, on all cores. */
export async function sequences(count: number, seed: number): Promise<void> {
  const waiting = Array.from({ length: Math.ceil(count / BATCH) }, (_, n) => ({
    CARRYOVER_SEQUENCES: String(Math.min(BATCH, count - n * BATCH)),
    CARRYOVER_SEED: String(seed * SEEDS_A_RUN + n),
  }));
  const failed: string[] = [];
  async function work(): Promise<void> {
    for (let batch = waiting.shift(); batch; batch = waiting.shift()) {
      const run = promisify(execFile)(process.execPath, VITEST, { env: { ...process.env, ...batch } });
      const failure = await run.then(() => undefined, messageOf);
      console.log(`  ${batch.CARRYOVER_SEQUENCES} with seed ${batch.CARRYOVER_SEED}: ${failure ?? "passed"}`);
      if (failure) failed.push(batch.CARRYOVER_SEED);
    }
  }
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  assert.deepEqual(failed, [], "Seeds that failed");
}
