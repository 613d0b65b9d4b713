import { t } from "@vscode/l10n";
import type { ChatStatus } from "../../src/core/view";
import { formatCost } from "../../src/core/view";
import { act, failure } from "../state/host";
import { asks, connection, isEmpty, status } from "../state/store";
import { Callout } from "../ui/callout";
import { Button, IconButton } from "../ui/controls";
import { tokenCount } from "../ui/format";
import { ObstacleActions, obstacleOf } from "../welcome";
import { AskPrompt } from "./ask-prompt";
import { Tray } from "./tray";
import { TurnStatus } from "./turn-status";

/** What waits for the user or is under way. It sits above the composer, wherever the transcript is scrolled to. */
export function Dock() {
  const now = status.value;
  const [ask] = asks.value;
  const obstacle = isEmpty.value ? undefined : obstacleOf(connection.value?.state);
  return (
    <div class="dock">
      {obstacle && (
        <Callout level="info" icon={obstacle.icon} actions={<ObstacleActions actions={obstacle.actions} />}>
          {obstacle.text}
        </Callout>
      )}
      {now?.readOnly && (
        <Callout
          level="info"
          icon="lock"
          actions={
            <>
              <Button onClick={() => act("takeOver")}>{t("Take Over")}</Button>
              <Button secondary onClick={() => act("noticeAction", "new-chat")}>
                {t("New Chat")}
              </Button>
            </>
          }
        >
          <strong>{t("Read-only.")}</strong> {now.readOnly}
        </Callout>
      )}
      {now?.resumeOffer && !now.readOnly && <ResumeOffer {...now.resumeOffer} />}
      {ask ? <AskPrompt key={ask.id} ask={ask} /> : now && <TurnStatus status={now} />}
      <Failure />
      {now && <Tray status={now} />}
    </div>
  );
}

function Failure() {
  if (!failure.value) return null;
  const dismiss = () => {
    failure.value = undefined;
  };
  return (
    <div class="failure" role="alert">
      <Callout level="error">{failure.value}</Callout>
      <IconButton icon="close" label={t("Dismiss")} onClick={dismiss} />
    </div>
  );
}

const ResumeOffer = ({ tokens, fullCost, summaryCost }: NonNullable<ChatStatus["resumeOffer"]>) => (
  <Callout
    level="info"
    icon="history"
    actions={
      <>
        <Button onClick={() => act("resume", "summary")}>
          {t("Resume from a summary ({0})", formatCost(summaryCost))}
        </Button>
        <Button secondary onClick={() => act("resume", "full")}>
          {t("Resume in full ({0})", formatCost(fullCost))}
        </Button>
      </>
    }
  >
    {t(
      "This chat holds {0} and its cache has gone cold. A summary makes every later step cheaper.",
      tokenCount(tokens),
    )}
  </Callout>
);
