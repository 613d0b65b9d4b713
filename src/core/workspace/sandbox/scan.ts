import { type Dirent, readdirSync, statSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import ignore from "ignore";
import { PlainError } from "../../base/errors";

const MAX_FOLDERS = 200_000;
const PAUSE_EVERY_MS = 10;
/** A folder that changed this recently may change again within the same tick of the file system's clock. */
const SETTLED_MS = 2000;
/** Marks a folder of installed packages or build output, whose certificates and samples are not the user's secrets. */
const INSTALLED = new Set(["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"]);

export interface Found {
  unreadable: string[];
  unwritable: string[];
  repositories: string[];
}

interface Listing extends Found {
  changed?: number;
  folders: string[];
}

/** Finds the paths under `root` that match gitignore patterns. A later scan lists only the folders that have changed. */
export class Scan {
  private listings = new Map<string, Listing>();
  private patterns = "";

  constructor(private readonly root: string) {}

  async find(unreadable: string[], unwritable: string[]): Promise<Found> {
    const patterns = JSON.stringify([unreadable, unwritable]);
    const known = patterns === this.patterns ? this.listings : undefined;
    const matchers = { unreadable: ignore().add(unreadable), unwritable: ignore().add(unwritable) };
    const listings = new Map<string, Listing>();
    const found: Found = { unreadable: [], unwritable: [], repositories: [] };
    const folders = [""];
    let paused = performance.now();
    for (const folder of folders) {
      if (listings.size >= MAX_FOLDERS) throw new PlainError(`The workspace has over ${MAX_FOLDERS} folders.`);
      const changed = this.changed(folder);
      let listing = known?.get(folder);
      if (!listing || changed === undefined || listing.changed !== changed)
        listing = { ...this.list(folder, matchers), changed };
      listings.set(folder, listing);
      for (const inner of listing.folders) folders.push(inner);
      for (const kind of ["unreadable", "unwritable", "repositories"] as const)
        for (const path of listing[kind]) found[kind].push(path);
      if (performance.now() - paused > PAUSE_EVERY_MS) paused = await setImmediate().then(() => performance.now());
    }
    this.listings = listings;
    this.patterns = patterns;
    return found;
  }

  private changed(folder: string): number | undefined {
    try {
      const { ctimeMs } = statSync(`${this.root}/${folder}`);
      return Date.now() - ctimeMs > SETTLED_MS ? ctimeMs : undefined;
    } catch {
      return undefined;
    }
  }

  private list(folder: string, matchers: Record<"unreadable" | "unwritable", ignore.Ignore>): Listing {
    const listing: Listing = { unreadable: [], unwritable: [], repositories: [], folders: [] };
    const entries = entriesOf(`${this.root}/${folder}`);
    if (folder && entries.some(({ name }) => INSTALLED.has(name))) return listing;
    for (const entry of entries) {
      const inner = folder + entry.name + (entry.isDirectory() ? "/" : "");
      const path = `${this.root}/${folder}${entry.name}`;
      if (entry.name === ".git") listing.repositories.push(path);
      else if (!ignore.isPathValid(inner)) continue;
      else if (matchers.unreadable.ignores(inner)) {
        // A virtual environment is often called .env.
        if (!entriesOf(path).some(({ name }) => INSTALLED.has(name))) listing.unreadable.push(path);
      } else {
        // What is in an unwritable folder is covered with it, but may be unreadable too.
        const covered = folder !== "" && matchers.unwritable.ignores(folder);
        if (!covered && matchers.unwritable.ignores(inner)) listing.unwritable.push(path);
        if (entry.isDirectory() && entry.name !== "node_modules") listing.folders.push(inner);
      }
    }
    return listing;
  }
}

/** What cannot be listed here cannot be listed by a command either. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
