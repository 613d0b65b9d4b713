export const CATEGORIES = ["system", "tools", "mcp", "rules", "notes", "summary", "messages", "output"] as const;
export type Category = (typeof CATEGORIES)[number];

export interface Limits {
  /** The most input that the server takes, with `reserve` left for the reply. */
  limit: number;
  reserve: number;
  /** How full the context may get. The meter shows tokens as a share of this. */
  window: number;
  /** Where automatic compaction begins; missing when that is off. */
  start?: number;
  hard: boolean;
  windowSource: "default" | "setting" | "model-setting" | "flag" | "environment" | "limit";
  limitSource: "server" | "table" | "guess" | "setting" | "error";
}

export interface Usage extends Limits {
  tokens: number;
  /** No count from the server stands behind `tokens` since the context last changed shape. */
  estimated: boolean;
  /** Adds up to `tokens`. */
  categories: Record<Category, number>;
}
