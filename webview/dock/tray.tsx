import { t } from "@vscode/l10n";
import type { ChatStatus } from "../../src/core/view";
import { act, call } from "../state/host";
import { readOnly } from "../state/store";
import { useQuery } from "../state/use-query";
import { Icon, IconButton, Link } from "../ui/controls";
import { DisclosureButton, useDisclosure } from "../ui/disclosure";
import { Job } from "./job";

/** Changed files, background jobs and queued messages. */
export function Tray({ status }: { status: ChatStatus }) {
  const changes = useDisclosure("changes");
  const { changedFiles, jobs, queue } = status;
  if (changedFiles + jobs.length + queue.length === 0) return null;
  return (
    <div class="tray">
      {changedFiles > 0 && (
        <div class="line">
          <DisclosureButton disclosure={changes}>
            <Icon name="diff-multiple" />
            <span class="verb">{changedFiles === 1 ? t("1 file changed") : t("{0} files changed", changedFiles)}</span>
          </DisclosureButton>
        </div>
      )}
      {changedFiles > 0 && changes.open && <ChangedFiles version={`${status.id} ${changedFiles} ${status.activity}`} />}
      {jobs.length > 0 && (
        <ul aria-label={t("Background jobs")}>
          {jobs.map((job) => (
            <Job key={job.id} {...job} />
          ))}
        </ul>
      )}
      {queue.length > 0 && (
        <ul aria-label={t("Queue")}>
          {queue.map(({ id, text }) => (
            <li key={id} class="item">
              <Icon name="watch" />
              <span class="clip" title={text}>
                {text}
              </span>
              <span class="figure">{t("queued")}</span>
              {status.activity === "idle" && (
                <IconButton icon="arrow-up" label={t("Send now")} onClick={() => act("noticeAction", "continue")} />
              )}
              <IconButton icon="reply" label={t("Take back")} onClick={() => act("unqueue", id)} />
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}

function ChangedFiles({ version }: { version: string }) {
  const { value: files, error } = useQuery(() => call("changedFiles"), version);
  if (error) return <p class="hint">{error}</p>;
  return (
    <ul aria-label={t("Changed files")}>
      {files?.map(({ path, label, created }) => (
        <li key={path} class="item">
          <Icon name={created ? "diff-added" : "diff-modified"} />
          <span class="clip path">
            <Link title={t("Show the changes to {0}", label)} onOpen={() => act("openDiff", path)}>
              <bdi>{label}</bdi>
            </Link>
          </span>
          {created && <span class="figure">{t("new")}</span>}
          {!readOnly.value && (
            <IconButton icon="discard" label={t("Revert {0}", label)} onClick={() => act("revertFile", path)} />
          )}
        </li>
      ))}
    </ul>
  );
}
