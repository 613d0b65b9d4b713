import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import {
  CATEGORIES,
  type ChatStatus,
  categoryLabel,
  formatCost,
  formatSpending,
  formatTokens,
  windowSourceLabel,
} from "../core";

/** With automatic compaction off, the warning comes at this share of the window. */
const WARNING_SHARE = 0.8;

/** Shows the current chat's context, as the chat's own bar does. */
export function showUsage(item: vscode.StatusBarItem, status: ChatStatus | undefined): void {
  if (!status) return;
  const { tokens, window, start, estimated } = status.usage;
  const percent = Math.round((tokens / window) * 100);
  const figure = t("{0} tokens", `${estimated ? "~" : ""}${formatTokens(tokens)}`);
  const icon = status.activity === "asking" ? "bell-dot" : status.summarising ? "sync~spin" : "layers";
  const colour = tokens > window ? "error" : tokens >= (start ?? window * WARNING_SHARE) ? "warning" : undefined;
  item.text = `$(${icon}) ${figure} (${percent}%)`;
  item.backgroundColor = colour && new vscode.ThemeColor(`statusBarItem.${colour}Background`);
  item.accessibilityInformation = {
    label: t("Carryover context: {0}, {1}% of the window", figure, percent),
    role: "button",
  };
  item.tooltip = breakdown(status);
}

function breakdown(status: ChatStatus): vscode.MarkdownString {
  const { usage, model, cacheHitRate } = status;
  const { tokens, window, start, limit, categories } = usage;
  const rows = CATEGORIES.filter((category) => categories[category] > 0).map(
    (category) => `| ${categoryLabel(category)} | ${formatTokens(categories[category])} |`,
  );
  const tooltip = new vscode.MarkdownString();
  tooltip
    .appendMarkdown(`**${t("{0} of {1} tokens", formatTokens(tokens), formatTokens(window))}** · `)
    .appendText(model);
  tooltip.appendMarkdown(`\n\n${["| | |", "|:--|--:|", ...rows].join("\n")}\n\n`);
  const lines = [
    tokens > limit && t("Past the model's limit by {0} tokens.", formatTokens(tokens - limit)),
    tokens > window && tokens <= limit && t("Past your window by {0} tokens.", formatTokens(tokens - window)),
    start === undefined ? t("Automatic compaction is off.") : t("Compaction starts at {0}.", formatTokens(start)),
    windowSourceLabel(usage.windowSource),
    t(
      "Cost so far: {0}, with {1}% read from cache.",
      formatSpending(status) || formatCost(0),
      Math.round(cacheHitRate * 100),
    ),
  ];
  return tooltip.appendMarkdown(lines.filter(Boolean).join("  \n"));
}
