import { routineLines, TROUBLE } from "./log-lines";

const MIN_OMITTED = 5;
/** Lines kept on each side of one that reports trouble. */
const NEIGHBOURS = 2;
/** The end of a log holds its verdict. */
const LAST_LINES = 5;

/** Replaces the middle of each long run of passing or progress lines with their count. Undefined if there is none. */
export function condenseLog(log: string): string | undefined {
  const lines = log.split("\n");
  const routine = routineLines(lines);
  const omissible = [...routine].fill(false, -LAST_LINES);
  lines.forEach((line, index) => {
    if (!routine[index] && TROUBLE.test(line))
      omissible.fill(false, Math.max(0, index - NEIGHBOURS), index + NEIGHBOURS + 1);
  });

  const kept: string[] = [];
  for (let at = 0; at < lines.length; at++) {
    // The first line of a run stays, to show what the rest were like.
    kept.push(lines[at] ?? "");
    const run = omissible[at] ? omissible.indexOf(false, at) - at - 1 : 0;
    if (run < MIN_OMITTED) continue;
    kept.push(`[${run} similar lines omitted]`);
    at += run;
  }
  return kept.length < lines.length ? kept.join("\n") : undefined;
}
