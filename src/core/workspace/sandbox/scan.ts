import ignore from "ignore";
import { PlainError } from "../../base/errors";
import { areInstalled, entriesOf, FolderWalk, MAX_FOLDERS } from "../folder-walk";

interface Match {
  kind: "unreadable" | "unwritable" | "repository";
  path: string;
}

/** Finds the repositories under `root`, and the paths that match gitignore patterns. */
export class Scan {
  private last?: { patterns: string; walk: FolderWalk<Match> };

  constructor(private readonly root: string) {}

  async find(unreadable: string[], unwritable: string[]): Promise<Match[]> {
    const patterns = JSON.stringify([unreadable, unwritable]);
    if (this.last?.patterns !== patterns) this.last = { patterns, walk: this.walkFor(unreadable, unwritable) };
    const { found, complete } = await this.last.walk.walk();
    if (!complete) throw new PlainError(`The workspace has over ${MAX_FOLDERS} folders.`);
    return found;
  }

  private walkFor(hide: string[], protect: string[]): FolderWalk<Match> {
    const [unreadable, unwritable] = [ignore().add(hide), ignore().add(protect)];
    return new FolderWalk(this.root, (folder, entries) => {
      const found: Match[] = [];
      const folders: string[] = [];
      for (const entry of entries) {
        const inner = folder + entry.name + (entry.isDirectory() ? "/" : "");
        const path = `${this.root}/${folder}${entry.name}`;
        if (entry.name === ".git") found.push({ kind: "repository", path });
        else if (!ignore.isPathValid(inner)) continue;
        else if (unreadable.ignores(inner)) {
          // A virtual environment is often called .env.
          if (!areInstalled(entriesOf(path))) found.push({ kind: "unreadable", path });
        } else {
          // What is in an unwritable folder is covered with it, but may be unreadable too.
          const covered = folder !== "" && unwritable.ignores(folder);
          if (!covered && unwritable.ignores(inner)) found.push({ kind: "unwritable", path });
          if (entry.isDirectory()) folders.push(entry.name);
        }
      }
      return { found, folders };
    });
  }
}
