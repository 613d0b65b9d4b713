import { type Dirent, readdirSync, statSync } from "node:fs";
import { setImmediate } from "node:timers/promises";

export const MAX_FOLDERS = 200_000;
const PAUSE_EVERY_MS = 10;
/** A folder that changed this recently may change again within the same tick of the file system's clock. */
const SETTLED_MS = 2000;
const INSTALLED = new Set(["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"]);

interface Listing<Found> {
  found: Found[];
  /** The names of those to go into. */
  folders: string[];
}

/** Looks through the user's own folders under `root`. A later walk lists only those that have changed. */
export class FolderWalk<Found> {
  #listings = new Map<string, Listing<Found> & { changed?: number }>();

  /** `list` gets a folder as a path from `root`: empty, or ending in "/". */
  constructor(
    private readonly root: string,
    private readonly list: (folder: string, entries: Dirent[]) => Listing<Found>,
  ) {}

  /** Nearest first. It is not `complete` if there are too many folders. */
  async walk(): Promise<{ found: Found[]; complete: boolean }> {
    const listings = new Map<string, Listing<Found> & { changed?: number }>();
    const folders = [""];
    let paused = performance.now();
    for (const folder of folders) {
      if (listings.size >= MAX_FOLDERS) break;
      const changed = this.#changed(folder);
      let listing = this.#listings.get(folder);
      if (!listing || changed === undefined || listing.changed !== changed) {
        const entries = entriesOf(`${this.root}/${folder}`);
        listing = { ...this.list(folder, folder && areInstalled(entries) ? [] : entries), changed };
      }
      listings.set(folder, listing);
      for (const name of listing.folders) if (name !== "node_modules") folders.push(`${folder}${name}/`);
      if (performance.now() - paused > PAUSE_EVERY_MS) paused = await setImmediate().then(() => performance.now());
    }
    this.#listings = listings;
    return { found: [...listings.values()].flatMap(({ found }) => found), complete: listings.size === folders.length };
  }

  #changed(folder: string): number | undefined {
    try {
      const { ctimeMs } = statSync(`${this.root}/${folder}`);
      return Date.now() - ctimeMs > SETTLED_MS ? ctimeMs : undefined;
    } catch {
      return undefined;
    }
  }
}

/** Whether a folder holds installed packages or build output, whose certificates and samples are not the user's secrets. */
export const areInstalled = (entries: Dirent[]): boolean => entries.some(({ name }) => INSTALLED.has(name));

/** What cannot be listed here cannot be listed by a command either. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
