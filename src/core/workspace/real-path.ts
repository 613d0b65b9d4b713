import { readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { codeOf } from "../base/errors";

const MAX_LINKS = 40;

/** Resolves every symlink of an absolute path, also where the file, or a link's target, does not exist yet. */
export function realPath(path: string, links = 0): string {
  if (links > MAX_LINKS) throw Object.assign(new Error("Too many symbolic links"), { code: "ELOOP" });
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (codeOf(error) !== "ENOENT" || dirname(path) === path) throw error;
  }
  const folder = realPath(dirname(path), links);
  const file = join(folder, basename(path));
  const target = linkTarget(file);
  return target === undefined ? file : realPath(resolve(folder, target), links + 1);
}

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}
