// The workspace folders in which a chat has run, so that it is still found after one is renamed or moved.
import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod/mini";
import { replaceFile } from "../workspace/replace-file";

const PLACES_FILE = "places.json";
/** Each folder's path, with what tells it from others under any name. */
const shape = z.record(z.string(), z.string());

/** A rename keeps a folder's inode. The birth time rules out a new folder that was given a deleted one's. */
function identityOf(folder: string): string | undefined {
  const stats = statSync(folder, { throwIfNoEntry: false, bigint: true });
  return stats && `${stats.ino} ${stats.birthtimeNs}`;
}

function placesOf(chatFolder: string): Record<string, string> {
  try {
    return shape.parse(JSON.parse(readFileSync(join(chatFolder, PLACES_FILE), "utf8")));
  } catch {
    return {};
  }
}

export function notePlace(chatFolder: string, workspace: string): void {
  const [places, identity] = [placesOf(chatFolder), identityOf(workspace)];
  if (!identity || places[workspace] === identity) return;
  try {
    replaceFile(join(chatFolder, PLACES_FILE), JSON.stringify({ ...places, [workspace]: identity }), 0o600);
  } catch {
    // The next prompt tries again.
  }
}

/**
 * Whether a chat that began in `origin` belongs to `workspace`. "Perhaps" is for one whose folder is gone and may have
 * become this one, by a move to another disk or by a rename before places were noted.
 */
export function belongsTo(workspace: string, chatFolder: string, origin: string): "yes" | "perhaps" | "no" {
  if (origin === workspace) return "yes";
  const [places, identity] = [placesOf(chatFolder), identityOf(workspace)];
  if (Object.entries(places).some(([path, known]) => path === workspace || known === identity)) return "yes";
  const paths = Object.keys(places);
  if (!identity || [origin, ...paths].some((path) => existsSync(path))) return "no";
  const renamed = paths.length === 0 && dirname(origin) === dirname(workspace);
  return renamed || basename(origin) === basename(workspace) ? "perhaps" : "no";
}
