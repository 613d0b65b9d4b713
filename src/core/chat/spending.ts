import { t } from "@vscode/l10n";
import { formatCost } from "./labels";
import type { ChatStatus } from "./view";

/** What a chat has used, such as "$1.20", "price unknown" or "$0.40 + 12 requests". Empty if that is nothing. */
export function formatSpending(status: Pick<ChatStatus, "cost" | "unpricedTokens" | "quotaRequests">): string {
  const { cost, unpricedTokens, quotaRequests } = status;
  return [
    cost > 0 && formatCost(cost),
    quotaRequests && (quotaRequests === 1 ? t("1 request") : t("{0} requests", quotaRequests)),
    unpricedTokens && t("price unknown"),
  ]
    .filter(Boolean)
    .join(" + ");
}
