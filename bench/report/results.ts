import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, totalmem } from "node:os";
import type { Measure } from "../measure";
import type { Result } from "../task/match";

export interface PartResult {
  measures: Measure[];
  /** For the long task. */
  task?: { heading: string; results: Result[] };
}

/** The last result of each part, with when and where it was measured. */
export type Results = Record<string, PartResult & { command: string; date: string; machine: string }>;

export const RESULTS_PATH = "bench/results.json";

export const readResults = (): Results =>
  existsSync(RESULTS_PATH) ? JSON.parse(readFileSync(RESULTS_PATH, "utf8")) : {};

export const writeResults = (results: Results): void => writeFileSync(RESULTS_PATH, JSON.stringify(results));

export function stamped(result: PartResult, command: string): Results[string] {
  const machine = [
    `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}`,
    `${Math.round(totalmem() / 2 ** 30)} GB`,
    `${process.platform} ${process.arch}`,
    `Node ${process.versions.node}`,
  ].join(", ");
  return { ...result, command, date: new Date().toISOString().slice(0, 10), machine };
}
