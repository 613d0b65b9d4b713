import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { blobRefOf } from "../../src/core/journal/blobs";
import type { Entry } from "../../src/core/journal/entries";
import { JOURNAL_FILE } from "../../src/core/journal/journal";

/** Runs `work` with a new home and workspace. They are removed afterwards, unless it fails. */
export async function withScratch<Result>(
  work: (folders: { root: string; home: string; workspace: string }) => Promise<Result>,
): Promise<Result> {
  const root = realpathSync.native(mkdtempSync(join(tmpdir(), "carryover-stress-")));
  const [home, workspace] = [join(root, "home"), join(root, "workspace")];
  for (const folder of [home, workspace]) mkdirSync(folder);
  const result = await work({ root, home, workspace }).catch((error) => {
    console.error(`The files of this failure are kept in ${root}`);
    throw error;
  });
  rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  return result;
}

/** The entries that parse, read without the product's own code. */
export function storedEntries(folder: string): Entry[] {
  return readFileSync(join(folder, JOURNAL_FILE), "utf8")
    .split("\n")
    .flatMap((line) => {
      try {
        return [JSON.parse(line)];
      } catch {
        return [];
      }
    });
}

export const pathsUnder = (folder: string): string[] =>
  readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name));

export function assertWholeBlobs(home: string): void {
  for (const path of pathsUnder(home).filter((each) => /blobs.[0-9a-f]{64}$/.test(each)))
    assert.ok(path.endsWith(blobRefOf(readFileSync(path))), `${path} is half-written`);
}

/** Gives whole numbers below `limit`, the same ones for the same seed. */
export function seeded(seed: number): (limit: number) => number {
  let state = Math.imul(seed, 0x9e3779b1) | 1;
  return (limit) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) % limit;
  };
}
