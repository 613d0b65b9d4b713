// The files that a hook's command runs, so that its approval can end when one of them changes.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { onUnknownHost } from "../workspace/network-path";
import type { Hook } from "./hook-config";

const PROJECT_DIR =
  /\$\{CLAUDE_PROJECT_DIR(:-[^}]*)?\}|\$(env:)?(CLAUDE_PROJECT_DIR|PWD)\b|\$\(git rev-parse --show-toplevel\)/g;
const INTERPRETER =
  /^(\.|source|exec|env|(ba|da|z)?sh|node|deno|bun|tsx|npx|uvx?|python[\d.]*|py|ruby|perl|php|go|pwsh|powershell)(\.exe)?$/i;
const SCRIPT = /\.((ba|z)?sh|[cm]?[jt]s|py|rb|pl|php|ps1|cmd|bat)$/i;
/** Anything larger is a program that was installed, and is known by its size and time. */
const MAX_READ_BYTES = 2 ** 20;

/** Empty if the hook names no script. */
export async function fingerprintOf(hook: Pick<Hook, "command" | "args">, root: string): Promise<string> {
  const calls = hook.args
    ? [[hook.command, ...hook.args].map((word) => word.replace(PROJECT_DIR, "."))]
    : callsIn(hook.command);
  const sources = sourcesOf(calls, root);
  if (sources.length === 0) return "";
  const { createHash } = await import("node:crypto");
  return createHash("sha256").update(JSON.stringify(sources)).digest("hex");
}

/** Rough on purpose: a word too many costs nothing, as only files that exist count. */
function callsIn(line: string): string[][] {
  const calls: string[][] = [[]];
  for (const [word] of line
    .replace(PROJECT_DIR, ".")
    .matchAll(/[;&|()\n]|[<>]+\s*[^\s;&|)]+|("[^"]*"|'[^']*'|[^\s;&|()<>])+/g))
    if (/^[;&|()\n]$/.test(word)) calls.push([]);
    else if (!/^(>|\w+=|(if|then|else|do|!|\{)$)/.test(word)) calls.at(-1)?.push(word.replace(/^<\s*|["']/g, ""));
  // The argument of `sh -c` is a command line of its own.
  const inner = calls.flatMap((call) => call.filter((word, at) => call[at - 1] === "-c" && word.length < line.length));
  return [...calls, ...inner.flatMap(callsIn)];
}

function sourcesOf(calls: string[][], root: string, seen = new Set<string>()): string[] {
  let folder = root;
  return calls.flatMap(([program = "", ...args]) => {
    if (program === "cd") folder = resolve(folder, args[0] ?? "");
    if (onUnknownHost(folder, [root])) return [];
    if (program === "make") return [read(join(folder, "Makefile")) ?? ""];
    const named = /^(npm|pnpm|yarn|bun)$/.test(program)
      ? packageScripts(folder, args).filter((line) => !seen.has(line))
      : [];
    for (const line of named) seen.add(line);
    // Only an interpreter's first file is run. The others are data, which may change with every edit.
    const words = [program, ...args];
    const interpreter = words.findIndex((word) => INTERPRETER.test(basename(word)));
    const candidates = [/[\\/]/.test(program) ? [program] : [], interpreter < 0 ? [] : words.slice(interpreter + 1)];
    const scripts = candidates.flatMap((list) => {
      // A program of the system's is the user's own, and changes with each update.
      const paths = list.flatMap((word) => [resolve(folder, word), resolve(root, word)]);
      return paths.find((path) => path.startsWith(root) && read(path) !== undefined) ?? [];
    });
    const texts = scripts.flatMap(withHelpers).map((path) => `${path.slice(root.length)}\0${read(path)}`);
    return [...named, ...sourcesOf(named.flatMap(callsIn), folder, seen), ...texts];
  });
}

/** In a folder of hooks, the scripts share code. */
function withHelpers(script: string): string[] {
  const folder = dirname(script);
  if (!/hooks$/i.test(folder)) return [script];
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const helpers = names.filter((name) => SCRIPT.test(name) && !name.includes("node_modules"));
  return [script, ...helpers.sort().map((name) => join(folder, name))];
}

function packageScripts(folder: string, names: string[]): string[] {
  try {
    const { scripts } = JSON.parse(read(join(folder, "package.json")) ?? "");
    return names
      .flatMap((name) => [`pre${name}`, name, `post${name}`])
      .map((name) => scripts[name])
      .filter((line) => typeof line === "string");
  } catch {
    return [];
  }
}

function read(path: string): string | undefined {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) return undefined;
    return stats.size > MAX_READ_BYTES ? `${stats.size} ${stats.mtimeMs}` : readFileSync(path, "latin1");
  } catch {
    return undefined;
  }
}
