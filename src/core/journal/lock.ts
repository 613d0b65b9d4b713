// The lock is a folder that holds one file, named for its owner. A claim is made ready beside it and renamed
// into place, which fails while the lock holds a file. A dead owner's file is removed by its own unique name, so
// that of two processes racing to take over, the slower cannot remove the faster one's claim.
import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { hostname, uptime } from "node:os";
import { join } from "node:path";
import { t } from "@vscode/l10n";
import { codeOf, messageOf, PlainError } from "../base/errors";

export const LOCK_FOLDER = "lock";

const OWNER = /^(?<pid>\d+)-(?<birth>\d+)-\w+@(?<host>.*)$/;
const MAX_TRIES = 20;
/** Clocks get adjusted, so a claim counts as made before the last boot only by this margin. */
const BOOT_MARGIN_MS = 60_000;

const thisHost = (): string => hostname().replace(/[^\w.-]/g, "_");

/** Who has the chat open, found without taking it. */
export function holderOf(folder: string): string | undefined {
  const lock = join(folder, LOCK_FOLDER);
  return ownersOf(lock)
    .map((owner) => describeIfAlive(owner, lock))
    .find(Boolean);
}

type Taken = { release(): void } | { heldBy: string };

/** `holder` is what others are told in place of this process's id. */
export function lockChat(folder: string, holder = ""): Taken {
  try {
    return takeLock(join(folder, LOCK_FOLDER), holder);
  } catch (error) {
    throw new PlainError(t("The chat could not be saved in {0}: {1}", folder, messageOf(error)));
  }
}

/** Takes the lock at the path `lock`, or says who has it. It never waits. */
export function takeLock(lock: string, holder = ""): Taken {
  const nonce = randomBytes(6).toString("hex");
  const claim = `${lock}-${nonce}`;
  try {
    const birth = process.platform === "linux" ? linuxStartTime(process.pid) : Date.now();
    const name = `${process.pid}-${birth ?? 0}-${nonce}@${thisHost()}`;
    mkdirSync(claim, { recursive: true, mode: 0o700 });
    writeFileSync(join(claim, name), holder, { mode: 0o600 });
    for (let tries = 1; ; tries++) {
      try {
        renameSync(claim, lock);
        return { release: () => vacate(lock, [name]) };
      } catch (error) {
        if (tries === MAX_TRIES) throw error;
      }
      const owners = ownersOf(lock);
      const heldBy = owners.map((owner) => describeIfAlive(owner, lock)).find(Boolean);
      if (heldBy) return { heldBy };
      vacate(lock, owners);
    }
  } finally {
    attempt(() => rmSync(claim, { recursive: true, force: true }));
  }
}

/** For steps that another process may have made pointless or impossible a moment ago. */
function attempt<Result>(step: () => Result): Result | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}

const ownersOf = (lock: string): string[] => attempt(() => readdirSync(lock)) ?? [];

function vacate(lock: string, owners: string[]): void {
  for (const owner of owners) attempt(() => rmSync(join(lock, owner)));
  attempt(() => rmdirSync(lock));
}

function describeIfAlive(owner: string, lock: string): string | undefined {
  const { pid, birth, host } = OWNER.exec(owner)?.groups ?? {};
  if (!pid || host === undefined) return undefined;
  if (host !== thisHost()) return t("process {0} on {1} (if that has ended, delete {2})", pid, host, lock);
  if (!isAlive(Number(pid), Number(birth))) return undefined;
  return attempt(() => readFileSync(join(lock, owner), "utf8")) || t("process {0} on {1}", pid, host);
}

/** `birth` tells the owner from a later process that got its id: its start time on Linux, else the claim's time. */
function isAlive(pid: number, birth: number): boolean {
  if (process.platform === "linux" && birth > 0) return linuxStartTime(pid) === birth;
  if (birth > 0 && birth < Date.now() - uptime() * 1000 - BOOT_MARGIN_MS) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

/** Undefined for a process that is gone, or dead and not yet reaped. See proc(5) for the fields. */
function linuxStartTime(pid: number): number | undefined {
  const stat = attempt(() => readFileSync(`/proc/${pid}/stat`, "latin1"));
  const fields = stat?.slice(stat.lastIndexOf(")") + 2).split(" ");
  return fields && fields[0] !== "Z" ? Number(fields[19]) : undefined;
}
