import { execFileSync } from "node:child_process";
import { type Measure, median, ratioOf } from "./measure";

const ROUNDS = 40;

function timeOf(args: string[]): number {
  const startedAt = performance.now();
  execFileSync(process.execPath, args, { env: {} });
  return performance.now() - startedAt;
}

export function measureStartup(cli: string): Measure[] {
  // In turns, so that a busy moment slows both alike.
  const rounds = Array.from({ length: ROUNDS }, () => ({ own: timeOf([cli, "--version"]), bare: timeOf(["-e", "0"]) }));
  const [own, bare] = [median(rounds.map((round) => round.own)), median(rounds.map((round) => round.bare))];
  return [ratioOf("`carryover --version` against `node -e 0`", 1.5, own, bare)];
}
