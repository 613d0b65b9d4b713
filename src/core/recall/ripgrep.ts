import { spawn } from "node:child_process";
import { PlainError } from "../base/errors";

const COMMON_FLAGS = ["--no-config", "--no-ignore", "--text", "--encoding=none", "--path-separator=/"];

export function searchFlags(patterns: string[]): string[] {
  // ASCII word boundaries, as in JavaScript, also keep ripgrep on its fast path.
  const ascii = (pattern: string) => pattern.replace(/\\./g, (pair) => (pair === "\\b" ? "(?-u:\\b)" : pair));
  return ["--ignore-case", ...patterns.map((pattern) => `--regexp=${ascii(pattern)}`)];
}

/** What ripgrep prints about stored chats. Past `most` lines it aborts `tooMany`, which ends every run that shares it. */
export function linesFrom(
  args: string[],
  { ripgrep, cwd, signal }: { ripgrep: string; cwd: string; signal: AbortSignal },
  most = Number.POSITIVE_INFINITY,
  tooMany = new AbortController(),
): Promise<string[]> {
  return new Promise((resolve, reject) => {
    const child = spawn(ripgrep, [...COMMON_FLAGS, ...args], {
      cwd,
      env: {},
      stdio: ["ignore", "pipe", "pipe"],
      signal,
      windowsHide: true,
    });
    tooMany.signal.addEventListener("abort", () => {
      child.kill();
      resolve([]);
    });
    const lines: string[] = [];
    let partial = "";
    let complaint = "";
    child.stdout.setEncoding("latin1").on("data", (text: string) => {
      const parts = (partial + text).split("\n");
      partial = parts.pop() ?? "";
      if (lines.push(...parts) > most) tooMany.abort();
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      complaint += text;
    });
    child.on("error", reject).on("close", (code) => {
      // A blob's temporary file may vanish during the search, and a subagent may have no blobs.
      const harmless = lines.length > 0 || /\(os error 2\)|No files were searched/.test(complaint);
      if (code === 0 || code === 1 || harmless) resolve(lines);
      else reject(new PlainError(`The search failed: ${complaint.trim()}`));
    });
  });
}
