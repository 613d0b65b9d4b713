import { t } from "@vscode/l10n";
import { memo } from "preact/compat";
import { useContext, useEffect } from "preact/hooks";
import type { ClearingRow, NoticeRow, ToolRow } from "../../src/core/view";
import { formatSpending, formatTokens } from "../../src/core/view";
import { Card } from "../cards/card";
import { Summarising } from "../cards/summarising";
import { Meter, usageFigure } from "../context/meter";
import { act, showFailure } from "../state/host";
import { chat, loadAgent } from "../state/store";
import type { Slotted } from "../state/transcript";
import { Callout } from "../ui/callout";
import { Button, Icon, PathLink } from "../ui/controls";
import { AgentContext } from "../ui/disclosure";
import { facts } from "../ui/format";
import { actionLabel, triggerLabel } from "../ui/labels";
import { AssistantMessage } from "./assistant-message";
import { RowList } from "./row-list";
import { ToolCall } from "./tool-call";
import { UserMessage } from "./user-message";

export const RowView = memo(({ row, last }: { row: Slotted; last: boolean }) => {
  switch (row.kind) {
    case "user":
      return <UserMessage row={row} />;
    case "assistant":
      return <AssistantMessage row={row} last={last} />;
    case "tool":
      return <ToolCall row={row}>{row.agent && <Subagent name={row.agent} row={row} />}</ToolCall>;
    case "clearing":
      return <Clearing row={row} />;
    case "summarising":
      return <Summarising row={row} />;
    case "card":
      return <Card row={row} />;
    case "notice":
      return <Notice row={row} last={last} />;
  }
});

function Subagent({ name, row }: { name: string; row: ToolRow }) {
  const transcript = chat.value.agents[name];
  const missing = !transcript;
  useEffect(() => {
    if (missing) loadAgent(name).catch(showFailure);
  }, [name, missing]);
  if (!transcript) return null;
  const { status } = transcript;
  return (
    <AgentContext.Provider value={name}>
      <div class="subagent">
        {status && (
          <div class="subagent-usage">
            <Meter usage={status.usage} label={t("Subagent context")} />
            <span class="hint">{facts(usageFigure(status.usage), formatSpending(status))}</span>
          </div>
        )}
        <RowList label={t("Subagent: {0}", row.target)} transcript={transcript} Row={RowView} />
      </div>
    </AgentContext.Provider>
  );
}

const Clearing = ({ row }: { row: ClearingRow }) => (
  <div class="slim" title={facts(triggerLabel(row.trigger), t("The agent can still look up the cleared output."))}>
    <Icon name="clear-all" />
    <span>
      {facts(
        row.results === 1 ? t("Cleared 1 result") : t("Cleared {0} results", row.results),
        `${formatTokens(row.tokensBefore)} → ${formatTokens(row.tokensAfter)}`,
      )}
    </span>
  </div>
);

function Notice({ row, last }: { row: NoticeRow; last: boolean }) {
  const agent = useContext(AgentContext);
  // Once the chat has gone on, there is nothing left to continue.
  const actions = agent ? [] : (row.actions ?? []).filter((action) => last || action !== "continue");
  const buttons = actions.map((action, at) => (
    <Button key={action} secondary={at > 0 || !last} onClick={() => void act("noticeAction", action, row.focus)}>
      {actionLabel(action)}
    </Button>
  ));
  return (
    <Callout level={row.level} actions={buttons.length > 0 && buttons}>
      {row.text} {row.log && <PathLink path={row.log}>{t("Show log")}</PathLink>}
    </Callout>
  );
}
