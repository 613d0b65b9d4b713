import { digest } from "../../test/support/fake-api/prompt";

/** A number in [0, 1) fixed by its arguments. */
export const chance = (...parts: (string | number)[]): number =>
  Number.parseInt(digest(...parts).slice(0, 12), 16) / 2 ** 48;

export type Random = ReturnType<typeof seeded>;

export function seeded(seed: number) {
  const modulus = 2 ** 31 - 1;
  let state = 1 + Math.floor(chance(seed) * (modulus - 1));
  // Lehmer's generator: a long task draws millions of numbers.
  const next = () => {
    state = (state * 48_271) % modulus;
    return state / modulus;
  };
  const int = (low: number, high: number) => low + Math.floor(next() * (high - low + 1));
  const normal = () => Math.sqrt(-2 * Math.log(1 - next())) * Math.cos(2 * Math.PI * next());
  return {
    next,
    int,
    pick: <Item>(items: Item[]) => items[int(0, items.length - 1)] as Item,
    skewed: (median: number, low: number, high: number) =>
      Math.round(Math.min(high, Math.max(low, median * Math.exp(0.7 * normal())))),
    /** Never the same twice. */
    code: () => (next() * modulus).toFixed().padStart(10, "0"),
  };
}
