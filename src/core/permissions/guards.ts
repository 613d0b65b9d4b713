// The `permissions.deny` and `permissions.ask` rules of Claude Code's settings files. They only ever restrict.
import { homedir } from "node:os";
import { isAbsolute, join, parse, relative, sep } from "node:path";
import { t } from "@vscode/l10n";
import ignore from "ignore";
import { realPath } from "../workspace/real-path";

export interface GuardSource {
  effect: "deny" | "ask";
  /** As written, such as `Bash(git push:*)`. */
  rule: string;
  /** The settings file, as the user knows it. */
  file: string;
  /** The workspace folder that `./path` starts at. */
  root: string;
  /** The folder that `/path` starts at. */
  base: string;
}

type Subject = "read" | "edit" | "command" | "fetch" | "mcp" | "tool";

export interface Guard extends GuardSource {
  subject: Subject;
  /** Takes an absolute path, a command, a host, `server__tool` or `tool(argument)`, by `subject`. */
  matches(value: string): boolean;
  /** Of a rule about paths: where it starts, and the gitignore pattern below that, which may be empty. */
  places?: { path: string; below: string }[];
}

const SUBJECTS: Record<string, Subject> = {
  read: "read",
  grep: "read",
  glob: "read",
  ls: "read",
  edit: "edit",
  write: "edit",
  multiedit: "edit",
  notebookedit: "edit",
  bash: "command",
  powershell: "command",
  webfetch: "fetch",
};
/** Claude Code's names for the tools that a rule can switch off by name. */
const TOOLS: Record<string, string> = {
  grep: "search",
  glob: "list_files",
  ls: "list_files",
  agent: "agent",
  task: "agent",
  skill: "skill",
  askuserquestion: "ask_user",
  websearch: "web_search",
};
/** Carryover cannot do these, so a rule against them holds as it is. */
const ABSENT = ["notebookedit"];

/** Undefined for a rule that cannot be understood. */
export function parseGuard(source: GuardSource): Guard | undefined {
  const [, written = "", inner = ""] = /^([\w*.-]+)\s*(?:\((.*)\))?$/s.exec(source.rule.trim()) ?? [];
  const name = written.toLowerCase();
  const argument = inner.trim() === "*" ? "" : inner.trim();
  const guard = (subject: Subject, matches: Guard["matches"]): Guard => ({ ...source, subject, matches });
  if (name === "*") return guard("tool", () => true);
  if (name.startsWith("mcp__")) {
    const tool = name.slice("mcp__".length);
    return guard("mcp", (value) => [tool, `${tool}__*`].some((pattern) => fits(pattern, value.toLowerCase())));
  }
  if (!argument && ABSENT.includes(name)) return guard("tool", () => false);
  const subject = Object.hasOwn(SUBJECTS, name) ? SUBJECTS[name] : undefined;
  if (Object.hasOwn(TOOLS, name) && !(subject && argument)) {
    const pattern = `${TOOLS[name]}(${argument.replace(/[: ]\*$/, "").toLowerCase() || "*"})`;
    return guard("tool", (value) => fits(pattern, value.toLowerCase()));
  }
  if (subject === "read" || subject === "edit") return { ...source, subject, ...pathRule(argument || "//**", source) };
  if (subject === "command") return guard(subject, commandRule(argument || "*"));
  if (subject !== "fetch" || !/^(domain:|$)/i.test(argument)) return undefined;
  const domain = argument.slice("domain:".length).trim().toLowerCase() || "*";
  return guard(subject, (host) => fits(domain, host.toLowerCase().replace(/\.?(:\d+)?$/, "")));
}

export const whyUnsupported = (rule: string): string | undefined =>
  parseGuard({ effect: "deny", rule, file: "", root: homedir(), base: homedir() })
    ? undefined
    : t("{0} is not a rule that Carryover understands, so it has no effect.", rule);

/** The first rule that matches one of `values`. One that denies wins over one that asks. */
export function findGuard(guards: Guard[], values: Partial<Record<Subject, string[]>>): Guard | undefined {
  const matching = guards.filter((guard) => values[guard.subject]?.some(guard.matches));
  return matching.find(({ effect }) => effect === "deny") ?? matching[0];
}

/** `git push:*` and `git push *` also match `git push`, but not `git pushd`. */
function commandRule(written: string): Guard["matches"] {
  const pattern = written.replace(/:\*$/, " *").replace(/\s+/g, " ");
  return (command) => fits(pattern, command) || (pattern.endsWith(" *") && fits(pattern.slice(0, -2), command));
}

/** A gitignore pattern. One without a folder in it matches at any depth. */
function pathRule(written: string, { root, base }: GuardSource): Pick<Guard, "matches" | "places"> {
  const [start = ""] = /^(\/\/|~\/|\.\/|\/)/.exec(written) ?? [];
  const from = { "//": parse(root).root, "~/": homedir(), "/": base }[start] ?? root;
  // On Windows, `//c/Users` stands for `C:\Users`.
  const drive = process.platform === "win32" && start === "//" ? /^\/\/([a-z])\//i.exec(written) : null;
  const rest = written.slice(drive?.[0].length ?? start.length);
  const anyDepth = (start === "" || start === "./") && !rest.replace(/\/$/, "").includes("/");
  const pattern = anyDepth ? `**/${rest}` : rest;
  // Paths are judged with symlinks resolved, so the rule has to follow those in its own fixed part too.
  const parts = pattern.split("/");
  const firstOpen = parts.findIndex((part) => part === "" || /[*?[\\]/.test(part));
  const fixed = firstOpen < 0 ? parts.length : firstOpen;
  const named = join(drive ? `${drive[1]}:\\` : from, ...parts.slice(0, fixed));
  const tail = parts.slice(fixed).join("/");
  const places = [...new Set([named, resolved(named)])];
  const below = ignore({ allowRelativePaths: true }).add(`/${tail}`);
  return {
    places: places.map((path) => ({ path, below: tail === "**" ? "" : tail })),
    matches: (path) =>
      places.some((place) => {
        const inner = relative(place.toLowerCase(), path.toLowerCase()).replaceAll(sep, "/");
        if (inner === ".." || inner.startsWith("../") || isAbsolute(inner)) return false;
        return tail === "" || tail === "**" || (inner !== "" && below.ignores(inner));
      }),
  };
}

function resolved(path: string): string {
  try {
    return realPath(path);
  } catch {
    return path;
  }
}

/** Whether `text` is `pattern`, in which `*` stands for any text. A regular expression could take exponential time. */
function fits(pattern: string, text: string): boolean {
  const [first = "", ...middle] = pattern.split("*");
  const last = middle.pop();
  if (last === undefined) return text === first;
  let at = text.startsWith(first) ? first.length : -1;
  for (const part of middle) {
    const found = at < 0 ? -1 : text.indexOf(part, at);
    at = found < 0 ? -1 : found + part.length;
  }
  return at >= 0 && text.length - last.length >= at && text.endsWith(last);
}
