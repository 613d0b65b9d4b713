import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, totalmem } from "node:os";
import type { Measure } from "../measure";
import { AGENTS } from "../task/agents";
import type { Result } from "../task/match";

export interface PartResult {
  measures: Measure[];
  /** For the long task. Results with the same `fingerprint` are of the same task. */
  task?: { heading: string; fingerprint: string; results: Result[] };
}

/** The last result of each part, with when and where it was measured. */
export type Results = Record<string, PartResult & { command: string; date: string; machine: string }>;

export const RESULTS_PATH = "bench/results.json";

export const readResults = (): Results =>
  existsSync(RESULTS_PATH) ? JSON.parse(readFileSync(RESULTS_PATH, "utf8")) : {};

export const writeResults = (results: Results): void => writeFileSync(RESULTS_PATH, JSON.stringify(results));

/** An agent that did not play this time keeps its last result, if that was of the same task on the same machine. */
export function merged(stored: Results, fresh: Results): Results {
  const order = Object.keys(AGENTS);
  const parts = Object.entries(fresh).map(([name, part]) => {
    const [now, last] = [part.task, stored[name]?.machine === part.machine ? stored[name].task : undefined];
    if (!now || last?.fingerprint !== now.fingerprint) return [name, part];
    const results = order.flatMap(
      (agent) => [...now.results, ...last.results].find((one) => one.agent === agent) ?? [],
    );
    return [name, { ...part, task: { ...now, results } }];
  });
  return { ...stored, ...Object.fromEntries(parts) };
}

export function stamped(result: PartResult, command: string): Results[string] {
  const machine = [
    `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}`,
    `${Math.round(totalmem() / 2 ** 30)} GB`,
    `${process.platform} ${process.arch}`,
    `Node ${process.versions.node}`,
  ].join(", ");
  return { ...result, command, date: new Date().toISOString().slice(0, 10), machine };
}
