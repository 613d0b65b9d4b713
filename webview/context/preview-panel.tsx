import { t } from "@vscode/l10n";
import { Fragment } from "preact";
import { useState } from "preact/hooks";
import type { CompactionPreview } from "../../src/core/view";
import { formatCost, formatTokens } from "../../src/core/view";
import { act, call } from "../state/host";
import { destination, type Range, status } from "../state/store";
import { useQuery } from "../state/use-query";
import { Callout } from "../ui/callout";
import { Button, Icon } from "../ui/controls";
import { percent, tokenCount } from "../ui/format";
import { Part } from "../ui/part";
import { TextField } from "../ui/text-field";
import { closePanel, Panel } from "./panel";

export function PreviewPanel({ range }: { range: Range }) {
  const [focus, setFocus] = useState("");
  const key = JSON.stringify([range, status.value?.usage.tokens, status.value?.pins]);
  const { value: preview, error, loading } = useQuery(() => call("previewCompaction", range), key);
  const compact = () => {
    closePanel();
    destination.value = "end";
    void act("compact", { ...range, focus: focus.trim() || undefined });
  };
  const footer = preview && (
    <>
      <TextField
        label={t("Focus")}
        placeholder={t("Focus the summary on… (optional)")}
        value={focus}
        onInput={setFocus}
        onSubmit={compact}
      />
      <div class="actions">
        <Button onClick={compact}>{t("Compact")}</Button>
        <Button secondary onClick={closePanel}>
          {t("Cancel")}
        </Button>
      </div>
    </>
  );
  return (
    <Panel title={t("Compaction preview")} footer={footer}>
      {range.from !== undefined && <p class="hint">{t("Summarises the prompt that you chose and all after it.")}</p>}
      {range.upTo !== undefined && <p class="hint">{t("Summarises all before the prompt that you chose.")}</p>}
      {error && <Callout level="error">{error}</Callout>}
      {preview ? (
        <Preview {...preview} />
      ) : (
        !loading && !error && <Callout level="info">{t("There is too little to compact.")}</Callout>
      )}
    </Panel>
  );
}

function Preview({ tokensBefore, tokensAfter, cost, stays, goes }: CompactionPreview) {
  const sizes = [
    { name: t("Now"), tokens: tokensBefore, figure: formatTokens(tokensBefore), share: "messages" },
    { name: t("After"), tokens: tokensAfter, figure: `~${formatTokens(tokensAfter)}`, share: "summary" },
  ];
  return (
    <>
      <div class="part">
        <div class="comparison">
          {sizes.map(({ name, tokens, figure, share }) => (
            <Fragment key={name}>
              <span>{name}</span>
              <span class="track">
                <span
                  class={`share ${share}`}
                  style={{ width: percent(tokens / Math.max(tokensBefore, tokensAfter)) }}
                />
              </span>
              <strong>{figure}</strong>
            </Fragment>
          ))}
        </div>
        <p class="hint">
          {cost > 0 && t("Expected cost: {0}.", formatCost(cost))}{" "}
          {t("You can edit the summary or undo it afterwards.")}
        </p>
      </div>
      <Shares title={t("Stays")} icon="check" items={stays} />
      <Shares title={t("Goes into the summary")} icon="fold" items={goes} />
    </>
  );
}

const Shares = ({ title, icon, items }: { title: string; icon: string; items: CompactionPreview["stays"] }) => (
  <Part title={title} note={tokenCount(items.reduce((sum, { tokens }) => sum + tokens, 0))}>
    <ul aria-label={title}>
      {items.map(({ label, tokens }) => (
        <li key={label} class="item">
          <Icon name={icon} />
          <span class="grow">{label}</span> <span class="figure">{formatTokens(tokens)}</span>
        </li>
      ))}
    </ul>
  </Part>
);
