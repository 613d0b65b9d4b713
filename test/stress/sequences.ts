import assert from "node:assert/strict";
import { availableParallelism } from "node:os";
import { execaNode } from "execa";

const BATCH = 2500;
const SEEDS_A_RUN = 100_000;

/** Runs the property test in batches, each with a seed of its own, on all cores. */
export async function sequences(count: number, seed: number): Promise<void> {
  const waiting = Array.from({ length: Math.ceil(count / BATCH) }, (_, n) => ({
    CARRYOVER_SEQUENCES: String(Math.min(BATCH, count - n * BATCH)),
    CARRYOVER_SEED: String(seed * SEEDS_A_RUN + n),
  }));
  const failed: string[] = [];
  async function work(): Promise<void> {
    for (let env = waiting.shift(); env; env = waiting.shift()) {
      const args = ["run", "--testTimeout=0", "test/chat/invariant.test.ts"];
      const run = await execaNode("node_modules/vitest/vitest.mjs", args, { env, reject: false, all: true });
      console.log(`  ${env.CARRYOVER_SEQUENCES} with seed ${env.CARRYOVER_SEED}: ${run.failed ? run.all : "passed"}`);
      if (run.failed) failed.push(env.CARRYOVER_SEED);
    }
  }
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  assert.deepEqual(failed, [], "Seeds that failed");
}
