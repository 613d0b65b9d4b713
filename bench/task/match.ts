import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sum } from "../../src/core/base/text";
import { type FakeApi, type FakeRequest, startFakeApi } from "../../test/support/fake-api";
import { peakMegabytes } from "../../test/support/peak-memory";
import { AGENTS, type AgentName, type RunningAgent, versionOf } from "./agents";
import { AgentClock } from "./clock";
import { kindOf } from "./dialects";
import { figuresOf } from "./figures";
import { ScriptedModel } from "./scripted-model";
import { type Fact, type FactKind, makeTask, type Task, type TaskShape, type Turn } from "./task";

export interface MatchOptions extends TaskShape {
  agent: AgentName;
  cli: string;
  window?: number;
  /** Only measures the time a step takes: replies take no time, and there are no breaks and no quiz. */
  hurried?: boolean;
}

export type Result = Awaited<ReturnType<typeof match>>;

const MAX_NUDGES = 3;
/** Simulated seconds to a real one while a summary is being written. Any faster, and an agent's own time would hide part of its waits. */
const SPEED = 50;
/** At other times nothing can be waited for, so the pace only has to leave room for work in the background. */
const SPEED_BETWEEN = 1000;

/** Gives the number of times that the agent stopped early and had to be told to go on. */
async function play(turn: Turn, model: ScriptedModel, agent: RunningAgent): Promise<number> {
  model.begin(turn);
  await agent.send(turn.prompt);
  let nudges = 0;
  for (; model.pending > 0; nudges++) {
    if (nudges === MAX_NUDGES) throw new Error("The agent keeps stopping before its steps are done.");
    await agent.send("Go on.");
  }
  return nudges;
}

function setUp(workspace: string, { files }: Task): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(workspace, path)), { recursive: true });
    writeFileSync(join(workspace, path), text);
  }
  const commit = "git init -q && git add -A && git -c user.name=t -c user.email=t@example.invalid commit -qm start";
  execFileSync("sh", ["-c", commit], { cwd: workspace, env: { PATH: process.env.PATH } });
}

const isBeingWritten = ({ kind, endedAt, abandoned, refusal }: FakeRequest): boolean =>
  kind === "summary" && !endedAt && !abandoned && !refusal;

function retention({ facts }: Task, { held = [], found }: ScriptedModel) {
  const count = (among: Fact[], kind: FactKind) => among.filter((fact) => fact.kind === kind).length;
  const share = (kind: FactKind): [number, number] => [count(held, kind), count(facts, kind)];
  const reachable: [number, number] = [held.length + found.length, facts.length];
  return { rules: share("rule"), decisions: share("decision"), edits: share("edit"), reachable };
}

/** One agent plays the task, as a real process against the fake API. */
export async function match({ agent: name, cli, window, hurried, ...shape }: MatchOptions) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "bench-")));
  const [workspace, home] = [join(folder, "workspace"), join(folder, "home")];
  mkdirSync(home);
  const task = makeTask(shape);
  setUp(workspace, task);

  const model = new ScriptedModel(task, workspace);
  const clock = new AgentClock(join(folder, "clock"));
  let paced = !hurried;
  const api: FakeApi = await startFakeApi({
    contextTokens: 1_000_000,
    binding: false,
    keepBodies: false,
    kindOf,
    // The cache ages by the model's time and the breaks alone, so that a slow machine costs no agent anything.
    now: () => (sum(model.played, ({ request }) => request.seconds ?? 0) + clock.aheadS) * 1000,
    reply(request) {
      api.options.speed = paced ? (api.requests.some(isBeingWritten) ? SPEED : SPEED_BETWEEN) : 0;
      return model.reply(request);
    },
  });
  const agent = AGENTS[name]({ cli, baseUrl: api.url, workspace, home, window, clock: hurried ? {} : clock.env });
  // The agent has a process group of its own, so Ctrl+C does not reach it. Its end fails the match.
  process.once("SIGINT", agent.stop).once("SIGTERM", agent.stop);
  try {
    let nudges = 0;
    const returns: number[] = [];
    for (const turn of task.turns) {
      if (turn.breakS && !hurried) {
        // Every break is longer than a summary takes.
        while (api.requests.some(isBeingWritten)) await sleep(10);
        await clock.jump(turn.breakS);
        returns.push(performance.now());
      }
      nudges += await play(turn, model, agent);
    }
    const figures = { ...figuresOf(api.requests, model.played, returns, SPEED), peakMB: peakMegabytes(agent.pid) };
    if (!hurried) {
      paced = false;
      model.beginQuiz();
      await agent.send("Wrap up.");
    }
    return {
      agent: name,
      version: versionOf(name),
      ...figures,
      ...retention(task, model),
      tokens: model.tokens,
      outputSent: model.output.sent / model.output.printed,
      faults: { nudges, ...model.faults, refused: api.refusals().length },
    };
  } finally {
    await agent.stop();
    await api.close();
    rmSync(folder, { recursive: true, force: true });
  }
}
