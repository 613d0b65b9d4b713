import { t } from "@vscode/l10n";
import { useEffect, useState } from "preact/hooks";
import { act, call } from "../state/host";
import { useQuery } from "../state/use-query";
import { Icon, IconButton, Preformatted } from "../ui/controls";
import { DisclosureButton, useDisclosure } from "../ui/disclosure";

const REFRESH_MS = 400;

export function Job({ id, command }: { id: number; command: string }) {
  const disclosure = useDisclosure(`job ${id}`);
  return (
    <li>
      <div class="item">
        <DisclosureButton disclosure={disclosure} title={command}>
          <Icon name="server-process" />
          <span class="clip command">{command}</span>
        </DisclosureButton>
        <span class="figure last">{t("job {0}", id)}</span>
        <IconButton icon="stop-circle" label={t("End job {0}", id)} onClick={() => act("stopJob", id)} />
      </div>
      {disclosure.open && <Output id={id} />}
    </li>
  );
}

/** Asked for only while it is open, so that a job that floods costs the view the same as a quiet one. */
function Output({ id }: { id: number }) {
  const [round, setRound] = useState(0);
  const { value, error, loading } = useQuery(() => call("jobOutput", id), round);
  useEffect(() => {
    const timer = loading ? undefined : setTimeout(() => setRound(round + 1), REFRESH_MS);
    return () => clearTimeout(timer);
  }, [round, loading]);
  return (
    <Preformatted class="printout growing job-output">
      <span>{error ?? (value || t("No output yet."))}</span>
    </Preformatted>
  );
}
