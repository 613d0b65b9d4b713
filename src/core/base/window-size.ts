import { t } from "@vscode/l10n";
import { PlainError } from "./errors";

const SMALLEST = 100_000;
const LARGEST = 1_000_000;
const UNITS: Record<string, number> = { k: 1000, m: 1_000_000 };

/** Reads `auto`, `500k`, `1M`, `200000`, or `200` for thousands. */
export function parseWindowSize(text: string): number | "auto" {
  const written = text.normalize("NFKC").trim().toLowerCase();
  if (written === "auto") return "auto";
  const [, digits, unit = ""] = /^(\d+(?:\.\d+)?) ?([km])?$/.exec(written.replace(/[,_](?=\d{3})/g, "")) ?? [];
  if (!digits) throw new PlainError(t('"{0}" is not a window size. Write auto, or a size such as 200k or 1M.', text));
  const tokens = Math.round(Number(digits) * (UNITS[unit] ?? (Number(digits) <= 1000 ? 1000 : 1)));
  if (tokens < SMALLEST || tokens > LARGEST)
    throw new PlainError(t('The window size "{0}" is out of range. Choose auto, or 100k to 1M.', text));
  return tokens;
}
