import { t } from "@vscode/l10n";
import { maskSecrets } from "../base/secrets";
import { excerpt } from "../base/text";
import type { CompactionReport, Handover } from "../journal/entries";
import { attributionCheck } from "./attributions";
import { handoverAfter } from "./handover";
import { omittedItems } from "./mend";
import type { ParsedSummary } from "./parse-summary";
import type { Plan } from "./plan";

/** Masks secrets, flags words that the user never wrote, and adds what the summary left out. */
export async function checkSummary(
  summary: Omit<ParsedSummary, "structured">,
  facts: { plan: Plan; base: Pick<Handover, "carried" | "issued">; userTexts: string[] },
  report: CompactionReport,
): Promise<Handover> {
  const { plan, base, userTexts } = facts;
  const checkClaims = attributionCheck(userTexts, report.flagged);
  let masked = false;
  const clean = async (text: string) => {
    const safe = await maskSecrets(text);
    masked ||= safe !== text;
    return checkClaims(safe).trim();
  };
  const known = [...summary.items, ...base.carried].map(({ text }) => text);
  const omitted = omittedItems(plan.covered, [...known, ...summary.body.split("\n")]);
  const items = [];
  for (const item of [...summary.items, ...omitted]) {
    const text = await clean(item.text);
    if (text) items.push({ ...item, text });
    if (text && omitted.includes(item)) report.mended.push(t("Added from the chat: {0}", excerpt(text, 60)));
  }
  const body = await clean(summary.body);
  if (masked) report.mended.push(t("A secret was masked."));
  return handoverAfter(base, { body, items, retired: summary.retired });
}
