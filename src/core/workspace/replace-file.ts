import { accessSync, chmodSync, chownSync, constants, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import stubborn from "stubborn-fs";

/** On Windows an indexer or a virus scanner holds a file for a moment, and a rename over it fails meanwhile. */
const HELD_MS = process.platform === "win32" ? 2000 : 0;

/**
 * Writes all of `bytes` or nothing, keeping the file's mode and owner. write-file-atomic is not used because it
 * ignores a short write, and so swaps in a cut-off file when the disk fills.
 */
export function replaceFile(path: string, bytes: Uint8Array | string, newMode?: number): void {
  const old = statSync(path, { throwIfNoEntry: false });
  // A rename would succeed on a read-only file.
  if (old) accessSync(path, constants.W_OK);
  else mkdirSync(dirname(path), { recursive: true });
  const draft = join(dirname(path), `.carryover-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
  try {
    writeFileSync(draft, bytes, { flag: "wx", mode: old?.mode ?? newMode, flush: true });
    if (old) {
      keepOwner(draft, old);
      chmodSync(draft, old.mode);
    }
    stubborn.retry.renameSync({ timeout: HELD_MS })(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

function keepOwner(path: string, { uid, gid }: { uid: number; gid: number }): void {
  try {
    chownSync(path, uid, gid);
  } catch {
    // Only root may give a file away.
  }
}
