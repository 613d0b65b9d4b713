const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]/u;

/** The same for two texts that differ only in case, spacing and punctuation. */
export const fingerprint = (text: string): string =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}<>=!]+/gu, "");

/** The words that carry meaning, cut to a rough stem so that "pushed" meets "push". */
export function keywords(text: string): Set<string> {
  const runs = text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
  const words = runs.flatMap((run) => {
    if (UNSPACED.test(run))
      return [...segmenter.segment(run)].map(({ segment }) => segment).filter((word) => word.length > 1);
    if (/[\d_]/.test(run)) return [run];
    return run.length > 3 ? [run.slice(0, 4)] : [];
  });
  return new Set(words);
}

export const shareIn = (words: Set<string>, others: Set<string>): number =>
  words.size === 0 ? 1 : [...words].filter((word) => others.has(word)).length / words.size;
