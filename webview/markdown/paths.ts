/** Without a folder in front, only these endings tell a file from a property, such as `console.log`. */
const EXTENSIONS =
  /^(?:[cm]?[jt]sx?|jsonc?|mdx?|txt|ya?ml|toml|ini|lock|xml|html|s?css|vue|svelte|py|rb|go|rs|java|kt|swift|php|cs|c|cc|cpp|h|hpp|sh|ps1|sql|csv)$/;

const LINE = String.raw`(?::\d+(?:[:-]\d+)?|#L\d+(?:-L?\d+)?)`;
/**
 * Routers name folders `[id]` and `(group)`. Japanese needs no space after a name, so its letters end one.
 * No character fits two of the alternatives, or a miss would take exponential time.
 */
const NAME = String.raw`(?:[\w@~+$./\\-]|(?!\w)(?<!\.\w{1,10})[\p{L}\p{M}\p{N}]|\[\[?[\w.-]{1,40}\]\]?(?=[./\\])|\([\w.-]{1,40}\)(?=[/\\]))+`;
const PATH = new RegExp(String.raw`^(?:[A-Za-z]:)?${NAME}(?<![.@~+])\.([A-Za-z]\w{0,9})${LINE}?$`, "u");
const WORD = new RegExp(`${NAME}${LINE}?`, "gu");
const AT_LINE = new RegExp(`${LINE}$`);
const MAX_PATH = 300;
/** How far in front of a word its path may begin. */
const MAX_LEAD = 60;

// Two slashes in front would name another machine.
const isLocal = (text: string): boolean => text.length <= MAX_PATH && !/^[/\\]{2}/.test(text);

/** Whether the text reads as a file's path, perhaps with a line. */
export function isPath(text: string): boolean {
  const extension = isLocal(text) ? PATH.exec(text)?.[1] : undefined;
  return extension !== undefined && (/[/\\]/.test(text) || EXTENSIONS.test(extension));
}

/** Whether the text is worth looking for on disk, as `Makefile:2` is. */
export const mayBePath = (text: string): boolean =>
  isLocal(text) && /\p{L}/u.test(text) && (AT_LINE.test(text) || /[/\\]|\.\w+$|file$/.test(text));

/** Node.js and its like. */
const PRODUCT = /^[A-Z][a-z]+\.js$/;

/** Splits prose around the words that are paths, or that may be because they end in a line number. */
export function splitPaths(text: string): (string | { path: string })[] {
  const parts: (string | { path: string })[] = [];
  let done = 0;
  for (const { 0: word, index } of text.matchAll(WORD)) {
    const path = word.endsWith(".") ? word.slice(0, -1) : word;
    if (PRODUCT.test(path) || !(isPath(path) || (AT_LINE.test(path) && mayBePath(path)))) continue;
    parts.push(text.slice(done, index), { path });
    done = index + path.length;
  }
  return [...parts, text.slice(done)];
}

/**
 * What the path that ends in `word` may be. Only the disk can tell, since names hold spaces, and in Japanese the words
 * before a name run into it.
 */
export function candidatesFor(before: string, word: string): string[] {
  const text = before + word;
  const from = Math.max(0, before.length - MAX_LEAD);
  const starts = [...text.slice(from).matchAll(/(?<=^|[^!-~]|[("'])\S/gu)].map(({ index }) => from + index);
  // The word's first folder, or else its name, is part of the path.
  const usable = starts.filter((start) => start < before.length + word.search(/[/\\.:#]|$/));
  return [...new Set([word, ...usable.map((start) => text.slice(start))])];
}

/** What a link in a model's text may open: a web page or a file. Any other scheme, such as `command:`, opens nothing. */
export function targetOf(address: string): { url: string } | { path: string } | undefined {
  if (/^https?:\/\//i.test(address)) return { url: address };
  const path = address.replace(/#L(\d+)(?:-L?\d+)?$/, ":$1");
  const scheme = /^[a-z][\w+.-]+:/i.test(path.replace(AT_LINE, ""));
  return !scheme && mayBePath(path) ? { path } : undefined;
}
