import { t } from "@vscode/l10n";
import { useEffect, useState } from "preact/hooks";
import type { SetupItem, SetupSection } from "../../src/core/view";
import { formatTokens, needsApproval, nothingSetUp, placeOf, setupSections, setupTotal } from "../../src/core/view";
import { Panel } from "../context/panel";
import { act, call } from "../state/host";
import { asks, chat, chatId, connection } from "../state/store";
import { useQuery } from "../state/use-query";
import { Callout } from "../ui/callout";
import { Button, Icon, Link, PathLink } from "../ui/controls";
import { tokenCount } from "../ui/format";
import { Part } from "../ui/part";

const SHOWN_AT_FIRST = 8;
const STARTING_POLL_MS = 500;

const ICONS: Record<SetupItem["state"], string> = {
  active: "pass",
  ready: "check",
  starting: "loading spin",
  waiting: "shield",
  off: "circle-slash",
  unsupported: "info",
  failed: "warning",
};

const stateLabel = (state: SetupItem["state"]): string =>
  ({
    active: t("In use"),
    ready: t("Used when needed"),
    starting: t("starting"),
    waiting: t("Waiting for you"),
    off: t("Off"),
    unsupported: t("Not supported"),
    failed: t("Problems"),
  })[state];

/** What the project's and the user's files bring to the chat, and what they do not. */
export function SetupPanel() {
  const [round, setRound] = useState(0);
  const key = [round, chatId.value, connection.value?.state, asks.value.length, chat.value.rows.length].join();
  const { value: items, error } = useQuery(() => call("setupReport"), key);
  useEffect(() => {
    const again = () => setRound((count) => count + 1);
    const timer = items?.some(({ state }) => state === "starting") ? setTimeout(again, STARTING_POLL_MS) : undefined;
    // The user comes back from correcting a file.
    window.addEventListener("focus", again);
    return () => {
      clearTimeout(timer);
      window.removeEventListener("focus", again);
    };
  }, [items]);
  return (
    <Panel title={t("Set-up")}>
      {error && <Callout level="error">{error}</Callout>}
      {items && <p class="setup-lead">{items.length > 0 ? setupTotal(items) : nothingSetUp()}</p>}
      {setupSections(items ?? []).map((section) => (
        <Section key={section.id} {...section} />
      ))}
    </Panel>
  );
}

export const SetupLink = () => (
  <p class="setup-link">
    <Link onOpen={() => act("noticeAction", "setup")}>{t("Show set-up")}</Link>
  </p>
);

function Section({ title, items, tokens }: SetupSection) {
  const [whole, setWhole] = useState(false);
  const shown = whole || items.length <= SHOWN_AT_FIRST + 1 ? items : items.slice(0, SHOWN_AT_FIRST);
  return (
    <Part title={title} note={tokens > 0 ? tokenCount(tokens) : undefined}>
      <ul class="setup-list" aria-label={title}>
        {shown.map((item, at) => (
          <Item key={`${at} ${item.name}`} {...item} />
        ))}
      </ul>
      {shown !== items && <Link onOpen={() => setWhole(true)}>{t("Show all {0}", items.length)}</Link>}
      {items.some(needsApproval) && (
        <div class="actions">
          {connection.value?.state === "untrusted" ? (
            <Button onClick={() => act("manageTrust")}>{t("Manage Workspace Trust")}</Button>
          ) : (
            <Button onClick={() => act("send", { text: "/setup approve" })}>{t("Review")}</Button>
          )}
        </div>
      )}
    </Part>
  );
}

function Item({ name, state, detail, caveat, source, tokens, log, action }: SetupItem) {
  const isFile = source?.label === name;
  const place = source && placeOf(source);
  const link = source && <PathLink path={placeOf({ ...source, label: source.path })}>{place}</PathLink>;
  return (
    <li class={`setup-item is-${state}`}>
      <span role="img" aria-label={stateLabel(state)} title={stateLabel(state)}>
        <Icon name={ICONS[state]} />
      </span>
      <div>
        <div class="setup-name">
          <span class="clamp" title={name}>
            {isFile ? link : name}
          </span>
          {!isFile && (
            <span class="hint" title={place}>
              {link}
            </span>
          )}
        </div>
        {detail && <p class="hint">{detail}</p>}
        {caveat && <p class="hint">{caveat}</p>}
        {(log || action) && (
          <p class="hint setup-links">
            {action && <Link onOpen={() => act("send", { text: action.command })}>{action.label}</Link>}
            {log && <PathLink path={log}>{t("Show log")}</PathLink>}
          </p>
        )}
      </div>
      {tokens ? <span class="figure">{formatTokens(tokens)}</span> : null}
    </li>
  );
}
