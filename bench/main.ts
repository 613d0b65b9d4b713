import { join } from "node:path";
import { parseArgs } from "node:util";
import { build, ROOT } from "../esbuild.mjs";
import { runBin } from "../scripts/run-bin";
import { messageOf } from "../src/core/base/errors";
import { longTask, measureScaling, type TaskOptions } from "./long-task";
import { timed } from "./measure";
import { writeDocument } from "./report/document";
import {
  merged,
  type PartResult,
  RESULTS_PATH,
  type Results,
  readResults,
  stamped,
  writeResults,
} from "./report/results";
import { markdownOf } from "./report/tables";
import { measureStartup } from "./startup";

const OUTDIR = join(ROOT, "node_modules", ".cache", "bench");
const EQUAL_WINDOW = 200_000;

type Options = TaskOptions & { agents?: string[] };

const PARTS: Record<string, (options: Options) => Promise<PartResult>> = {
  task: (options) => longTask("On each agent's defaults", options, options.agents),
  window: (options) =>
    longTask("With equal windows of 200,000 tokens", { ...options, window: EQUAL_WINDOW }, options.agents),
  logs: (options) => longTask("With logs that cannot be condensed", { ...options, plainLogs: true }, ["carryover"]),
  scaling: async (options) => ({ measures: await measureScaling(options) }),
  startup: async ({ cli }) => ({ measures: measureStartup(cli) }),
  search: async () => ({ measures: await (await import("./search")).measureSearch() }),
  recall: async () => ({ measures: await (await import("./recall")).measureRecall() }),
  notes: async () => ({ measures: await (await import("./notes")).measureNotes() }),
  tools: async ({ cli }) => ({ measures: await (await import("./tools")).measureTools(cli) }),
  view: async () => ({ measures: await (await import("./editor-chat")).measureChatView() }),
  activation: async () => ({ measures: await (await import("./editor-activation")).measureActivation() }),
};

function wholeNumber(option: string, text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new Error(`--${option} takes a whole number above 0, not "${text}".`);
  return Number(text);
}

/** In the order of `PARTS`, whatever order they ran in. */
function record(fresh: Results): void {
  const all = merged(readResults(), fresh);
  const results = Object.fromEntries(Object.keys(PARTS).flatMap((part) => (all[part] ? [[part, all[part]]] : [])));
  writeResults(results);
  runBin("@biomejs/biome", ["format", "--write", RESULTS_PATH]);
  writeDocument(results);
}

async function main(): Promise<void> {
  const text = { type: "string" } as const;
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { steps: text, seed: text, agents: text, dry: { type: "boolean" } },
  });
  const unknown = positionals.find((part) => !Object.hasOwn(PARTS, part));
  if (unknown) throw new Error(`There is no part "${unknown}". Choose from: ${Object.keys(PARTS).join(", ")}.`);
  const options: Options = {
    cli: join(OUTDIR, "cli.js"),
    steps: wholeNumber("steps", values.steps ?? "450"),
    seed: wholeNumber("seed", values.seed ?? "1"),
    agents: values.agents?.split(","),
  };
  await build({ targets: ["cli"], outdir: OUTDIR });

  const wanted = positionals.length > 0 ? positionals : Object.keys(PARTS);
  const fresh: Results = {};
  for (const [part, run] of Object.entries(PARTS).filter(([part]) => wanted.includes(part))) {
    console.log(`Measuring ${part}`);
    try {
      fresh[part] = stamped(await timed(part, () => run(options)), `npm run bench -- ${part}`);
    } catch (error) {
      console.error(`${part} failed, and keeps its last results: ${messageOf(error)}`);
      process.exitCode = 1;
      continue;
    }
    // A trial leaves the published figures alone.
    if (!values.steps && !values.seed && !values.dry) record(fresh);
  }
  console.log(`\n${markdownOf(fresh)}`);
}

main().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
