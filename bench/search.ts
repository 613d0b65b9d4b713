import { execFile } from "node:child_process";
import { linkSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { rgPath } from "@vscode/ripgrep";
import { DEFAULT_SETTINGS } from "../src/core/base/settings";
import { searchTool } from "../src/core/tools/search";
import { PathFinder } from "../src/core/workspace/find-paths";
import { Workspace } from "../src/core/workspace/workspace";
import { type Measure, median } from "./measure";

const FILES = 100_000;
const FILES_A_FOLDER = 20;
const ROUNDS = 11;
const TARGET = 1.5;
const WORDS = [
  "user",
  "order",
  "invoice",
  "session",
  "report",
  "button",
  "client",
  "parser",
  "queue",
  "theme",
  "cache",
];

/** Search and @-mention on a tree of 100,000 files, each as a multiple of the time that ripgrep alone takes. */
export async function measureSearch(): Promise<Measure[]> {
  const root = mkdtempSync(join(tmpdir(), "carryover-search-"));
  try {
    plantTree(root);
    const workspace = new Workspace({
      roots: [root],
      ripgrep: async () => rgPath,
      ignore: () => DEFAULT_SETTINGS.ignore,
    });
    const { signal } = new AbortController();
    const context = { callId: "bench", workspace, signal, budgetTokens: 12_000, progress() {} };
    const alone = (args: string[]) => async () =>
      (await promisify(execFile)(rgPath, ["--no-config", ...args, "."], { cwd: root, maxBuffer: 2 ** 28 })).stdout;
    const search = async () => (await (await searchTool.prepare({ pattern: "needle" }, context)).run()).text;
    // A new finder has no listing yet, as at the first keystroke.
    const mention = (query: string) => async () => (await new PathFinder(workspace).find(query)).join();
    return [
      await compare("Search, 200 matches", search, alone(["--line-number", "needle"]), "needle"),
      await compare("@-mention of a name", mention("invoiceparser"), alone(["--files"]), "invoice-parser"),
      await compare("@-mention of one letter", mention("s"), alone(["--files"]), "/src/"),
    ];
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

/** A folder's files are hard links to one, which takes a fraction of the time to lay out. */
function plantTree(root: string): void {
  const word = (n: number) => WORDS[Math.floor(n) % WORDS.length];
  const body = "export const value = compute(input, options);\n".repeat(20);
  for (let group = 0; group < FILES / FILES_A_FOLDER; group++) {
    const folder = join(
      root,
      "packages",
      `${word(group / 10)}-${Math.floor(group / 10)}`,
      "src",
      `${word(group)}${group}`,
    );
    const first = group * FILES_A_FOLDER;
    const file = (n: number) => join(folder, `${word(n)}-${word(n / WORDS.length)}${n}.ts`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(file(first), group % 500 ? body : `${body}// needle\n`);
    for (let n = first + 1; n < first + FILES_A_FOLDER; n++) linkSync(file(first), file(n));
  }
}

/** Takes turns, so that both sides meet the same load, and compares their medians. */
async function compare(name: string, ours: () => Promise<string>, alone: () => Promise<string>, expected: string) {
  const sides = [ours, alone].map((run) => ({ run, times: [] as number[] }));
  for (let round = 0; round < ROUNDS; round++)
    for (const { run, times } of sides) {
      const start = performance.now();
      const output = await run();
      times.push(performance.now() - start);
      if (!output.includes(expected)) throw new Error(`${name}: "${expected}" was not found.`);
    }
  const [mine = 0, base = 0] = sides.map(({ times }) => median(times));
  const detail = `${mine.toFixed(0)} ms against ${base.toFixed(0)} ms for ripgrep alone, on ${FILES} files`;
  return { name, ratio: mine / base, target: TARGET, detail };
}
