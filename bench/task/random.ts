import { digest } from "../../test/support/fake-api/prompt";

/** A number in [0, 1) fixed by its arguments. */
export const chance = (...parts: (string | number)[]): number =>
  Number.parseInt(digest(...parts).slice(0, 12), 16) / 2 ** 48;

export function seeded(seed: number) {
  let drawn = 0;
  const next = () => chance(seed, drawn++);
  const int = (low: number, high: number) => low + Math.floor(next() * (high - low + 1));
  const normal = () => Math.sqrt(-2 * Math.log(1 - next())) * Math.cos(2 * Math.PI * next());
  return {
    next,
    int,
    pick: (items: string[]) => items[int(0, items.length - 1)] as string,
    skewed: (median: number, low: number, high: number) =>
      Math.round(Math.min(high, Math.max(low, median * Math.exp(0.7 * normal())))),
    code: () => digest(seed, drawn++).slice(0, 8),
  };
}
