import { t } from "@vscode/l10n";
import { useEffect, useState } from "preact/hooks";
import type { ChatStatus, ContextReport, Usage } from "../../src/core/view";
import { formatCost, formatSpending, formatTokens, limitSourceTag } from "../../src/core/view";
import { act, call } from "../state/host";
import { chat, readOnly, reveal, showPreview, status } from "../state/store";
import { useQuery } from "../state/use-query";
import { PinButton } from "../transcript/pin";
import { Callout } from "../ui/callout";
import { Button, Link } from "../ui/controls";
import { percent, tokenCount } from "../ui/format";
import { actionLabel } from "../ui/labels";
import { Part } from "../ui/part";
import { portionsOf } from "./grid-cells";
import { HistoryChart } from "./history-chart";
import { Panel } from "./panel";
import { shareLabel, windowSourceTag } from "./wording";

const CELLS = 200;
const EXCERPT_CHARACTERS = 120;

export function ContextPanel() {
  const now = status.value;
  const key = JSON.stringify([now?.usage, now?.pins]);
  const { value: report, error } = useQuery(() => call("contextReport"), key);
  if (!now) return null;
  return (
    <Panel title={t("Context")}>
      {error && <Callout level="error">{error}</Callout>}
      <Grid usage={now.usage} />
      {report?.advice.map(({ level, text, action }) => (
        <Callout
          key={text}
          level={level}
          actions={
            action && (
              <Button secondary onClick={() => act("adviceAction", action)}>
                {actionLabel(action)}
              </Button>
            )
          }
        >
          {text}
        </Callout>
      ))}
      {report && report.history.length > 1 && (
        <Part title={t("Over the whole chat")}>
          <HistoryChart history={report.history} usage={now.usage} />
        </Part>
      )}
      <Spending status={now} />
      {report && <Items report={report} pins={now.pins} />}
      <LimitList usage={now.usage} />
      <div class="actions">
        <Button secondary onClick={() => act("showRequest")}>
          {t("Show what the model sees")}
        </Button>
        {!readOnly.value && (
          <Button secondary onClick={() => showPreview()}>
            {t("Compact…")}
          </Button>
        )}
      </div>
    </Panel>
  );
}

function Grid({ usage }: { usage: Usage }) {
  const portions = portionsOf(usage, CELLS).filter(({ tokens, share }) => tokens > 0 || share === "free");
  return (
    <div class="breakdown">
      <div class="grid" role="img" aria-label={t("The context by category, as listed next")}>
        {portions.flatMap(({ share, cells }) =>
          Array.from({ length: cells }, (_, at) => (
            <span key={share + at} class={`share ${share}`} title={shareLabel(share)} />
          )),
        )}
      </div>
      <ul class="legend" aria-label={t("Categories")}>
        {portions.map(({ share, tokens }) => (
          <li key={share} class="item">
            <span class={`swatch share ${share}`} />
            <span class="clip">{shareLabel(share)}</span> <span class="figure">{formatTokens(tokens)}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}

function Spending({ status: { cacheHitRate, cacheWarmUntil, ...spent } }: { status: ChatStatus }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 5000);
    return () => clearInterval(timer);
  }, []);
  const minutes = Math.max(1, Math.round((cacheWarmUntil - now) / 60_000));
  const figures = [
    [t("Cost so far"), formatSpending(spent) || formatCost(0)],
    [t("Cache hits"), percent(cacheHitRate)],
    cacheWarmUntil > now ? [t("Cache warm for"), t("{0} min", minutes)] : [t("Cache"), t("Cold")],
  ];
  return (
    <dl class="stats">
      {figures.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function excerptOf(id: number): string {
  const row = chat.peek().rows.find((row) => row.id === id);
  const text = row?.kind === "tool" ? row.target : row && "text" in row && row.text.slice(0, EXCERPT_CHARACTERS);
  return text || t("An earlier message");
}

function Items({ report: { largest }, pins }: { report: ContextReport; pins: ChatStatus["pins"] }) {
  const pinned = pins.map(({ id, tokens }) => ({
    id,
    tokens,
    category: "messages" as const,
    label: excerptOf(id),
    pinnable: true,
    ...largest.find((item) => item.id === id),
  }));
  const others = largest.filter((item) => !pins.some(({ id }) => id === item.id));
  return (
    <>
      <ItemList
        title={t("Pinned")}
        note={tokenCount(pins.reduce((sum, { tokens }) => sum + tokens, 0))}
        items={pinned}
      />
      <ItemList title={t("Largest items")} items={others} />
    </>
  );
}

function ItemList({
  title,
  note,
  items,
}: {
  title: string;
  note?: string;
  items: Omit<ContextReport["largest"][number], "pinned">[];
}) {
  if (items.length === 0) return null;
  return (
    <Part title={title} note={note}>
      <ul aria-label={title}>
        {items.map(({ id, label, category, tokens, pinnable }) => (
          <li key={`${id} ${label}`} class="item">
            <span class={`swatch share ${category}`} title={shareLabel(category)} />
            <span class="clip">
              <Link title={label} onOpen={() => reveal(id)}>
                {label}
              </Link>
            </span>
            <span class="figure">{formatTokens(tokens)}</span>
            <span class="tool-space">{pinnable && <PinButton id={id} />}</span>
          </li>
        ))}
      </ul>
    </Part>
  );
}

function LimitList({ usage }: { usage: Usage }) {
  const rows = [
    [t("Compaction starts"), usage.start === undefined ? t("off") : formatTokens(usage.start), ""],
    [usage.hard ? t("Window") : t("Soft window"), formatTokens(usage.window), windowSourceTag(usage.windowSource)],
    [t("Model's limit"), formatTokens(usage.limit), limitSourceTag(usage.limitSource)],
  ];
  return (
    <Part title={t("Limits")}>
      <ul aria-label={t("Limits")}>
        {rows.map(([name, value, source]) => (
          <li key={name} class="item">
            <span class="grow">
              {name} <span class="hint">{source}</span>
            </span>{" "}
            <span class="figure">{value}</span>
          </li>
        ))}
      </ul>
    </Part>
  );
}
