import type { Result } from "fuzzysort";
import { filesUnder } from "./ripgrep";
import type { Workspace } from "./workspace";

const MAX_RESULTS = 30;
/** Fuzzy ranking costs far more a path than a regular expression, so it gets only this many of the likeliest. */
const MAX_RANKED = 300;
const MAX_QUERY_CHARACTERS = 200;
/** One listing serves the keystrokes of one mention. */
const LISTING_LIFE_MS = 3000;

/** Fuzzy search over the workspace's paths, for @-mentions. */
export class PathFinder {
  private listing?: Promise<{ files: string[] }>;

  constructor(private readonly workspace: Workspace) {}

  /** Labels, best first. Those of folders end in "/". */
  async find(query: string): Promise<string[]> {
    const wanted = query.replaceAll("\\", "/").replace(/^\.\/|\s/g, "");
    if (wanted.length > MAX_QUERY_CHARACTERS) return [];
    const [{ files }, { go, single }] = await Promise.all([this.list(), import("fuzzysort")]);
    const likely = likeliest(files, wanted);
    // A match within the name counts twice, so it beats one scattered over folders.
    const scoreFn = ({ score, target }: Result) => (score + (single(wanted, nameOf(target))?.score ?? 0)) / 2;
    const ranked = wanted
      ? go(wanted, likely, { limit: 0, threshold: 0, scoreFn }).map(({ target }) => target)
      : likely;
    const found: string[] = [];
    for (const path of ranked) if (!this.workspace.ignored(path) && found.push(path) === MAX_RESULTS) break;
    return found;
  }

  private list(): Promise<{ files: string[] }> {
    this.listing ??= filesUnder(this.workspace, this.workspace.roots).finally(() => {
      setTimeout(() => {
        this.listing = undefined;
      }, LISTING_LIFE_MS).unref();
    });
    return this.listing;
  }
}

/** Files and folders that hold the query's characters in order: first those that hold them in their own name, and the shortest. */
function likeliest(files: string[], query: string): string[] {
  const characters = query.split("").map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  // Each step can match in one way only, so a miss does not backtrack far.
  const inOrder = new RegExp(`^${characters.map((character) => `[^${character}]*${character}`).join("")}`, "i");
  const whole = new RegExp(characters.join(""), "i");
  const tierOf = (path: string, name: string) => {
    if (whole.test(name)) return 0;
    if (inOrder.test(name)) return 1;
    return whole.test(path) ? 2 : 3;
  };
  const tiers: string[][][] = [[], [], [], []];
  const place = (path: string, parent: string) => {
    const tier = tiers[tierOf(path, path.slice(parent.length))] ?? [];
    const sameLength = tier[path.length] ?? [];
    tier[path.length] = sameLength;
    if (sameLength.length < MAX_RANKED) sameLength.push(path);
  };

  const folders = new Set<string>();
  let lastParent = "";
  for (const file of files) {
    if (!inOrder.test(file)) continue;
    const parent = parentOf(file);
    place(file, parent);
    // ripgrep lists a folder's files together.
    if (parent === lastParent) continue;
    lastParent = parent;
    for (let folder = parent; folder && !folders.has(folder); folder = parentOf(folder)) {
      folders.add(folder);
      if (inOrder.test(folder) && !folder.endsWith("../")) place(folder, parentOf(folder));
    }
  }
  return tiers.flat(2).slice(0, MAX_RANKED);
}

const nameOf = (path: string): string => path.slice(parentOf(path).length);

const parentOf = (path: string): string =>
  path.length < 2 ? "" : path.slice(0, path.lastIndexOf("/", path.length - 2) + 1);
