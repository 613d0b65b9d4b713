import { TROUBLE } from "./lines";

const MIN_FOLD = 5;
/** Lines kept on each side of one that reports trouble. */
const NEIGHBOURS = 2;
/** The end of a log holds its verdict. */
const LAST_LINES = 5;

/** Lines that say only that something passed or moved on. Each pattern is narrow enough to miss source code and data. */
const ROUTINE = [
  /^\s*ok\s+(\d+ +(- +)?)?[\p{L}.][^=]*[^=;,{]$/u,
  /^\s*[✓✔√] /,
  /^\s*(\[ *)?(PASS|PASSED|OK)( *\])?:? +[\p{L}.][^=]*$/u,
  /^\s*(--- PASS:|=== (RUN|PAUSE|CONT)) /,
  /^\S+::.* PASSED( +\[ *\d+%\])?$/,
  /^test.* \.\.\. ok$/,
  /^\s*(Compiling|Checking|Downloaded|Downloading) \S+ v\d/,
  /^\s*(go: downloading|Downloading|Downloaded from|Collecting|Using cached|Requirement already satisfied:|Get:\d+|npm http fetch GET 200) /,
  /^(remote: )?(Counting|Compressing|Receiving|Resolving|Writing) (objects|deltas): +\d+%/,
  /^\[ *(\d+%|\d+\/\d+)\] (Building|Compiling|Linking|Built) /,
];

/** Longer lines carry more than a status. */
const MAX_ROUTINE = 300;

/** Replaces the middle of each long run of passing or progress lines with their count. Undefined if there is none. */
export function foldLog(log: string): string | undefined {
  const lines = log.split("\n");
  let inHunk = false;
  const foldable = lines.map((line, index) => {
    // The unchanged lines of a diff are source, whatever they look like.
    inHunk = line.startsWith("@@ -") || (inHunk && /^([ +\\-]|$)/.test(line));
    if (inHunk || index >= lines.length - LAST_LINES || line.length > MAX_ROUTINE) return false;
    return ROUTINE.some((pattern) => pattern.test(line));
  });
  lines.forEach((line, index) => {
    if (TROUBLE.test(line)) foldable.fill(false, Math.max(0, index - NEIGHBOURS), index + NEIGHBOURS + 1);
  });

  const kept: string[] = [];
  for (let at = 0; at < lines.length; at++) {
    // The first line of a run stays, to show what the rest were like.
    kept.push(lines[at] ?? "");
    const run = foldable[at] ? foldable.indexOf(false, at) - at - 1 : 0;
    if (run < MIN_FOLD) continue;
    kept.push(`[${run} similar lines folded]`);
    at += run;
  }
  return kept.length < lines.length ? kept.join("\n") : undefined;
}
