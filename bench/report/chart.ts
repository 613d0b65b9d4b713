import type { AgentName } from "../task/agents";
import type { Result } from "../task/match";
import { AGENT_TITLES } from "./tables";

const [WIDTH, HEIGHT, LEFT, RIGHT] = [800, 500, 60, 775];
/** Told apart also with the common kinds of colour blindness. */
const COLOURS: Record<AgentName, string> = {
  carryover: "#0072b2",
  "claude-code": "#d55e00",
  pi: "#009e73",
  opencode: "#cc79a7",
};

/** Round values from 0 to at least `most`. */
function ticksTo(most: number): number[] {
  const power = 10 ** Math.floor(Math.log10(Math.max(most, 5) / 5));
  const step = [1, 2, 5, 10].map((times) => times * power).find((size) => size * 5 >= most) ?? power;
  return Array.from({ length: Math.max(1, Math.ceil(most / step)) + 1 }, (_, at) => at * step);
}

const label = (x: number, y: number, text: string | number, attributes = ""): string =>
  `<text x="${x.toFixed(1)}" y="${y.toFixed(1)}" ${attributes}>${text}</text>`;

function panel(title: string, top: number, bottom: number, series: { agent: AgentName; values: number[] }[]): string[] {
  const requests = Math.max(...series.map(({ values }) => values.length));
  const ticks = ticksTo(Math.max(...series.flatMap(({ values }) => values)));
  const x = (request: number) => LEFT + (request / requests) * (RIGHT - LEFT);
  const y = (value: number) => bottom - (value / Math.max(...ticks)) * (bottom - top);
  const line = ({ agent, values }: (typeof series)[number]) => {
    const points = values.map((value, at) => `${x(at).toFixed(1)},${y(value).toFixed(1)}`).join(" ");
    return `<polyline fill="none" stroke="${COLOURS[agent]}" stroke-width="${agent === "carryover" ? 2.5 : 1.5}" points="${points}"/>`;
  };
  return [
    label(LEFT, top - 12, title, 'font-weight="bold"'),
    ...ticks.flatMap((tick) => [
      `<path stroke="#ddd" d="M${LEFT} ${y(tick).toFixed(1)}H${RIGHT}"/>`,
      label(LEFT - 8, y(tick) + 4, tick, 'text-anchor="end"'),
    ]),
    ...ticksTo(requests)
      .filter((tick) => tick <= requests)
      .map((tick) => label(x(tick), bottom + 16, tick, 'text-anchor="middle"')),
    ...series.toReversed().map(line),
  ];
}

function runningTotal(values: number[]): number[] {
  let total = 0;
  return values.map((value) => {
    total += value;
    return total;
  });
}

export function chartOf(results: Result[]): string {
  const sizes = results.map(({ agent, trace }) => ({ agent, values: trace.kiloTokens }));
  const waits = results.map(({ agent, trace }) => ({ agent, values: runningTotal(trace.waits) }));
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${HEIGHT}" font-family="sans-serif" font-size="13" fill="#222">`,
    "<title>Context size and time spent waiting for summaries</title>",
    `<rect width="${WIDTH}" height="${HEIGHT}" fill="#fff"/>`,
    ...results.flatMap(({ agent }, at) => [
      `<rect x="${LEFT + at * 130}" y="16" width="18" height="4" fill="${COLOURS[agent]}"/>`,
      label(LEFT + at * 130 + 24, 22, AGENT_TITLES[agent]),
    ]),
    ...panel("Context, thousands of tokens", 62, 270, sizes),
    ...panel("Waiting for summaries so far, simulated seconds", 330, 455, waits),
    label((LEFT + RIGHT) / 2, HEIGHT - 10, "Request", 'text-anchor="middle"'),
    "</svg>\n",
  ].join("\n");
}
