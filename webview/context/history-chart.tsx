import { t } from "@vscode/l10n";
import type { ContextReport, Usage } from "../../src/core/view";
import { formatTokens } from "../../src/core/view";
import { facts, tokenCount } from "../ui/format";

/** Drawn in percentages, so that it fits any width without stretching its marks. */
export function HistoryChart({ history, usage }: { history: ContextReport["history"]; usage: Usage }) {
  const peak = Math.max(...history.map(({ tokens }) => tokens));
  // Far below the window, the window's own line would flatten the curve.
  const ceiling = peak > usage.window / 2 ? usage.window : peak;
  const top = Math.max(peak, ceiling, 1) * 1.05;
  const x = (at: number) => (100 * at) / (history.length - 1);
  const y = (tokens: number) => 100 - (100 * tokens) / top;
  const line = history.map(({ tokens }, at) => `${x(at)},${y(tokens)}`).join(" ");
  const names = { clearing: t("Clearing"), compaction: t("Compaction") };
  const count = (mark: keyof typeof names) => history.filter((point) => point.mark === mark).length;
  const steps = history.at(-1)?.step ?? 0;
  return (
    <>
      <div class="chart" role="img" aria-label={t("Context size over {0} steps, at most {1}", steps, tokenCount(peak))}>
        <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
          <polygon points={`0,100 ${line} 100,100`} />
          <line x1={0} x2={100} y1={y(ceiling)} y2={y(ceiling)} />
          <polyline points={line} />
        </svg>
        <span class="figure" style={{ bottom: `${100 - y(ceiling)}%` }}>
          {formatTokens(ceiling)}
        </span>
        {history.map(
          ({ mark, step, tokens }, at) =>
            mark && (
              <span
                key={at}
                class={`point ${mark}`}
                style={{ left: `${x(at)}%`, top: `${y(tokens)}%` }}
                title={facts(names[mark], t("Step {0}", step), tokenCount(tokens))}
              />
            ),
        )}
      </div>
      <div class="chart-key hint">
        <span>
          <span class="point compaction" /> {t("Compactions: {0}", count("compaction"))}
        </span>
        <span>
          <span class="point clearing" /> {t("Clearings: {0}", count("clearing"))}
        </span>
        <span class="last-step">{t("Step {0}", steps)}</span>
      </div>
    </>
  );
}
