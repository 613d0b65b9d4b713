import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

/** A new folder holding `files`, by its real path. It is removed when the running test finishes. */
export function tempFolder(files: Record<string, string | Buffer> = {}): string {
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), "carryover-")));
  onTestFinished(() => rm(folder, { recursive: true, force: true, maxRetries: 20 }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}
