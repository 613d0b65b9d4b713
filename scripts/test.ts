// npm test -- [STAGE...] [FILE...]
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { findChromium } from "../test/e2e/support/browser";
import { runBin } from "./run-bin";

interface Count {
  passed: number;
  failed: number;
}

const REPORTS = "test-results";
const check = (ok: boolean): Count => ({ passed: Number(ok), failed: Number(!ok) });

function freshReport(name: string): string {
  const file = resolve(REPORTS, name);
  mkdirSync(REPORTS, { recursive: true });
  rmSync(file, { force: true });
  return file;
}

/** A run can fail outside any test, as when a file does not load. That counts as one failure. */
function counted<Report>(name: string, run: (file: string) => boolean, read: (report: Report) => Count): Count {
  const file = freshReport(`${name}.json`);
  const ok = run(file);
  if (!existsSync(file)) return check(false);
  const { passed, failed } = read(JSON.parse(readFileSync(file, "utf8")));
  return { passed, failed: ok ? failed : Math.max(1, failed) };
}

/** With a TypeScript that it does not know, dependency-cruiser reads no file and passes. So the files are counted. */
function importsAreSound(): boolean {
  const folders = ["src", "webview"];
  const file = freshReport("imports.txt");
  const ok = runBin("dependency-cruiser", [...folders, "--output-to", file], { bin: "depcruise" });
  if (!existsSync(file)) return false;
  const report = readFileSync(file, "utf8");
  console.log(report.trim());
  const sources = folders.flatMap((folder) => readdirSync(folder, { recursive: true, encoding: "utf8" }));
  const expected = sources.filter((name) => /\.tsx?$/.test(name)).length;
  const complete = Number(/(\d+) modules/.exec(report)?.[1]) >= expected;
  if (!complete) console.log(`There are ${expected} source files, so some were not checked.`);
  return ok && complete;
}

const STAGES: Record<string, (files: string[]) => Count> = {
  lint: () => check(runBin("@biomejs/biome", ["check", "--error-on-warnings", "."])),
  types: () => check(runBin("typescript", [])),
  imports: () => check(importsAreSound()),
  unused: () => check(runBin("knip", [])),
  unit: (files) =>
    counted<{ numPassedTests: number; numFailedTests: number }>(
      "unit",
      (file) => runBin("vitest", ["run", "--reporter=default", "--reporter=json", `--outputFile=${file}`, ...files]),
      (report) => ({ passed: report.numPassedTests, failed: report.numFailedTests }),
    ),
  e2e(files) {
    if (!findChromium()) runBin("@playwright/test", ["install", "chromium"]);
    return counted<{ stats: { expected: number; unexpected: number; flaky: number } }>(
      "e2e",
      (file) =>
        runBin("@playwright/test", ["test", "--reporter=list,json", ...files], {
          env: { PLAYWRIGHT_JSON_OUTPUT_FILE: file },
        }),
      ({ stats }) => ({ passed: stats.expected, failed: stats.unexpected + stats.flaky }),
    );
  },
};

const args = process.argv.slice(2);
const isStage = (word: string) => Object.hasOwn(STAGES, word);
const rest = args.filter((word) => !isStage(word));
const named = args.filter(isStage);
// A file alone picks its own stage.
if (named.length === 0 && rest.length > 0) named.push(rest.some((word) => word.includes("e2e")) ? "e2e" : "unit");

const results = Object.entries(STAGES)
  .filter(([name]) => named.length === 0 || named.includes(name))
  .map(([name, run]) => {
    console.log(`\n=== ${name} ===`);
    return { name, ...run(rest) };
  });
const total = (key: keyof Count) => results.reduce((sum, result) => sum + result[key], 0);
const failing = results.filter(({ failed }) => failed > 0).map(({ name }) => name);
console.log(failing.length > 0 ? `\nFailing: ${failing.join(", ")}` : "");
console.log(`${total("passed")} passed, ${total("failed")} failed`);
process.exitCode = failing.length > 0 ? 1 : 0;
