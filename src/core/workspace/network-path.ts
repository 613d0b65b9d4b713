/** The host of an absolute Windows path such as `\\host\share`. Device paths, such as `\\?\` and `\\.\`, give "?" and ".". */
const hostOf = (path: string): string | undefined => /^[\\/]{2}([^\\/]*)/.exec(path)?.[1]?.toLowerCase();

/**
 * Whether a path leads to a host on which none of the `known` folders lies. Windows signs in to a host, with the user's
 * credentials, as soon as a path on it is looked at, so this is judged from the text alone.
 */
export function onUnknownHost(absolute: string, known: string[]): boolean {
  const host = hostOf(absolute);
  return host !== undefined && !known.some((folder) => hostOf(folder) === host);
}
