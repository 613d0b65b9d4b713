export const SECTION_KINDS = ["decisions", "open", "next"] as const;
export type SectionKind = (typeof SECTION_KINDS)[number];

/** The headings that a missing section is created under. */
export const HEADINGS: Record<SectionKind, { en: string; ja: string }> = {
  decisions: { en: "Decisions", ja: "決定事項" },
  open: { en: "Open problems", ja: "未解決" },
  next: { en: "Next steps", ja: "次のステップ" },
};

const NAMES: Record<SectionKind, RegExp> = {
  decisions:
    /^((key|design|architecture|architectural|technical)?decisions?(made|log|sofar)?|decided|決定(事項)?|決めたこと|意思決定|設計判断)$/,
  open: /^((open|known|unresolved|unsolved|outstanding)?(problem|issue|question|bug|blocker)s?|open(items)?|unresolved|未解決の?(問題|課題|事項)?|課題|問題点?|懸案(事項)?|既知の問題)$/,
  next: /^(next(steps?|actions?|up)?|upnext|todos?(list)?|tasks|tasklist|actionitems|checklist|plan|remaining(work|tasks)|次の(ステップ|手順|作業)|次にやること|やること|今後の(予定|作業)|残作業|タスク)$/,
};

/** Letter case, numbering, emphasis, emoji and a remark in brackets make no difference. */
export function kindOfHeading(title: string): SectionKind | undefined {
  if (title.length > 100) return undefined;
  const name = title
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\(.*\)|\P{L}/gu, "");
  return SECTION_KINDS.find((kind) => NAMES[kind].test(name));
}
