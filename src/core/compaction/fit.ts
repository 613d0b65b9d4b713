import { estimateTokens } from "../base/tokens";

/** The last of `values` whose lines fit in `tokens`. */
export function newestWithin<Value>(values: Value[], tokens: number, lineOf: (value: Value) => string): Value[] {
  let left = tokens;
  const tooOld = values.findLastIndex((value) => {
    left -= estimateTokens(lineOf(value)) + 1;
    return left < 0;
  });
  return values.slice(tooOld + 1);
}
