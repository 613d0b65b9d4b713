import { t } from "@vscode/l10n";
import { Composer } from "./composer/composer";
import { ContextPanel } from "./context/context-panel";
import { PreviewPanel } from "./context/preview-panel";
import { UsageBar } from "./context/usage-bar";
import { Dock } from "./dock/dock";
import { MemoryPanel } from "./memory/memory-panel";
import { SetupPanel } from "./setup/setup-panel";
import { activity, asks, chat, chatId, connection, isEmpty, panel } from "./state/store";
import { RowView } from "./transcript/row";
import { RowList } from "./transcript/row-list";
import { Welcome } from "./welcome";

export function App() {
  // Nothing is drawn before the first snapshot, so that a chat never opens on a flash of the welcome.
  if (!connection.value) return null;
  const shown = panel.value;
  return (
    <main class="app">
      <UsageBar />
      <div class="stage">
        <div class="layer" inert={Boolean(shown)}>
          {isEmpty.value ? <Welcome /> : <Conversation key={chatId.value} />}
        </div>
        {shown?.name === "setup" && <SetupPanel />}
        {shown?.name === "context" && <ContextPanel />}
        {shown?.name === "memory" && <MemoryPanel />}
        {shown?.name === "preview" && <PreviewPanel range={shown.range} />}
      </div>
      <Dock />
      {connection.value.state !== "no-folder" && <Composer />}
      <Announcer />
    </main>
  );
}

const Conversation = () => <RowList label={t("Transcript")} transcript={chat.value} Row={RowView} />;

/** The transcript is no live region: rows come and go as it scrolls, and a reply changes many times a second. */
function Announcer() {
  const text = activity.value === "idle" ? t("Carryover is ready.") : t("Carryover is busy.");
  return (
    <div class="unseen" aria-live="polite">
      {asks.value.length > 0 ? t("Carryover needs your answer.") : text}
    </div>
  );
}
