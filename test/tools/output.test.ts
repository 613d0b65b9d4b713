import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { estimateTokens } from "../../src/core/base/tokens";
import { capOutput } from "../../src/core/tools/cap-output";
import { condenseLog } from "../../src/core/tools/condense-log";
import { numbered } from "./harness";

test("output that fits is not touched", () => {
  expect(capOutput("short\n", 10, "recall id 1")).toBe("short\n");
});

test("a cut keeps the head, the tail and a failure among many warnings, and points to the rest", () => {
  const warnings = (from: number) => numbered(2000, (n) => `warning: unused variable v${from + n}`);
  const log = `first\n${warnings(0)}TypeError: x is undefined\n  at run (a.ts:3)\n${warnings(2000)}last`;
  const capped = capOutput(log, 400, "recall id 7");
  expect(capped).toMatch(/^first\n.*\[\d+ lines cut; recall id 7\].*TypeError: x is undefined\n {2}at run.*\nlast$/s);
});

test("an error in the middle of one huge line is shown", () => {
  const filler = "x".repeat(2e6);
  expect(capOutput(`${filler} fatal: no space ${filler}`, 400, "recall id 7")).toContain("fatal: no space");
});

test("a cut never exceeds its budget or splits a character", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "\n", "😀", "語", "error ", "{"), maxLength: 2000, size: "max" });
  const property = fc.property(text, fc.integer({ min: 20, max: 500 }), (output, tokens) => {
    const capped = capOutput(output, tokens, "recall id 7");
    expect(estimateTokens(capped)).toBeLessThanOrEqual(tokens);
    expect(capped.isWellFormed()).toBe(true);
    if (capped !== output) expect(capped).toContain("recall id 7");
  });
  return fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  "ok # - parses a date",
  "ok  \texample.com/pkg#\t0.01s",
  "  ✓ adds item # (2 ms)",
  "PASS src/a#.test.ts",
  "tests/test_a.py::test_# PASSED [ 10%]",
  "test parser::case_# ... ok",
  "   Compiling crate# v1.0.2",
  "go: downloading example.com/m# v1.2.0",
])("a run of %j is condensed, but not near a failure or the end", (shape) => {
  const run = (from: number) => numbered(50, (n) => shape.replace("#", String(from + n)));
  const lines = `${run(0)}FAIL the one that matters\n${run(50)}done`.split("\n");
  expect(condenseLog(lines.join("\n"))?.split("\n")).toEqual([
    lines[0],
    "[47 similar lines omitted]",
    ...lines.slice(48, 54),
    "[43 similar lines omitted]",
    ...lines.slice(-5),
  ]);
});

test.each([
  ["source", "ok = check(#)"],
  ["Go source", "\tok := seen[#]"],
  ["declarations", "  ok bool#;"],
  ["constants", "PASS = #"],
  ["data", "ok\t#\t42"],
  ["CSV", "PASS,#,alice"],
  ["a listing", "-rw-r--r-- 1 me me 12 Jan 1 ok #.txt"],
  ["grep output", "run.log:#:ok 1 - parses"],
  ["passing lines that warn", "✓ case # (warning: slow)"],
])("%s is never condensed", (_, shape) => {
  expect(condenseLog(numbered(50, (n) => shape.replace("#", String(n))))).toBeUndefined();
});

test("the context lines of a diff are never condensed", () => {
  expect(condenseLog(`@@ -1,50 +1,51 @@\n${numbered(50, (n) => ` ✓ item ${n}`)}+✓ new\n`)).toBeUndefined();
});

// What each runner printed for 120 tests. Three fail, and all the others have "error" and "fails" in their names.
const RUNNERS = ["node-tap", "node-spec", "vitest", "jest", "pytest", "go", "cargo"];
const logOf = (runner: string) => readFileSync(new URL(`logs/${runner}.txt`, import.meta.url), "utf8");

function expectEveryFailure(sent: string): void {
  for (const name of ["alpha", "beta", "gamma"]) {
    expect(sent).toMatch(new RegExp(`totals[ _]?${name}`, "i"));
    expect(sent).toContain(`got-${name}`);
    expect(sent).toContain(`want-${name}`);
  }
  expect(sent.match(/reports.?(an )?error/gi)?.length ?? 0).toBeLessThan(40);
}

test.each(RUNNERS)("a log of %s keeps every failure with its diff, when condensed and when cut", (runner) => {
  const log = logOf(runner);
  const condensed = condenseLog(log) ?? log;
  expectEveryFailure(condensed);
  expectEveryFailure(capOutput(condensed, 2000, "recall id 7"));
  const noise = numbered(3000, (n) => `Error: request ${n} was refused, as the test meant it to be`);
  expectEveryFailure(capOutput(noise + condensed + noise, 4000, "recall id 7"));
});
