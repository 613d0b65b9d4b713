import { PlainError } from "../base/errors";
import { startProcess } from "../workspace/runner";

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
    signal.throwIfAborted();
    const child = startProcess(ripgrep, [...COMMON_FLAGS, ...args], { cwd });
    signal.addEventListener("abort", child.kill);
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
    void child.exited.then((code) => {
      signal.removeEventListener("abort", child.kill);
      if (signal.aborted) return reject(signal.reason);
      // A blob's temporary file may vanish during the search, and a subagent may have no blobs.
      const harmless = lines.length > 0 || /\(os error 2\)|No files were searched/.test(complaint);
      if (code === 0 || code === 1 || harmless) resolve(lines);
      else reject(new PlainError(`The search failed: ${complaint.trim()}`));
    }, reject);
  });
}
