import { CATEGORIES, type Category, type Usage } from "../../src/core/view";

export type Share = Category | "free" | "reserve";

export interface Portion {
  share: Share;
  tokens: number;
  cells: number;
}

/** Deals out exactly `total` cells. Whatever takes any room gets at least one. */
export function portionsOf(
  usage: Pick<Usage, "categories" | "tokens" | "window" | "reserve">,
  total: number,
): Portion[] {
  const portions: Portion[] = [
    ...CATEGORIES.map((share) => ({ share, tokens: usage.categories[share], cells: 0 })),
    { share: "free", tokens: Math.max(0, usage.window - usage.tokens), cells: 0 },
    { share: "reserve", tokens: usage.reserve, cells: 0 },
  ];
  const perCell = portions.reduce((sum, { tokens }) => sum + tokens, 0) / total;
  const owed = ({ tokens, cells }: Portion) => (tokens > 0 && cells === 0 ? Infinity : tokens - cells * perCell);
  for (let dealt = 0; dealt < total; dealt++)
    portions.reduce((most, next) => (owed(next) > owed(most) ? next : most)).cells++;
  return portions;
}
