import { t } from "@vscode/l10n";
import type { ChatStatus } from "../../src/core/view";
import { formatCost } from "../../src/core/view";
import { act, failure } from "../state/host";
import { asks, connection, isEmpty, status } from "../state/store";
import { Callout } from "../ui/callout";
import { Button, IconButton, Spinner } from "../ui/controls";
import { tokenCount } from "../ui/format";
import { ObstacleActions, obstacleOf } from "../welcome";
import { AskPrompt } from "./ask-prompt";
import { Tray } from "./tray";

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
          actions={<Button onClick={() => act("noticeAction", "new-chat")}>{t("New Chat")}</Button>}
        >
          <strong>{t("Read-only.")}</strong> {now.readOnly}
        </Callout>
      )}
      {now?.resumeOffer && !now.readOnly && <ResumeOffer {...now.resumeOffer} />}
      {ask ? <AskPrompt key={ask.id} ask={ask} waiting={asks.value.length - 1} /> : now && <Progress status={now} />}
      <Failure />
      {now && <Tray status={now} />}
    </div>
  );
}

function Progress({ status: { activity, retry, summarising } }: { status: ChatStatus }) {
  if (activity === "idle") return null;
  const working = summarising ? t("Working, while a summary is written…") : t("Working…");
  return (
    <div class="progress hint">
      <Spinner />
      <span>{retry?.reason ?? (activity === "waiting" ? t("Waiting for the summary…") : working)}</span>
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
