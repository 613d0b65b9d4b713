// How figures and names are shown, alike in the chat and the status bar.

import { t } from "@vscode/l10n";
import type { PermissionMode } from "../base/settings";
import type { MemoryKind } from "../compaction/memory/items";
import type { Category, Limits } from "../context/usage";
import { EXACT_RULE } from "../tools/ask";
import type { SandboxStatus } from "../workspace/sandbox/sandbox";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** Such as 950, 12.3k or 1M. */
export const formatTokens = (tokens: number): string => compact.format(Math.round(tokens)).replace("K", "k");

export const formatCost = (dollars: number): string =>
  dollars > 0 && dollars < 0.005 ? "<$0.01" : `$${dollars.toFixed(2)}`;

export const categoryLabel = (category: Category): string =>
  ({
    system: t("System"),
    tools: t("Tools"),
    mcp: "MCP",
    rules: t("Rules"),
    notes: t("Notes"),
    summary: t("Summary"),
    messages: t("Messages"),
    output: t("Tool output"),
  })[category];

export const memoryKindLabel = (kind: MemoryKind): string =>
  ({ I: t("Instructions"), D: t("Decisions"), P: t("Open problems") })[kind];

export const modeLabel = (mode: PermissionMode): string =>
  ({ plan: t("Plan"), ask: t("Ask"), edits: t("Edits"), auto: t("Auto") })[mode];

/** A sentence on what decides the window's size. */
export const windowSourceLabel = (source: Limits["windowSource"]): string =>
  ({
    default: t("The window is the default size."),
    setting: t("The window is set by the autocompact setting."),
    "model-setting": t("The window is set for this model by the autocompactByModel setting."),
    flag: t("The window is set by the --autocompact flag."),
    environment: t("The window is set by CARRYOVER_AUTOCOMPACT."),
    limit: t("The window is the model's limit."),
  })[source];

/** A word or two, to stand beside the figure. */
export const limitSourceTag = (source: Limits["limitSource"]): string =>
  ({
    server: t("from the server"),
    table: t("from the model table"),
    guess: t("a guess"),
    setting: t("your setting"),
    error: t("learned from an overflow"),
  })[source];

export const sandboxLabel = (sandbox: SandboxStatus): string =>
  sandbox.on ? t("The sandbox is on.") : t("There is no sandbox. {0}", sandbox.reason);

export const rulesLabel = (rules: string[]): string =>
  rules
    .map((rule) => (rule.endsWith(EXACT_RULE) ? t("“{0}” (exactly)", rule.slice(0, -EXACT_RULE.length)) : `“${rule}”`))
    .join(", ");

export const connectQuestion = ({ host, command }: { host: string; command?: string }): string =>
  command ? t("Let this command connect to {0}?", host) : t("Fetch pages from {0}?", host);
