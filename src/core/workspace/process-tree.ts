import { spawn, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import type { Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { systemProgram } from "./shell-kind";

const WINDOWS = process.platform === "win32";
/** How long a process has to clean up before it is killed outright. */
const GRACE_MS = 1000;
const POLL_MS = 20;

interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
}

/** Ends a process and all that it started. Those that lead or share its process group are found even once orphaned. */
export async function endProcessTree(pid: number): Promise<void> {
  let left = terminate(pid);
  for (let waited = 0; left.length > 0 && waited < 2 * GRACE_MS; waited += POLL_MS) {
    if (waited >= GRACE_MS) for (const member of left) signal(member, "SIGKILL");
    await sleep(POLL_MS);
    left = treeOf([pid, ...left]);
  }
}

/** Whether a command whose shell has ended left processes behind. Windows cannot tell. */
export const groupIsAlive = (pid: number): boolean => !WINDOWS && signal(-pid, 0) && treeOf([pid]).length > 0;

const guarded = new Set<number>();
let watchdog: Writable | undefined;

/** Makes sure that a process group ends with this process, however that ends. Gives the way to lift the guard. */
export function endWithHost(pid: number): () => void {
  if (!process.listeners("exit").includes(terminateGuarded)) process.on("exit", terminateGuarded);
  guarded.add(pid);
  tellWatchdog();
  return () => {
    guarded.delete(pid);
    tellWatchdog();
  };
}

function terminateGuarded(): void {
  for (const pid of guarded) terminate(pid);
}

/** Its input ends when we do, even by `kill -9`. It then ends the groups on the last line that it was sent. */
const WATCHDOG = `while read -r line; do groups=$line; done
[ -n "$groups" ] && { kill -s TERM -- $groups; sleep 1; kill -s KILL -- $groups; }`;

function tellWatchdog(): void {
  if (WINDOWS) return;
  if (!watchdog?.writable) {
    const env = { PATH: process.env.PATH };
    const child = spawn("/bin/sh", ["-c", WATCHDOG], {
      cwd: "/",
      env,
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    });
    // Without a watchdog, commands still run, and still end on an orderly exit.
    child.on("error", () => {}).unref();
    watchdog = child.stdin.on("error", () => {});
  }
  watchdog.write(`${[...guarded].map((pid) => -pid).join(" ")}\n`);
}

/** Asks the tree to end, and gives the processes that may still be running. */
function terminate(pid: number): number[] {
  if (WINDOWS) {
    spawnSync(systemProgram("taskkill.exe"), ["/pid", String(pid), "/t", "/f"], { windowsHide: true });
    // A policy may forbid taskkill.
    signal(pid, "SIGKILL");
    return [];
  }
  const tree = treeOf([pid]);
  for (const member of tree) signal(member, "SIGTERM");
  return tree;
}

function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

/** The live processes among `seeds`, their descendants, and the members of groups that any of these lead. */
function treeOf(seeds: number[]): number[] {
  const table = processTable();
  const tree = new Set(seeds);
  for (const member of tree)
    for (const { pid, parent, group } of table) if (parent === member || group === member) tree.add(pid);
  return table.map(({ pid }) => pid).filter((pid) => tree.has(pid));
}

function processTable(): ProcessRow[] {
  // Slim Linux containers have no `ps`.
  const lines =
    process.platform === "linux"
      ? readdirSync("/proc").flatMap(procLine)
      : spawnSync("/bin/ps", ["-Ao", "pid=,state=,ppid=,pgid="], { encoding: "utf8" }).stdout.split("\n");
  return lines.flatMap((line) => {
    const [pid, state, parent, group] = line.trim().split(/\s+/, 4);
    return !state || state.startsWith("Z") ? [] : { pid: Number(pid), parent: Number(parent), group: Number(group) };
  });
}

/** The kernel's flag for a process that has closed its files and is about to be a zombie. */
const PF_EXITING = 4;

/** A line of /proc/PID/stat, less the program's name, begins with the same fields as one from `ps`. */
function procLine(name: string): string[] {
  if (!/^\d+$/.test(name)) return [];
  try {
    const line = readFileSync(`/proc/${name}/stat`, "latin1").replace(/ \(.*\)/s, "");
    return Number(line.split(" ", 8)[7]) & PF_EXITING ? [] : [line];
  } catch {
    // It ended meanwhile.
    return [];
  }
}
