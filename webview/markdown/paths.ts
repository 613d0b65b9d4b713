/** Without a folder in front, only these endings tell a file from a property, such as `console.log`. */
const EXTENSIONS =
  /^(?:[cm]?[jt]sx?|jsonc?|mdx?|txt|ya?ml|toml|ini|lock|xml|html|s?css|vue|svelte|py|rb|go|rs|java|kt|swift|php|cs|c|cc|cpp|h|hpp|sh|ps1|sql|csv)$/;

const PATH = /^(?:[A-Za-z]:)?[\p{L}\p{N}_@~+./\\-]*[\p{L}\p{N}_/\\-]\.([A-Za-z]\w{0,9})(?::\d+(?:[:-]\d+)?)?$/u;
const MAX_PATH = 300;

/** Whether the text reads as a file's path, perhaps with `:line`. */
export function isPath(text: string): boolean {
  // Two slashes in front would name another machine.
  if (text.length > MAX_PATH || /^[/\\]{2}/.test(text)) return false;
  const extension = PATH.exec(text)?.[1];
  return extension !== undefined && (/[/\\]/.test(text) || EXTENSIONS.test(extension));
}

const WORD = /[\w@~+./\\-]+(?::\d+){0,2}/g;
/** Node.js and its like. */
const PRODUCT = /^[A-Z][a-z]+\.js$/;

/** Splits prose around the paths in it. */
export function splitPaths(text: string): (string | { path: string })[] {
  const parts: (string | { path: string })[] = [];
  let done = 0;
  for (const { 0: word, index } of text.matchAll(WORD)) {
    const path = word.endsWith(".") ? word.slice(0, -1) : word;
    if (!isPath(path) || PRODUCT.test(path)) continue;
    parts.push(text.slice(done, index), { path });
    done = index + path.length;
  }
  return [...parts, text.slice(done)];
}

/** What a link in a model's text may open: a web page or a file. Any other scheme, such as `command:`, opens nothing. */
export function targetOf(address: string): { url: string } | { path: string } | undefined {
  if (/^https?:\/\//i.test(address)) return { url: address };
  const path = address.replace(/#L(\d+)(?:-L?\d+)?$/, ":$1");
  return isPath(path) ? { path } : undefined;
}
