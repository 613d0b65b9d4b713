// What a command line may do, for rules that restrict. Allow rules take the opposite side: see command-calls.ts.
import { type Command, parse, type Redirect } from "unbash";
import { shellKind } from "../workspace/shell-kind";

interface Reach {
  /** Each call in the line, also as it reads without its wrappers and its program's folder. */
  commands: string[];
  /** Words that may name a file that is read. */
  reads: string[];
  writes: string[];
}

const words = (list: string): Set<string> => new Set(list.split(" "));
/** Programs that run the command in their arguments. */
const WRAPPERS = words("builtin command doas env exec find nice nohup npx stdbuf sudo time timeout watch xargs");
/** Programs that run a script in one argument. */
const SHELLS = words("bash cmd dash eval fish powershell pwsh sh zsh");
/** Programs that change every file that they are given. */
const WRITERS = words("chmod mv rm rmdir tee touch truncate");
const MAX_WRAPPER_WORDS = 30;
const MAX_NESTED_SHELLS = 3;

export function reachOf(line: string, shell: string): Reach {
  const reach: Reach = { commands: [line.trim()], reads: [], writes: [] };
  addLine(reach, line, shellKind(shell) === "posix", 0);
  return reach;
}

function addLine(reach: Reach, line: string, posix: boolean, depth: number): void {
  const calls = (posix && parsedCalls(line, reach)) || roughCalls(line);
  for (const call of calls) {
    const starts = WRAPPERS.has(programOf(call[0])) ? Math.min(call.length, MAX_WRAPPER_WORDS) : 1;
    for (let start = 0; start < starts; start++) {
      const [name = "", ...args] = call.slice(start);
      const program = programOf(name);
      reach.commands.push([name, ...args].join(" "), [program, ...withoutGitOptions(program, args)].join(" "));
      for (const path of writtenBy(program, args)) reach.writes.push(path);
      const script = args.slice(args.findIndex((word) => /^[-/](\w*c|command)$/i.test(word)) + 1).join(" ");
      if (SHELLS.has(program) && depth < MAX_NESTED_SHELLS) {
        addLine(reach, script, posix, depth + 1);
        break;
      }
    }
    for (const word of call.slice(1)) reach.reads.push(word.replace(/^--[\w-]+=/, ""));
  }
}

/** Every call anywhere in the syntax tree. Undefined if the line does not parse. */
function parsedCalls(line: string, reach: Reach): string[][] | undefined {
  const calls: string[][] = [];
  try {
    const script = parse(line);
    // The parser builds nodes on demand, and serialising is its one walk over all of them.
    JSON.stringify(script, function (this: Record<string, Command | Redirect | undefined>, key, value) {
      const node = this[key];
      if (node?.type === "Command" && node.name)
        calls.push([node.name, ...node.args].map((word) => (word.type === "Word" ? word.value : word.text)));
      if (node?.type === "Redirect" && node.target && !/^[\d-]$/.test(node.target.value))
        reach[node.operator === "<" ? "reads" : "writes"].push(node.target.value);
      return value;
    });
    return script.errors?.length ? undefined : calls;
  } catch {
    return undefined;
  }
}

const roughCalls = (line: string): string[][] =>
  line.split(/[;&|(){}`\r\n]+/).map((call) => call.replace(/["']/g, "").split(/\s+/).filter(Boolean));

const programOf = (name = ""): string => (name.split(/[\\/]/).at(-1) ?? "").replace(/\.(exe|cmd)$/i, "");

/** `git -C app push` is a `git push`. */
function withoutGitOptions(program: string, args: string[]): string[] {
  let at = 0;
  while (program === "git" && args[at]?.startsWith("-")) at += /^-c$/i.test(args[at] ?? "") ? 2 : 1;
  return args.slice(at);
}

function writtenBy(program: string, args: string[]): string[] {
  if (program === "cp") return args.slice(-1);
  const inPlace = program === "sed" && args.some((word) => /^(-\w*i|--in-place)/.test(word));
  return inPlace || WRITERS.has(program) ? args : [];
}
