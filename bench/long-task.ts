import { digest } from "../test/support/fake-api/prompt";
import { type Measure, ratioIfMeasured, timed } from "./measure";
import type { PartResult } from "./report/results";
import { type AgentName, installedPeers } from "./task/agents";
import { canMoveClock } from "./task/clock";
import { canIsolate, playIsolated } from "./task/isolated";
import type { MatchOptions, Result } from "./task/match";
import { makeTask } from "./task/task";

export type TaskOptions = Pick<MatchOptions, "cli" | "seed" | "steps" | "window" | "plainLogs">;

/** The shorter run is long enough to fill a window. */
const SCALING_STEPS = { short: 200, long: 2000 };

function agentsToPlay(wanted: string[] | undefined): AgentName[] {
  const available: AgentName[] = ["carryover", ...installedPeers()];
  const missing = wanted?.find((name) => !available.includes(name as AgentName));
  if (missing)
    throw new Error(`No agent "${missing}" is installed under PEERS_DIR. There are: ${available.join(", ")}.`);
  const agents = available.filter((name) => wanted?.includes(name) ?? true);
  if (agents.some((name) => name !== "carryover") && !canIsolate())
    throw new Error(
      "Peers run only without a network, which takes Linux, unshare and ip. Unset PEERS_DIR to leave them out.",
    );
  return agents;
}

/** The agents play one after another, so that none slows the other down. */
export async function longTask(
  setting: string,
  options: TaskOptions,
  wanted: string[] | undefined,
): Promise<PartResult> {
  const results: Result[] = [];
  for (const agent of agentsToPlay(wanted))
    results.push(await timed(`  ${agent}`, () => playIsolated({ ...options, agent })));
  const { turns } = makeTask(options);
  const breaks = `${turns.filter(({ breakS }) => breakS).length} breaks${canMoveClock() ? "" : " that no agent's clock saw"}`;
  const heading = `${setting}: ${options.steps} steps, ${turns.length} prompts, ${breaks}`;
  return { task: { heading, fingerprint: digest(heading, JSON.stringify(turns)), results }, measures: [] };
}

export async function measureScaling(options: TaskOptions): Promise<Measure[]> {
  const run = async (steps: number) => {
    const result = await playIsolated({ ...options, steps, agent: "carryover", hurried: true });
    if (Object.values(result.faults).some(Boolean))
      throw new Error(`${steps} steps went wrong: ${JSON.stringify(result.faults)}`);
    return result;
  };
  const [short, long] = [await run(SCALING_STEPS.short), await run(SCALING_STEPS.long)];
  const lengths = `${SCALING_STEPS.long.toLocaleString("en")} steps against ${SCALING_STEPS.short}`;
  return [
    ...ratioIfMeasured(`Time a step, ${lengths}`, 1.5, "ms", long.meanStepMs, short.meanStepMs),
    ...ratioIfMeasured(`Peak memory, ${lengths}`, 1.5, "MB", long.peakMB, short.peakMB),
  ];
}
