const WIDEST_CELL = 100;

export const count = (tokens: number): string => Math.round(tokens).toLocaleString("en");

export const dollars = (amount: number): string => `$${amount.toFixed(2)}`;

/** Local time, as `2027-01-03 14:15`, which is how Swedish writes it. */
export const dateAndTime = (at: number): string =>
  new Date(at).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" });

export function oneLine(text: string): string {
  const line = text.slice(0, WIDEST_CELL * 4).replace(/\s+/g, " ");
  return line.length > WIDEST_CELL ? `${line.slice(0, WIDEST_CELL).toWellFormed()}…` : line;
}

/** Only the last column may hold free text, which is cut to one line. */
export function table(rows: string[][]): string {
  const widthOf = (column: number) => rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0);
  const widths = (rows[0] ?? []).map((_, column) => widthOf(column));
  const cell = (text: string, column: number) => {
    if (column < widths.length - 1) return text.padEnd(widths[column] ?? 0);
    return text.length > WIDEST_CELL || text.includes("\n") ? oneLine(text) : text;
  };
  return rows.map((row) => row.map(cell).join("  ")).join("\n");
}
