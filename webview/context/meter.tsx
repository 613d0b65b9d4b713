import { t } from "@vscode/l10n";
import { CATEGORIES, formatTokens, type Usage } from "../../src/core/view";
import { facts, tokenCount } from "../ui/format";
import { shareLabel } from "./wording";

export const usageFigure = ({ estimated, tokens, window }: Usage): string =>
  `${estimated ? "~" : ""}${formatTokens(tokens)} / ${formatTokens(window)}`;

export function Meter({ usage, label, onClick }: { usage: Usage; label: string; onClick?(): void }) {
  const { tokens, window, start, categories } = usage;
  const width = (count: number) => `${(100 * count) / Math.max(window, tokens)}%`;
  const amount = usage.estimated
    ? t("About {0} of {1} tokens", tokens.toLocaleString(), window.toLocaleString())
    : t("{0} of {1} tokens", tokens.toLocaleString(), window.toLocaleString());
  return (
    // biome-ignore lint/a11y/useSemanticElements: a <meter> has one colour and no mark.
    // biome-ignore lint/a11y/useKeyWithClickEvents: the button beside it does the same from the keyboard.
    <div
      class="meter"
      role="meter"
      aria-label={label}
      aria-valuemin={0}
      aria-valuemax={Math.max(window, tokens)}
      aria-valuenow={tokens}
      aria-valuetext={amount}
      onClick={onClick}
    >
      <div class="track">
        {CATEGORIES.filter((name) => categories[name] > 0).map((name) => (
          <span
            key={name}
            class={`share ${name}`}
            style={{ width: width(categories[name]) }}
            title={facts(shareLabel(name), tokenCount(categories[name]))}
          />
        ))}
      </div>
      {start !== undefined && (
        <span
          class="start-mark"
          style={{ left: width(start) }}
          title={t("Compaction starts at {0}", tokenCount(start))}
        />
      )}
    </div>
  );
}
