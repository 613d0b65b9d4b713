// What the lines of a build or test log are, by the fixed forms in which tools print them.

/** A line that may report a fault. It errs towards yes. */
export const TROUBLE =
  /error|exception|warn|fail|fatal|panic|traceback|assert|denied|refused|timed out|segmentation|\bnot ok\b|\bERR\b|[✗✘✖×❌]|エラー|失敗|警告/i;

/** How test runners and compilers open the report of a failure. Its diff or cause follows. */
export const FAILURE =
  /^\s*(not ok\b|[✗✘✖✕×❌] |● (?!Console$)|(--- )?FAIL(ED)?\b|_{3,} .* _{3,}$|---- .* ----$|E {3}|thread '.*panicked|panic: |error(\[\w+\]): |Traceback \()/;

/** Lines that say only that something passed or moved on. Each pattern is narrow enough to miss source code and data. */
const ROUTINE = [
  /^\s*ok\s+(\d+ +(- +)?)?[\p{L}.][^=]*[^=;,{]$/u,
  /^\s*(ok \d+ - |# Subtest: |1\.\.\d+$)/,
  /^\s*[✓✔√▶] /,
  /^\s*(\[ *)?(PASS|PASSED|OK)( *\])?:? +[\p{L}.][^=]*$/u,
  /^\s*(--- PASS:|=== (RUN|PAUSE|CONT)) /,
  /^\S+::.* PASSED( +\[ *\d+%\])?$/,
  /^test.* \.\.\. ok$/,
  /^\s*(Compiling|Checking|Downloaded|Downloading) \S+ v\d/,
  /^\s*(go: downloading|Downloading|Downloaded from|Collecting|Using cached|Requirement already satisfied:|Get:\d+|npm http fetch GET 200) /,
  /^(remote: )?(Counting|Compressing|Receiving|Resolving|Writing) (objects|deltas): +\d+%/,
  /^\[ *(\d+%|\d+\/\d+)\] (Building|Compiling|Linking|Built) /,
];
/** What node:test prints under each passing test. */
const TAP_DETAIL = /^\s+(---|\.\.\.|duration_ms: [\d.]+|type: '\w+')$/;
/** Longer lines carry more than a status. */
const MAX_ROUTINE = 300;

/** Which lines are routine. A passing test is, whatever its name says. */
export function routineLines(lines: string[]): boolean[] {
  const routine: boolean[] = [];
  let inHunk = false;
  for (const line of lines) {
    // The unchanged lines of a diff are source, whatever they look like.
    inHunk = line.startsWith("@@ -") || (inHunk && /^([ +\\-]|$)/.test(line));
    const plain = !inHunk && line.length <= MAX_ROUTINE && !/\bwarning:/i.test(line);
    routine.push(plain && (ROUTINE.some((form) => form.test(line)) || (!!routine.at(-1) && TAP_DETAIL.test(line))));
  }
  // Between passing tests, a line that stands further left than the next is the title of their group.
  for (let at = 1; at < lines.length - 1; at++) {
    if (routine[at] || !routine[at - 1] || !routine[at + 1]) continue;
    const [line = "", next = ""] = lines.slice(at, at + 2);
    routine[at] = /^ +\p{L}[^:]*$/u.test(line) && line.search(/\S/) < next.search(/\S/) && !FAILURE.test(line);
  }
  return routine;
}
