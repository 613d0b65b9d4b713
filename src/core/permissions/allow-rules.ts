import { EXACT_RULE } from "../tools/ask";
import { type Call, callsOf } from "./command-calls";

/** No argument makes these write or run anything. */
const READERS = new Set("cat cut diff du echo grep head ls pwd stat tail tr wc which".split(" "));
/** Everyday commands that "always allow" covers with any further arguments. */
const TASKS =
  /^(git (add|blame|commit|diff|log|show|status)|(npm|pnpm|yarn|bun) (test|run \w[\w:.-]*)|(cargo|go|dotnet) (build|check|clippy|fmt|test|vet)|(npx )?(jest|vitest|tsc|eslint)|(python3? -m )?pytest)(?= |$)/;

/** The rules that would have to be added for `line` to run unasked. Undefined if none would do. */
export function missingRules(line: string, allow: string[], shell: string): string[] | undefined {
  if (allow.some((rule) => rule.trim() === line.trim())) return [];
  const calls = callsOf(line, shell);
  if (!calls) return undefined;
  const missing = calls.filter((call) => !allow.some((rule) => covers(rule, call, shell)));
  const rules = missing.map((call) => ruleFor(call, shell));
  // A rule is offered only if it works, which one with a variable or a glob in it would not.
  const sound = missing.every((call, index) => covers(rules[index] ?? "", call, shell));
  return sound ? [...new Set(rules)] : undefined;
}

/** A rule covers the calls that begin with its words, except that one for reading with git does not let it write a file. */
function covers(rule: string, call: Call, shell: string): boolean {
  const exact = rule.trimEnd().endsWith(EXACT_RULE);
  const [words, ...more] = callsOf(rule.trim().replace(/ [$*]$/, ""), shell) ?? [];
  if (!words || more.length > 0 || (exact && words.length !== call.length)) return false;
  if (call[0] === "git" && mayNameOutput(call, words.length)) return false;
  return words.every((word, index) => word !== undefined && word === call[index]);
}

/** Before `--`, a word that only the shell can work out may turn into the option too. */
function mayNameOutput(call: Call, from: number): boolean {
  const takesIt = call.some((word) => /^(blame|diff|log|show)$/.test(word ?? ""));
  return call.some(
    (word, at) =>
      at >= from && (word === undefined ? takesIt && !call.slice(0, at).includes("--") : /^--output(=|$)/.test(word)),
  );
}

function ruleFor(call: Call, shell: string): string {
  if (READERS.has(call[0] ?? "")) return call[0] ?? "";
  const line = call.map(quoted).join(" ");
  const task = TASKS.exec(line)?.[0];
  return task && covers(task, call, shell) ? task : line + EXACT_RULE;
}

const quoted = (word = ""): string => (/^[\w./:=+@,-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
