import { t } from "@vscode/l10n";
import { useContext, useRef } from "preact/hooks";
import type { CardRow } from "../../src/core/view";
import { formatCost, formatTokens } from "../../src/core/view";
import { Markdown } from "../markdown/markdown";
import { act } from "../state/host";
import { reveal } from "../state/store";
import type { Slotted } from "../state/transcript";
import { useCanChange } from "../transcript/pin";
import { Callout } from "../ui/callout";
import { Button, Icon, Link } from "../ui/controls";
import { AgentContext, DisclosureButton, useDisclosure } from "../ui/disclosure";
import { facts, percent } from "../ui/format";
import { InlineForm } from "../ui/inline-form";
import { triggerLabel } from "../ui/labels";
import { Part } from "../ui/part";
import { Changes, Unmatched } from "./changes";
import { Report } from "./report";

export function Card({ row }: { row: Slotted<CardRow> }) {
  const disclosure = useDisclosure(`${row.slot} card`);
  const card = useRef<HTMLDivElement>(null);
  const { tokensBefore, tokensAfter } = row;
  const state = { "in-force": row.edited && t("edited"), superseded: t("superseded"), undone: t("undone") }[row.state];
  // For when the control that has the focus is about to go.
  const keepFocus = () => card.current?.querySelector("button")?.focus({ preventScroll: true });
  const toggle = () => {
    disclosure.toggle();
    // The list measures the open card in the next frame, and has room for it in the one after.
    const show = () => card.current?.scrollIntoView({ block: "nearest" });
    if (!disclosure.open) requestAnimationFrame(() => requestAnimationFrame(show));
  };
  return (
    <div ref={card} class={`summary-card ${row.state}`}>
      <div class="card-head">
        <DisclosureButton disclosure={{ ...disclosure, toggle }}>
          <Icon name="fold" />
          <span class="card-title">
            <strong>{t("Compacted chat")}</strong> <span class="figure">{row.cost > 0 && formatCost(row.cost)}</span>{" "}
            <span class="hint">
              {facts(
                t("{0} → {1} tokens", formatTokens(tokensBefore), formatTokens(tokensAfter)),
                triggerLabel(row.trigger),
              )}{" "}
              {state && <span class="tag">{state}</span>}{" "}
              {(row.failure || row.changes.unmatched.length > 0) && (
                <span class="tag warning">{t("needs a look")}</span>
              )}
            </span>
          </span>
        </DisclosureButton>
      </div>
      <div class="shrinkage" aria-hidden="true">
        <span style={{ width: percent(Math.min(1, tokensAfter / tokensBefore)) }} />
      </div>
      {disclosure.open && <CardBody row={row} keepFocus={keepFocus} />}
    </div>
  );
}

interface BodyProps {
  row: Slotted<CardRow>;
  keepFocus(): void;
}

function CardBody({ row, keepFocus }: BodyProps) {
  const agent = useContext(AgentContext);
  const changeable = useCanChange() && row.state === "in-force";
  return (
    <div class="card-body">
      {changeable && <Actions row={row} keepFocus={keepFocus} />}
      {row.failure && (
        <Callout level="warning">
          {t("No summary could be had, so the chat was compacted without a model: {0}", row.failure)}
        </Callout>
      )}
      <Unmatched quotations={row.changes.unmatched} />
      {row.check && (
        <Part title={t("Check")} note={t("as a fresh model reads it")}>
          <Markdown text={row.check} />
        </Part>
      )}
      {row.summary && (
        <Part title={t("Summary")} note={row.edited ? t("edited by you") : t("written by the model")}>
          {row.focus && <p class="hint verbatim">{t("Focus: {0}", row.focus)}</p>}
          <Markdown text={row.summary} />
        </Part>
      )}
      <Changes row={row} onRetire={changeable ? keepFocus : undefined} />
      <Report slot={row.slot} report={row.report} />
      {row.separateModel && (
        <p class="hint">{t("Written by {0}, which could not read the chat from cache.", row.separateModel)}</p>
      )}
      {!agent && <Link onOpen={() => reveal(row.covers.from)}>{t("Go to the original messages")}</Link>}
    </div>
  );
}

function Actions({ row: { id, slot, focus }, keepFocus }: BodyProps) {
  const redoing = useDisclosure(`${slot} redo`);
  const close = () => {
    keepFocus();
    redoing.toggle();
  };
  if (redoing.open)
    return (
      <InlineForm
        label={t("Focus")}
        placeholder={t("Focus the summary on…")}
        initial={focus ?? ""}
        action={t("Redo")}
        onSubmit={async (text) => {
          // The new summary shows its own progress, and the call lasts until it is written.
          void act("redoCompaction", id, text);
          return true;
        }}
        onClose={close}
      />
    );
  return (
    <div class="actions card-actions">
      <Button
        secondary
        title={t("Opens in an editor tab. Save it to apply your changes.")}
        onClick={() => act("editSummary", id)}
      >
        <Icon name="edit" />
        {t("Edit summary")}
      </Button>
      <Button
        secondary
        title={t("Asks a fresh model what it can tell from this compaction alone.")}
        onClick={() => act("checkSummary", id)}
      >
        <Icon name="checklist" />
        {t("Check summary")}
      </Button>
      <Button secondary title={t("Writes the summary again, with a focus of your choice.")} onClick={redoing.toggle}>
        <Icon name="refresh" />
        {t("Redo with focus")}
      </Button>
      <Button
        secondary
        title={t("Puts the original messages back in the context, and keeps the work done since.")}
        onClick={() => {
          keepFocus();
          return act("undoCompaction", id);
        }}
      >
        <Icon name="discard" />
        {t("Undo")}
      </Button>
    </div>
  );
}
