import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sum } from "../../src/core/base/text";
import { startFakeApi } from "../../test/support/fake-api";
import { peakMegabytes } from "../../test/support/peak-memory";
import { AGENTS, type AgentName, type RunningAgent, versionOf } from "./agents";
import { kindOf } from "./dialects";
import { figuresOf } from "./figures";
import { ScriptedModel } from "./scripted-model";
import { type Fact, type FactKind, makeTask, type Task } from "./task";

export interface MatchOptions {
  agent: AgentName;
  cli: string;
  seed: number;
  steps: number;
  window?: number;
  /** Simulated seconds to a real one. 0 answers at once, so that waits mean nothing. */
  speed: number;
  /** Whether to find out afterwards what the agent still knows. */
  quiz: boolean;
}

export type Result = Awaited<ReturnType<typeof match>>;

const MAX_NUDGES = 3;

/** Gives the number of times that the agent stopped early and had to be told to go on. */
async function play(task: Task, model: ScriptedModel, agent: RunningAgent): Promise<number> {
  let nudges = 0;
  for (const turn of task.turns) {
    model.begin(turn);
    await agent.send(turn.prompt);
    for (let tries = 0; model.pending > 0; tries++, nudges++) {
      if (tries === MAX_NUDGES) throw new Error("The agent keeps stopping before its steps are done.");
      await agent.send("Go on.");
    }
  }
  return nudges;
}

function retention({ facts }: Task, { held = [], found }: ScriptedModel) {
  const count = (among: Fact[], kind: FactKind) => among.filter((fact) => fact.kind === kind).length;
  const share = (kind: FactKind): [number, number] => [count(held, kind), count(facts, kind)];
  const reachable: [number, number] = [held.length + found.length, facts.length];
  return { rules: share("rule"), decisions: share("decision"), edits: share("edit"), reachable };
}

/** One agent plays the task, as a real process against the fake API. */
export async function match({ agent: name, cli, seed, steps, window, speed, quiz }: MatchOptions) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "bench-")));
  const [workspace, home] = [join(folder, "workspace"), join(folder, "home")];
  mkdirSync(home);
  const task = makeTask(seed, steps, workspace);
  const commit = "git init -q && git add -A && git -c user.name=t -c user.email=t@example.invalid commit -qm start";
  execFileSync("sh", ["-c", commit], { cwd: workspace, env: { PATH: process.env.PATH } });

  const model = new ScriptedModel(task);
  const api = await startFakeApi({
    contextTokens: 1_000_000,
    binding: false,
    keepBodies: false,
    speed,
    kindOf,
    // The cache ages by the model's time alone, so that a slow machine costs no agent anything.
    now: () => sum(model.played, ({ request }) => request.seconds ?? 0) * 1000,
    reply: (request) => model.reply(request),
  });
  const agent = AGENTS[name]({ cli, baseUrl: api.url, workspace, home, window });
  // The agent has a process group of its own, so Ctrl+C does not reach it. Its end fails the match.
  process.once("SIGINT", agent.stop).once("SIGTERM", agent.stop);
  try {
    const nudges = await play(task, model, agent);
    const figures = { ...figuresOf(api.requests, model.played, speed), peakMB: peakMegabytes(agent.pid) };
    if (quiz) {
      api.options.speed = 0;
      model.beginQuiz();
      await agent.send("Wrap up.");
    }
    const wrongFiles = task.files.filter(
      ({ path, knob, edits }) => !readFileSync(join(workspace, path), "utf8").includes(`${knob} = ${edits};`),
    ).length;
    const faults = { nudges, wrongFiles, unseen: model.unseen, refused: api.refusals().length };
    return { agent: name, version: versionOf(name), ...figures, ...retention(task, model), faults };
  } finally {
    await agent.stop();
    await api.close();
    rmSync(folder, { recursive: true, force: true });
  }
}
