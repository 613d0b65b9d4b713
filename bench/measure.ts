/** One row of the speed table. It meets its target if `ratio` is at most `target`. */
export interface Measure {
  name: string;
  ratio: number;
  target: number;
  /** The two figures behind the ratio. */
  detail: string;
}

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
