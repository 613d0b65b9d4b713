import { PlainError } from "../base/errors";

const MAX_QUERY = 1000;
const MAX_TERMS = 8;
const FILLER = /^(?:[a-z]{1,2}|the|and|for|was|are|did|how|why|that|this|with|what|about|\p{sc=Hiragana}{1,2})$/iu;
const UNSPACED_SCRIPT = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
/** The start of a word. In JSON, a word may follow the letter of an escape such as `\n`. */
const WORD_START = String.raw`(?:\b|\\[nrt])`;

/** Regular expressions that mean the same to ripgrep and to JavaScript, and match plain or JSON-encoded text. */
export interface Query {
  phrase: string;
  /** The phrase, not as part of a longer word. */
  wholePhrase: string;
  terms: string[];
}

export function parseQuery(input: string): Query {
  if (input.length > MAX_QUERY) throw new PlainError(`Give a query of at most ${MAX_QUERY} characters.`);
  const text = input
    .replace(/[\s\p{Cc}\p{Cs}]+/gu, " ")
    .trim()
    .replace(/^(["'`]) ?([^"'`]*[^"'` ]) ?\1$/, "$2");
  if (!text) throw new PlainError("Give a query or an id.");
  const phrase = literal(text);
  return {
    phrase,
    wholePhrase: `${/^\w/.test(text) ? WORD_START : ""}${phrase}${/\w$/.test(text) ? String.raw`\b` : ""}`,
    terms: termsOf(text).map(literal),
  };
}

function termsOf(text: string): string[] {
  const words = (text.match(/[\p{L}\p{N}\p{M}_]+(?:[-./\\]+[\p{L}\p{N}\p{M}_]+)*/gu) ?? [])
    // A path may have been written relative, absolute or with other slashes, but its file name is the same.
    .map((word) => word.split(/[/\\]/).at(-1) ?? word)
    .flatMap((word) => (UNSPACED_SCRIPT.test(word) ? segments(word) : word));
  const telling = words.filter((word) => !FILLER.test(word));
  const terms = [...new Set(telling.length > 0 ? telling : [text])];
  return terms.sort((a, b) => b.length - a.length).slice(0, MAX_TERMS);
}

const segments = (text: string): string[] =>
  [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(text)]
    .filter(({ isWordLike }) => isWordLike)
    .map(({ segment }) => segment);

const literal = (text: string): string =>
  text.replace(/\\+|[ "^$.*+?()[\]{}|]/g, (special) => {
    if (special === " ") return String.raw`(?:\s|\\[nrt])+`;
    if (special === '"') return String.raw`\\?"`;
    return special.startsWith("\\") ? String.raw`\\{${special.length},${special.length * 2}}` : `\\${special}`;
  });
