const EVERYTHING = ["**", "**/*"];

/** Takes a path with "/". */
export type Matcher = (path: string) => boolean;

/**
 * Undefined if there is no pattern. An entry may hold several patterns with commas between them, and one that names a
 * folder covers what is in it. With `anyDepth`, a bare file name matches in every folder, as in a .gitignore.
 */
export async function globMatcher(entries: string[], anyDepth = false): Promise<Matcher | "everything" | undefined> {
  const globs = entries.flatMap((entry) => entry.match(/(?:\{[^{}]*\}|[^,])+/g) ?? []).map((glob) => glob.trim());
  const expand = (glob: string) =>
    readingsOf(glob)
      .map((reading) => (anyDepth && !reading.includes("/") && reading ? `**/${reading}` : reading))
      .map((reading) => reading.replace(/^\.?\/|\/$/g, ""))
      .filter(Boolean)
      .flatMap((reading) => (reading.endsWith("*") ? reading : [reading, `${reading}/**`]));
  const wanted = globs.filter((glob) => !glob.startsWith("!")).flatMap(expand);
  const ignore = globs.filter((glob) => glob.startsWith("!")).flatMap((glob) => expand(glob.slice(1)));
  if (ignore.length === 0 && wanted.length === 0) return undefined;
  if (ignore.length === 0 && wanted.some((glob) => EVERYTHING.includes(glob.replace(/^\*\*\/(?=\*\*)/, ""))))
    return "everything";
  const { default: picomatch } = await import("picomatch");
  const matches = picomatch(wanted.length > 0 ? wanted : "**", { dot: true, nocase: true, ignore });
  return (path) => matches(path);
}

/** A backslash may be an escape or Windows's separator, and parentheses a group or part of a name: `app/(shop)`. */
function readingsOf(glob: string): string[] {
  const separators = [glob, glob.replaceAll("\\", "/")];
  return [...new Set(separators.flatMap((one) => [one, one.replace(/(?<!\\)[()]/g, "[$&]")]))];
}
