import { t } from "@vscode/l10n";
import { formatTokens } from "../../src/core/view";

export const tokenCount = (count: number): string => t("{0} tokens", formatTokens(count));

export const percent = (share: number): string => `${Math.round(share * 100)}%`;

/** Joins the facts that apply. */
export const facts = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(" · ");
