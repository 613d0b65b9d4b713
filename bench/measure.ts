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

export const ratioIfMeasured = (name: string, target: number, unit: string, own?: number, other?: number): Measure[] =>
  own === undefined || other === undefined ? [] : [ratioOf(name, target, own, other, unit)];

export async function timed<Result>(label: string, work: () => Promise<Result>): Promise<Result> {
  const startedAt = performance.now();
  const result = await work();
  console.log(`${label}: ${Math.round((performance.now() - startedAt) / 1000)} s`);
  return result;
}
