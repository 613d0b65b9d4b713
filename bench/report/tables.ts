import { sum } from "../../src/core/base/text";
import { type Measure, ratioIfMeasured } from "../measure";
import type { AgentName } from "../task/agents";
import type { Result } from "../task/match";
import type { Results } from "./results";

export const AGENT_TITLES: Record<AgentName, string> = {
  carryover: "Carryover",
  "claude-code": "Claude Code",
  pi: "pi",
  opencode: "opencode",
};

const table = (head: string[], rows: (string | number)[][]): string =>
  [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

const FAULT_WORDS = {
  nudges: "early stops",
  lost: "changes lost",
  unseen: "outputs unseen",
  refused: "requests refused",
};

const faultsOf = ({ faults }: Result): string =>
  Object.entries(FAULT_WORDS)
    .flatMap(([fault, words]) => {
      const count = faults[fault as keyof typeof faults];
      return count ? `${words}: ${count}` : [];
    })
    .join(", ") || "none";

const millions = (tokens: number): string => `${(tokens / 1e6).toFixed(2)}M`;
const percent = (share: number): string => `${Math.round(share * 100)}%`;

const TASK_COLUMNS: Record<string, (result: Result) => string | number> = {
  Agent: ({ agent, version }) => `${AGENT_TITLES[agent]} ${version}`,
  "Wait, s": ({ waitS }) => waitS,
  Cost: ({ cost }) => millions(cost),
  "Mean context": ({ meanTokens }) => `${Math.round(meanTokens / 1000)}k`,
  Summaries: ({ summaries }) => summaries,
  "Extra steps": ({ extraSteps }) => extraSteps,
  "Rules held": ({ rules }) => rules.join("/"),
  "Decisions held": ({ decisions }) => decisions.join("/"),
  "Edits held": ({ edits }) => edits.join("/"),
  Reachable: ({ reachable }) => reachable.join("/"),
  "Overhead, ms": ({ overheadMs }) => overheadMs.toFixed(1),
  "Peak MB": ({ peakMB }) => peakMB ?? "not measured",
  Faults: faultsOf,
};

export const chartName = (part: string): string => `benchmarks-${part}.svg`;

function taskSection(part: string, { heading, results }: { heading: string; results: Result[] }): string[] {
  const rows = results.map((result) => Object.values(TASK_COLUMNS).map((cell) => cell(result)));
  const chart = `![Context size and time spent waiting for summaries, request by request](images/${chartName(part)})`;
  return [`### ${heading}`, table(Object.keys(TASK_COLUMNS), rows), ...sharesOf(sides(results).own), chart];
}

function sharesOf(result: Result | undefined): string[] {
  if (!result) return [];
  const { edit, write, read, run, talk } = result.tokens;
  const share = (tokens: number) => percent(tokens / sum(Object.values(result.tokens), Number));
  return [
    `Of the task's tokens as Carryover sent them, extra steps aside, ${share(edit + write)} were edits and new files, ${share(read)} reads, ${share(run)} commands and ${share(talk)} talk and reasoning.`,
  ];
}

/** The `logs` part is Carryover alone, and shows only among the costs. */
export const chartedTasks = (results: Results) =>
  Object.entries(results).flatMap(([part, { task }]) => (task && part !== "logs" ? [[part, task] as const] : []));

const sides = (results: Result[] = []) => ({
  own: results.find(({ agent }) => agent === "carryover"),
  peers: results.filter(({ agent }) => agent !== "carryover"),
});

function againstPeers(results?: Result[]): Measure[] {
  const { own, peers } = sides(results);
  const best = (field: "overheadMs" | "peakMB") =>
    peers.length > 0 ? Math.min(...peers.map((peer) => peer[field] ?? Number.NaN)) : undefined;
  return [
    ...ratioIfMeasured(
      "Time from a reply to the next request, against the fastest peer",
      0.5,
      "ms",
      own?.overheadMs,
      best("overheadMs"),
    ),
    ...ratioIfMeasured("Peak memory on the task, against the leanest peer", 1, "MB", own?.peakMB, best("peakMB")),
  ];
}

function costRows({ task, window, logs }: Results): string[][] {
  const [defaults, equal, plain] = [
    sides(task?.task?.results),
    sides(window?.task?.results),
    sides(logs?.task?.results).own,
  ];
  const cheapest = (peers: Result[]) => peers.toSorted((a, b) => a.cost - b.cost)[0];
  const row = (name: string, own?: Result, other?: Result) => {
    if (!own || !other) return [];
    const whose =
      other === plain
        ? `, with ${percent(own.outputSent)} of command output sent against ${percent(other.outputSent)}`
        : ` for ${AGENT_TITLES[other.agent]}`;
    return [
      [name, (own.cost / other.cost).toFixed(2), `${millions(own.cost)} against ${millions(other.cost)}${whose}`],
    ];
  };
  return [
    ...row("Against the cheapest peer, on defaults", defaults.own, cheapest(defaults.peers)),
    ...row("Against the cheapest peer, with equal windows", equal.own, cheapest(equal.peers)),
    ...row("Against the cheapest peer, on defaults, with no log condensed", plain, cheapest(defaults.peers)),
    ...row("Against its own with no log condensed", defaults.own, plain),
  ];
}

export function markdownOf(results: Results): string {
  const parts = Object.entries(results);
  const costs = costRows(results);
  const speed = [...againstPeers(results.task?.task?.results), ...parts.flatMap(([, { measures }]) => measures)].map(
    ({ name, ratio, target, detail }) => [name, ratio.toFixed(2), target, ratio <= target ? "yes" : "**no**", detail],
  );
  const runs = parts.map(([, { command, date, machine }]) => [`\`${command}\``, date, machine]);
  return [
    ...(costs.length > 0 ? ["### Cost", table(["Carryover's bill", "Ratio", "Figures"], costs)] : []),
    ...chartedTasks(results).flatMap(([part, task]) => taskSection(part, task)),
    ...(speed.length > 0 ? ["### Speed", table(["What", "Ratio", "At most", "Met", "Figures"], speed)] : []),
    "### Where and when",
    table(["Command", "Date", "Machine"], runs),
  ].join("\n\n");
}
