/** One row of the speed table. It meets its target if `ratio` is at most `target`. */
export interface Measure {
  name: string;
  ratio: number;
  target: number;
  /** The two figures behind the ratio. */
  detail: string;
}

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

export function ratioOf(name: string, target: number, own: number, other: number, unit = "ms"): Measure {
  const shown = (value: number) => `${Number(value.toFixed(1))} ${unit}`;
  return { name, ratio: own / other, target, detail: `${shown(own)} against ${shown(other)}` };
}
