// Which paths a sandboxed command may read and write.
import { existsSync, mkdirSync, readFileSync, realpathSync, rmdirSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { entriesOf } from "../folder-walk";
import { Scan } from "./scan";

export interface SandboxRules {
  /** gitignore patterns, for each workspace folder. */
  unreadable: string[];
  unwritable: string[];
  /** Paths, at any depth, of files that grant permissions or launch programs. */
  guarded: string[];
  /** Absolute. */
  unreadablePaths: string[];
  unwritablePaths: string[];
}

export interface Paths {
  /** Later ones may lie within earlier ones. */
  writable: string[];
  readOnly: string[];
  /** The guarded files in the workspace and its git folder, and those that a rule keeps from edits. */
  guarded: string[];
  hidden: string[];
  /** The hidden paths that are in the workspace. */
  hiddenInside: string[];
  /** Guarded paths that do not exist, and so cannot be made read-only without leaving a file in their place. */
  absent: string[];
}

/** Under the home folder. */
const KEY_STORES = [
  ...[".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".password-store", ".vault-token", ".pgpass"],
  ...[".netrc", ".npmrc", ".pypirc", ".git-credentials", ".gem/credentials", ".terraform.d/credentials.tfrc.json"],
  ...[".cargo/credentials", ".cargo/credentials.toml", ".cache/huggingface/token", ".codex/auth.json"],
  ...[".claude/.credentials.json", ".claude.json", ".config/git/credentials", ".config/gh", ".config/glab-cli"],
  ...[".config/gcloud", ".config/op", ".local/share/keyrings", ".local/share/kwalletd", "Library/Keychains"],
  ...[".mozilla", ".config/google-chrome", ".config/chromium", ".local/share/code-server/User"],
  ...[".config/Code/User/globalStorage", "Library/Application Support/Code/User/globalStorage"],
];

/** Under the home folder, with the programs that fill them. None holds settings, or programs on the PATH. */
const CACHES: [programs: RegExp, folders: string[]][] = [
  [/(?:)/, [".npm", ".cache", ...(process.platform === "darwin" ? ["Library/Caches"] : [])]],
  [/\bpnpm\b/, [process.platform === "darwin" ? "Library/pnpm/store" : ".local/share/pnpm/store"]],
  [/\byarn\b/, [".yarn/berry"]],
  [/\bbunx?\b/, [".bun/install/cache"]],
  [/\bcargo\b/, [".cargo/registry", ".cargo/git"]],
  [/\bgo (build|test|run|mod|get|vet)\b/, ["go/pkg"]],
  [/\bmvnw?\b/, [".m2/repository"]],
  [/\bgradlew?\b/, ["caches", "wrapper", "daemon", "native", ".tmp"].map((name) => `.gradle/${name}`)],
  [/\bdotnet\b/, [".nuget/packages"]],
];
const CACHE_VARIABLES = ["XDG_CACHE_HOME", "npm_config_cache", "GOMODCACHE", "GOCACHE"];

/** Their files take effect as soon as they appear, so these folders are read-only as a whole, even before they exist. */
const SETTINGS_FOLDERS = [".vscode", ".claude"];
/** In a git folder, these decide which programs git runs. */
const GIT_CONTROLS = ["hooks", "config", "config.worktree", "commondir"];

/** The paths of one workspace. */
export class SandboxPaths {
  private readonly scans: Scan[];
  /** Found once, so that no command can widen what the next may write. */
  private readonly gitFolders: string[];
  private readonly madeCaches: string[] = [];

  constructor(private readonly roots: string[]) {
    this.scans = roots.map((root) => new Scan(root));
    this.gitFolders = roots.flatMap(gitFoldersOf);
  }

  async now(command: string, rules: SandboxRules): Promise<Paths> {
    const guarded = rules.guarded.filter((name) => !/^\.git(\/|$)/.test(name));
    const unwritable = [...guarded.map((name) => `**/${name}`), "*.code-workspace", ...rules.unwritable];
    const matches = (await Promise.all(this.scans.map((scan) => scan.find(rules.unreadable, unwritable)))).flat();
    const found = (wanted: (typeof matches)[0]["kind"]) =>
      matches.flatMap(({ kind, path }) => (kind === wanted ? path : []));
    const inRoots = (names: string[]) => this.roots.flatMap((root) => names.map((name) => join(root, name)));
    const settings = inRoots(SETTINGS_FOLDERS);
    const controls = [...this.gitFolders, ...found("repository")].flatMap(gitControlsOf);
    const others = inRoots(guarded.filter((name) => !SETTINGS_FOLDERS.includes(dirname(name)))).concat(controls);
    const [hiddenInside, guardedInside] = [found("unreadable"), realPaths([...others, ...found("unwritable")])];
    const outside = [...KEY_STORES.map((name) => join(homedir(), name)), ...rules.unreadablePaths];
    return {
      writable: realPaths([
        "/tmp",
        "/var/tmp",
        tmpdir(),
        ...this.cachesFor(command),
        ...this.gitFolders,
        ...this.roots,
      ]),
      readOnly: [
        ...settings.map((folder) => (existsSync(folder) ? folder : join(folder, "settings.json"))),
        ...new Set([...guardedInside, ...realPaths(rules.unwritablePaths)]),
      ],
      guarded: [...new Set([...guardedInside, ...hiddenInside.filter((path) => guarded.includes(basename(path)))])],
      hidden: realPaths([...outside, ...hiddenInside]),
      hiddenInside,
      absent: [...new Set(others)].filter((path) => !existsSync(path)),
    };
  }

  /** Removes the caches that were made for commands which did not use them. */
  close(): void {
    for (const folder of this.madeCaches.splice(0)) quietly(() => rmdirSync(folder));
  }

  /** Only a folder that exists can be made writable, so those that `command` may need are made. */
  private cachesFor(command: string): string[] {
    const named = CACHE_VARIABLES.flatMap((name) => process.env[name] || []);
    const usual = CACHES.flatMap(([programs, names]) =>
      names.map((name) => ({ programs, folder: join(homedir(), name) })),
    );
    for (const folder of [...named, ...usual.flatMap(({ programs, folder }) => (programs.test(command) ? folder : []))])
      if (quietly(() => mkdirSync(folder, { recursive: true, mode: 0o700 }))) this.madeCaches.push(folder);
    return [...named, ...usual.map(({ folder }) => folder)];
  }
}

function quietly<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Leaves out those that do not exist. */
export function realPaths(paths: string[]): string[] {
  return [...new Set(paths.flatMap((path) => (existsSync(path) && quietly(() => realpathSync.native(path))) || []))];
}

export const textOf = (path: string): string =>
  statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, "utf8") : "";

/** Where a commit in `folder` writes. That is outside it for a worktree, a submodule, or a part of a repository. */
function gitFoldersOf(folder: string): string[] {
  const dotGit = join(folder, ".git");
  if (!existsSync(dotGit)) return dirname(folder) === folder ? [] : gitFoldersOf(dirname(folder));
  const own = resolve(folder, /^gitdir: (.+)/.exec(textOf(dotGit))?.[1] ?? ".git");
  if (!existsSync(join(own, "HEAD"))) return [];
  const common = resolve(own, textOf(join(own, "commondir")).trim());
  return [common, own].filter((path) => existsSync(join(path, "HEAD")));
}

function gitControlsOf(path: string): string[] {
  // A file in place of the folder says where the folder is.
  if (basename(path) === ".git" && textOf(path)) return [path];
  const isGit = existsSync(join(path, "HEAD"));
  const parents = isGit ? [join(path, "modules"), join(path, "worktrees")] : [path];
  const inner = parents.flatMap((parent) =>
    entriesOf(parent).flatMap((entry) => (entry.isDirectory() ? gitControlsOf(join(parent, entry.name)) : [])),
  );
  return [...(isGit ? GIT_CONTROLS.map((name) => join(path, name)) : []), ...inner];
}
