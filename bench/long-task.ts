import { type Measure, ratioOf } from "./measure";
import { type AgentName, installedPeers } from "./task/agents";
import { canIsolate, playIsolated } from "./task/isolated";
import type { MatchOptions, Result } from "./task/match";

export type TaskOptions = Pick<MatchOptions, "cli" | "seed" | "steps" | "window">;

/** Any faster, and an agent's own time would hide part of its waits. */
const SPEED = 50;
const LONGER = 10;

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

/** One after another, so that none slows the other down. */
export async function compareAgents(options: TaskOptions, wanted: string[] | undefined): Promise<Result[]> {
  const results: Result[] = [];
  for (const agent of agentsToPlay(wanted)) {
    console.log(`  ${agent}`);
    results.push(await playIsolated({ ...options, agent, speed: SPEED, quiz: true }));
  }
  return results;
}

function compared(name: string, target: number, unit: string, own?: number, other?: number): Measure[] {
  return own === undefined || other === undefined ? [] : [ratioOf(name, target, own, other, unit)];
}

/** Carryover against the best of the peers that played in the same run. */
export function againstPeers(results: Result[]): Measure[] {
  const own = results.find(({ agent }) => agent === "carryover");
  const peers = results.filter((result) => result !== own);
  const best = (field: "overheadMs" | "peakMB") =>
    peers.length > 0 ? Math.min(...peers.map((peer) => peer[field] ?? Number.NaN)) : undefined;
  return [
    ...compared(
      "Time from a reply to the next request, against the fastest peer",
      0.5,
      "ms",
      own?.overheadMs,
      best("overheadMs"),
    ),
    ...compared("Peak memory on the task, against the leanest peer", 1, "MB", own?.peakMB, best("peakMB")),
  ];
}

export async function measureScaling(options: TaskOptions): Promise<Measure[]> {
  const run = async (steps: number) => {
    const result = await playIsolated({ ...options, steps, agent: "carryover", speed: 0, quiz: false });
    if (Object.values(result.faults).some(Boolean))
      throw new Error(`${steps} steps went wrong: ${JSON.stringify(result.faults)}`);
    return result;
  };
  const [short, long] = [await run(options.steps), await run(options.steps * LONGER)];
  const lengths = `${(options.steps * LONGER).toLocaleString("en")} steps against ${options.steps.toLocaleString("en")}`;
  return [
    ...compared(`Time a step, ${lengths}`, 1.5, "ms", long.meanStepMs, short.meanStepMs),
    ...compared(`Peak memory, ${lengths}`, 1.5, "MB", long.peakMB, short.peakMB),
  ];
}
