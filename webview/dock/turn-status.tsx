import { computed } from "@preact/signals";
import { t } from "@vscode/l10n";
import { useEffect, useState } from "preact/hooks";
import type { ChatStatus } from "../../src/core/view";
import { act } from "../state/host";
import { chat } from "../state/store";
import { looksOf } from "../transcript/tool-call";
import { Button, Icon, Spinner } from "../ui/controls";

/** The present step, as the rows that are still being written tell it. */
const step = computed(() => {
  const { rows } = chat.value;
  const live = rows.slice(rows.findLastIndex(({ kind }) => kind === "user") + 1).filter(({ id }) => id === undefined);
  const calls = live.filter((row) => row.kind === "tool");
  const [call] = calls;
  if (calls.length > 1) return t("Running {0} calls", calls.length);
  if (call) return `${looksOf(call.tool)[1]}: ${call.target}`;
  const reply = live.find((row) => row.kind === "assistant");
  if (reply) return reply.text ? t("Writing") : t("Thinking");
  return undefined;
});

/** A notice that offers to continue says why, too. */
const offeredInTranscript = computed(() => {
  const last = chat.value.rows.at(-1);
  return last?.kind === "notice" && Boolean(last.actions?.includes("continue"));
});

function useNow(): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick(Date.now()), 250);
    return () => clearInterval(timer);
  }, []);
  return Date.now();
}

function duration(milliseconds: number): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 60) return t("{0} h {1} min", Math.floor(minutes / 60), minutes % 60);
  return minutes > 0 ? t("{0} min {1} s", minutes, seconds % 60) : t("{0} s", seconds);
}

/** What the turn is doing, or how it was left. */
export function TurnStatus({ status }: { status: ChatStatus }) {
  if (status.activity !== "idle") return <Working status={status} />;
  if (!status.unfinished || status.readOnly || offeredInTranscript.value) return null;
  const mark = {
    stopped: t("Stopped"),
    interrupted: t("Interrupted"),
    failed: t("Failed"),
    paused: t("Paused"),
  }[status.unfinished];
  return (
    <div class="progress hint">
      <Icon name={status.unfinished === "failed" ? "error" : "debug-pause"} />
      <span class="grow">{mark}</span>
      <Button secondary onClick={() => void act("noticeAction", "continue")}>
        {t("Continue")}
      </Button>
    </div>
  );
}

function Working({ status: { activity, retry, progress, summarising, startedAt } }: { status: ChatStatus }) {
  const now = useNow();
  let doing = progress ?? step.value ?? t("Waiting for the model");
  if (activity === "waiting") doing = t("Waiting for the summary");
  else if (activity === "asking") doing = t("Waiting for your answer");
  else if (summarising) doing = t("{0}, while a summary is written", doing);
  return (
    <div class="progress hint">
      <Spinner />
      {retry ? (
        <span class="grow">
          {retry.at > now ? t("Trying again in {0}.", duration(retry.at - now + 999)) : t("Trying again.")}{" "}
          {retry.reason}
        </span>
      ) : (
        <span class="grow clip" title={doing}>
          {doing}
        </span>
      )}
      {startedAt !== undefined && (
        <span class="figure" role="timer" title={t("Time since the turn began")}>
          {duration(now - startedAt)}
        </span>
      )}
    </div>
  );
}
