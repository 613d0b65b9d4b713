import type { Query } from "./query";

const BEFORE = 100;
const AFTER = 200;
/** How far an excerpt stretches to end on a whole word or path. */
const STRETCH = 200;
const NEAR = 200;
const MAX_PLACES = 200;

export interface Place {
  at: number;
  length: number;
}

export interface Match {
  /** 2: the whole phrase; 1: the phrase inside a longer word; 0: some of its terms. */
  exactness: number;
  /** For each term, 2 if it is near the best place, 1 if elsewhere, 0 if absent. */
  terms: number[];
  /** The best first. */
  places: Place[];
}

/** Judges the decoded text of an entry, which ripgrep saw only as JSON. */
export class Matcher {
  readonly #phrases: RegExp[];
  readonly #terms: RegExp[];

  constructor({ wholePhrase, phrase, terms }: Query) {
    const compile = (pattern: string) => new RegExp(pattern, "gi");
    this.#phrases = [wholePhrase, phrase].map(compile);
    this.#terms = terms.map(compile);
  }

  match(text: string): Match | undefined {
    for (const [index, phrase] of this.#phrases.entries()) {
      const places = placesOf(phrase, text);
      if (places.length > 0) return { exactness: 2 - index, terms: this.#terms.map(() => 2), places };
    }
    const byTerm = this.#terms.map((term) => placesOf(term, text));
    const closeness = ({ at }: Place) =>
      byTerm.map((places) => (places.some((other) => Math.abs(other.at - at) < NEAR) ? 2 : Math.min(1, places.length)));
    const ranked = byTerm
      .flat()
      .map((place) => ({ place, terms: closeness(place) }))
      .map((each) => ({ ...each, sum: each.terms.reduce((a, b) => a + b, 0) }))
      .sort((a, b) => b.sum - a.sum);
    return ranked[0] && { exactness: 0, terms: ranked[0].terms, places: ranked.map(({ place }) => place) };
  }
}

function placesOf(pattern: RegExp, text: string): Place[] {
  const places: Place[] = [];
  for (const match of text.matchAll(pattern))
    if (places.push({ at: match.index, length: match[0].length }) === MAX_PLACES) break;
  return places;
}

export interface Excerpt {
  start: number;
  end: number;
  text: string;
}

export function excerptAt(text: string, { at, length }: Place): Excerpt {
  let start = Math.max(0, at - BEFORE);
  let end = Math.min(text.length, at + Math.min(length, AFTER * 2) + AFTER);
  const inWord = (index: number) => /[\w./\\@-]/.test(text.charAt(index));
  for (const limit = start - STRETCH; start > limit && inWord(start - 1);) start--;
  for (const limit = end + STRETCH; end < limit && inWord(end);) end++;
  const words = text
    .slice(start, end)
    .replace(/\p{Cs}/gu, "")
    .replace(/\s*\n\s*/g, " ⏎ ")
    .replace(/\s+/g, " ")
    .trim();
  return { start, end, text: `${start > 0 ? "…" : ""}${words}${end < text.length ? "…" : ""}` };
}
