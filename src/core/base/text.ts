import { headWithin } from "./tokens";

/** The start of `text`, on one line. */
export function excerpt(text: string, tokens = 30): string {
  const line = text
    .slice(0, tokens * 20)
    .replace(/\s+/g, " ")
    .trim();
  const head = headWithin(line, tokens);
  return head.length < line.length ? `${head}…` : head;
}

export const exactTokens = (tokens: number): string => Math.round(tokens).toLocaleString("en-US");

export function sum<Value>(values: Iterable<Value>, size: (value: Value) => number): number {
  let total = 0;
  for (const value of values) total += size(value);
  return total;
}

const MAX_NAMED = 5;

/** The first few of `names`, for a message. */
export const someOf = (names: string[]): string =>
  names.slice(0, MAX_NAMED).join(", ") + (names.length > MAX_NAMED ? ", …" : "");
