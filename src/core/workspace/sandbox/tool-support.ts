// What git and npm need to work with some of their files hidden.
import { writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { gitSettings, runGit } from "../git";
import { type Paths, realPaths, textOf } from "./paths";

/** Commands reach these without asking. */
const REGISTRIES = [
  ...["registry.npmjs.org", "registry.yarnpkg.com", "pypi.org", "files.pythonhosted.org"],
  ...["index.crates.io", "static.crates.io", "proxy.golang.org", "sum.golang.org"],
];
const REGISTRY_VARIABLE = /^(npm_config_registry|PIP_INDEX_URL|UV_DEFAULT_INDEX|UV_INDEX_URL|GOPROXY)$/i;

const npmSettings = () => textOf(process.env.NPM_CONFIG_USERCONFIG ?? join(homedir(), ".npmrc")).split("\n");

/** The public package registries and the user's own, each as `host` or `host:port`. */
export function registryHosts(): string[] {
  const own = [
    ...Object.entries(process.env).flatMap(([name, value = ""]) => (REGISTRY_VARIABLE.test(name) ? value : [])),
    ...npmSettings().filter((line) => /^\s*(@\S+:)?registry\s*=/.test(line)),
  ];
  const addresses = own.flatMap((text) => text.match(/https?:\/\/[^\s,|"']+/g) ?? []);
  return [
    ...REGISTRIES,
    ...addresses.filter((address) => URL.canParse(address)).map((address) => new URL(address).host),
  ];
}

/** Without the user's settings, npm would look for a company's packages in the public registry. */
export function npmWithoutTokens(folder: string): Record<string, string> {
  const kept = npmSettings().filter((line) => !/^\s*([#;]|\/\/|_|key\b)/.test(line));
  const path = join(folder, "npmrc");
  writeFileSync(path, kept.join("\n").replace(/:\/\/[^/\s]*@/g, "://"));
  return { NPM_CONFIG_USERCONFIG: path, npm_config_userconfig: path };
}

/**
 * git stops at a file that it cannot read. So the hidden files that it tracks, and could print from its own objects
 * anyway, are shown again unless the command names them, and it is told to ignore the others.
 */
export async function fitForGit(command: string, paths: Paths, roots: string[], folder: string, signal: AbortSignal) {
  const git = (cwd: string, ...args: string[]) =>
    runGit(["--literal-pathspecs", ...args], { cwd, signal }).then(
      ({ stdout }) => stdout.toString(),
      () => "",
    );
  const trackedIn = async (root: string) => {
    const named = (name: string) => command.includes(name) || command.includes(`${dirname(name)}/*`);
    const inside = paths.hiddenInside.filter((path) => path.startsWith(`${root}/`) && !named(relative(root, path)));
    const listed = inside.length > 0 ? (await git(root, "ls-files", "-z", "--", ...inside)).split("\0") : [];
    const files = new Set(listed.map((name) => `${root}/${name}`));
    // A hidden folder would look emptied, and a commit would delete its files.
    return inside.filter((path) => files.has(path) || [...files].some((file) => file.startsWith(`${path}/`)));
  };
  const [own, ...tracked] = await Promise.all([
    git(roots[0] ?? "/", "config", "--path", "core.excludesFile"),
    ...roots.map(trackedIn),
  ]);
  const shown = realPaths(tracked.flat());
  const usual = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git/ignore");
  const untracked = paths.hiddenInside.filter((path) => !tracked.flat().includes(path));
  const names = untracked.map((path) => basename(path).replace(/[^\w.]/gu, "\\$&"));
  const excludes = join(folder, "git-excludes");
  writeFileSync(excludes, [textOf(own.trim() || usual), ...new Set(names), ""].join("\n"));
  return {
    paths: { ...paths, hidden: paths.hidden.filter((path) => !shown.includes(path)) },
    env: gitSettings([["core.excludesFile", excludes]]),
  };
}
