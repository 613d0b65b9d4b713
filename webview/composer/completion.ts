/** The word being completed, which begins at `from` with its sign. */
export interface Trigger {
  sign: "@" | "/";
  query: string;
  from: number;
}

const MAX_QUERY = 200;

/** A slash counts only at the very start, and an @ only at the start of a word, so that addresses are left alone. */
export function triggerAt(text: string, caret: number): Trigger | undefined {
  const before = text.slice(Math.max(0, caret - MAX_QUERY), caret);
  if (before.length === caret && /^\/[^\s/]*$/.test(before)) return { sign: "/", query: before.slice(1), from: 0 };
  const query = /(?<![\w.@-])@([^\s@]*)$/.exec(before)?.[1];
  return query === undefined ? undefined : { sign: "@", query, from: caret - query.length - 1 };
}

export function complete(text: string, { from, query }: Trigger, word: string): { text: string; caret: number } {
  const head = text.slice(0, from) + (word && `${word} `);
  return { text: head + text.slice(from + 1 + query.length).replace(/^ /, ""), caret: head.length };
}
