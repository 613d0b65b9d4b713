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
  wrongFiles: "wrong files",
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

const TASK_COLUMNS: Record<string, (result: Result) => string | number> = {
  Agent: ({ agent, version }) => `${AGENT_TITLES[agent]} ${version}`,
  "Wait, s": ({ waitS }) => waitS,
  Cost: ({ cost }) => `${(cost / 1e6).toFixed(2)}M`,
  Summaries: ({ summaries }) => summaries,
  Rereads: ({ rereads }) => rereads,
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
  return [`### ${heading}`, table(Object.keys(TASK_COLUMNS), rows), chart];
}

export function markdownOf(results: Results): string {
  const parts = Object.entries(results);
  const speed = parts
    .flatMap(([, { measures }]) => measures)
    .map(({ name, ratio, target, detail }) => [
      name,
      ratio.toFixed(2),
      target,
      ratio <= target ? "yes" : "**no**",
      detail,
    ]);
  const runs = parts.map(([, { command, date, machine }]) => [`\`${command}\``, date, machine]);
  return [
    ...parts.flatMap(([part, { task }]) => (task ? taskSection(part, task) : [])),
    ...(speed.length > 0 ? ["### Speed", table(["What", "Ratio", "At most", "Met", "Figures"], speed)] : []),
    "### Where and when",
    table(["Command", "Date", "Machine"], runs),
  ].join("\n\n");
}
