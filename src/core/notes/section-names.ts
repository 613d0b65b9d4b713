export const SECTION_KINDS = ["decisions", "open", "next"] as const;
export type SectionKind = (typeof SECTION_KINDS)[number];

/** The headings that a missing section is created under. */
export const HEADINGS: Record<SectionKind, { en: string; ja: string }> = {
  decisions: { en: "Decisions", ja: "決定事項" },
  open: { en: "Open problems", ja: "未解決" },
  next: { en: "Next steps", ja: "次のステップ" },
};

const ANY_KIND = "key|main|major|important|current|recent|active|new|our|my|project|technical";
const UNFINISHED = `${ANY_KIND}|open|pending|remaining|outstanding|upcoming|immediate|unresolved|unsolved|known|next`;

/** Without their spaces: any number of qualifiers, then a noun. */
const NAMES: Record<SectionKind, RegExp> = {
  decisions: new RegExp(
    `^((${ANY_KIND}|design|architecture|architectural|accumulated)*decisions?(made|taken|log|sofar)?|decided|決定(事項)?|決めたこと|意思決定|設計判断)$`,
  ),
  open: new RegExp(
    `^((${UNFINISHED})*(problem|issue|question|bug|blocker|concern)s?|open(items|points)?|unresolved|未解決の?(問題|課題|事項)?|残?課題|問題点?|懸[案念](事項|点)?|既知の問題)$`,
  ),
  next: new RegExp(
    `^((${UNFINISHED})*(todos?(list|items)?|tasks|tasklist|actionitems|checklist|followups?|next(steps?|actions?|up)?)|upnext|whatsnext|plan|(remaining|pending|outstanding)(work|steps)|次の(ステップ|手順|作業)|次にやること|やること|今後の(予定|作業)|残作業|残?タスク)$`,
  ),
};

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const MONTH = `(?:${MONTHS.join("|")})[a-z]*\\.?`;
const DAY = String.raw`\d{1,2}(?:st|nd|rd|th)?`;
/** "March 3, 2026", "3rd Mar" or "March 2026". */
const NAMED_DATE = new RegExp(String.raw`\b(?:${DAY} ${MONTH}|${MONTH} ${DAY}\b|${MONTH}(?= \d{4}))(?:,? \d{4})?`);

const normal = (title: string): string => title.slice(0, 200).normalize("NFKC").toLowerCase();

/** The letters of a heading, or of each half of one such as "Blockers/Concerns". */
export const namesIn = (title: string): string[] =>
  normal(title)
    .replace(/\(.*\)/, "")
    .replace(NAMED_DATE, "")
    .split(/[/&+・]| and /)
    .map((part) => part.replace(/\P{L}/gu, ""))
    .filter(Boolean);

/** Letter case, numbering, emphasis, emoji, a date and a remark in brackets make no difference. */
export function kindOfHeading(title: string): SectionKind | undefined {
  if (title.length > 100) return undefined;
  const names = namesIn(title);
  // The second half is taken on trust only if it is a word or two, not the rest of a sentence.
  if (names.length > 2 || (names.length === 2 && title.split(/\s+/).length > 6)) return undefined;
  return names.map((name) => SECTION_KINDS.find((kind) => NAMES[kind].test(name))).find(Boolean);
}

/** Whether the heading of a log's entry has a later date or a higher number than another. In doubt, it has not. */
export function isLater(title: string, other: string): boolean {
  const readings = ["$3-$2-$1", "$3-$1-$2"]
    .map((order) => [title, other].map((text) => numbersIn(text, order)))
    .filter((pair) => pair.every((numbers) => !/^\d{4}-(1[3-9]|[23]\d)-/.test(numbers)));
  return readings.length > 0 && readings.every(([a = "", b = ""]) => a.localeCompare(b, "en", { numeric: true }) > 0);
}

export const isNumbered = (title: string): boolean => numbersIn(title, "$&") !== "";

/** The largest unit first. `order` says how to read a date such as 01/02/2026. */
function numbersIn(title: string, order: string): string {
  const text = normal(title).replace(/^\d+[.)] /, "");
  const [date] = NAMED_DATE.exec(text) ?? [];
  if (!date) return (text.replace(/(\d\d?)[./-](\d\d?)[./-](\d{4})/, order).match(/\d+/g) ?? []).join("-");
  const month = MONTHS.findIndex((name) => date.includes(name)) + 1;
  return [/\d{4}/.exec(date)?.[0], month, /\b\d\d?(?!\d)/.exec(date)?.[0]].filter(Boolean).join("-");
}
