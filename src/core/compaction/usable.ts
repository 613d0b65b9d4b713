import { t } from "@vscode/l10n";
import { replyText } from "../agent/call-model";
import { estimateTokens } from "../base/tokens";
import type { Reply } from "../models/port";
import { type ParsedSummary, parseSummary } from "./parse-summary";

const COMPLETE = ["complete"];
const REFUSAL =
  /^\W*(sorry|unfortunately|I(['’]m| am) (sorry|unable|not able)|I (can['’]?t|cannot|can not|won['’]t|will not|apologi[sz]e))|^申し訳|(でき|いたし)(ません|かねます)。?$/i;
/** An answer with no tags or headings has to be at least this long to pass for a summary. */
const MIN_UNSTRUCTURED_TOKENS = 40;

/** The summary in a reply, or why there is none. `replaces` is the size of what it is to stand for. */
export function usableSummary(reply: Reply, replaces: number): ParsedSummary | { fault: string } {
  if (reply.content.some((block) => block.type === "tool_use")) return { fault: t("the model called a tool instead") };
  if (reply.stop === "refusal") return { fault: t("the model refused") };
  if (!COMPLETE.includes(reply.stop)) return { fault: t("the summary was cut off") };
  const text = replyText(reply);
  const summary = parseSummary(text);
  const prose = summary.body.replace(/^#+ .*$/gm, "").trim();
  if (!prose && summary.items.length === 0) return { fault: t("the summary was blank") };
  const oneLine = summary.items.length === 0 && !summary.body.includes("\n");
  if ((oneLine || !summary.structured) && REFUSAL.test(prose)) return { fault: t("the model refused") };
  if (!summary.structured && estimateTokens(prose) < MIN_UNSTRUCTURED_TOKENS)
    return { fault: t("the reply was not a summary") };
  if (estimateTokens(text) >= replaces) return { fault: t("the summary was longer than what it would replace") };
  return summary;
}
