import { parseArgs } from "node:util";
import { buildCli } from "../support/cli";
import { badInput } from "./bad-input";
import { crashes } from "./crashes";
import { cutJournals, damagedLines } from "./damage";
import { fullDisk } from "./full-disk";
import { races } from "./races";
import { sequences } from "./sequences";

interface Part {
  count: number;
  /** Gives the figures, or throws. */
  run(count: number, seed: number, cli: string): Promise<string>;
}

const PARTS: Record<string, Part> = {
  kills: { count: 500, run: async (count, seed, cli) => JSON.stringify(await crashes(cli, count, seed)) },
  cuts: { count: 3000, run: async (count, seed) => `${await cutJournals(count, seed)} journals` },
  damage: { count: 20, run: async (count, seed) => `${await damagedLines(count, seed)} journals` },
  disk: { count: 100, run: (count, seed, cli) => fullDisk(cli, count, seed).then(() => `${count} rounds`) },
  races: { count: 100, run: (count, _seed, cli) => races(cli, count).then(() => `${count} rounds`) },
  input: { count: 1, run: (_count, _seed, cli) => badInput(cli) },
  sequences: { count: 5000, run: (count, seed) => sequences(count, seed).then(() => `${count} sequences`) },
};

const DEFAULTS = Object.entries(PARTS).map(([name, { count }]) => `${name}=${count}`);
const USAGE = `Usage: npm run stress -- [PART[=COUNT]]... [--seed N]\nBy default: ${DEFAULTS.join(" ")}`;

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({ allowPositionals: true, options: { seed: { type: "string" } } });
  const seed = Number(values.seed ?? 1);
  const chosen = (positionals.length > 0 ? positionals : DEFAULTS).map((word) => {
    const [, name = "", count] = /^(\w+)(?:=([1-9]\d*))?$/.exec(word) ?? [];
    const part = PARTS[name];
    if (!part || !Number.isInteger(seed)) throw new Error(USAGE);
    return { name, run: part.run, count: Number(count ?? part.count) };
  });
  const cli = buildCli();
  for (const { name, run, count } of chosen) {
    const start = performance.now();
    try {
      const figures = await run(count, seed, cli.path);
      console.log(`${name}: passed in ${Math.round((performance.now() - start) / 1000)} s, seed ${seed}: ${figures}`);
    } catch (error) {
      console.error(`${name}: FAILED, seed ${seed}\n`, error);
      process.exitCode = 1;
    }
  }
  cli.remove();
}

main().catch((error) => {
  console.error(error.message);
  process.exitCode = 2;
});
