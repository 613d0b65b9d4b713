import { t } from "@vscode/l10n";
import type { Connection } from "../src/protocol";
import { SetupLink } from "./setup/setup-panel";
import { act } from "./state/host";
import { connection } from "./state/store";
import { Button, Icon } from "./ui/controls";

interface Obstacle {
  icon: string;
  title: string;
  text: string;
  actions: { label: string; run(): void }[];
}

/** What stands between the user and a working chat, and the way past it. */
export function obstacleOf(state: Connection["state"] | undefined): Obstacle | undefined {
  switch (state) {
    case "no-key":
      return {
        icon: "key",
        title: t("Connect a model"),
        text: t(
          "Use Anthropic, OpenAI, a cloud account, a model that VS Code provides, or a local server. A key stays in VS Code's secret storage.",
        ),
        actions: [
          { label: t("Connect a Model"), run: () => act("connectModel") },
          { label: t("Set API Key"), run: () => act("noticeAction", "set-key") },
          { label: t("Select Model"), run: () => act("selectModel") },
        ],
      };
    case "no-folder":
      return {
        icon: "folder-opened",
        title: t("Open a folder to begin"),
        text: t("Carryover reads, edits and runs commands in the folder that you open."),
        actions: [{ label: t("Open Folder"), run: () => act("openFolder") }],
      };
    case "untrusted":
      return {
        icon: "workspace-untrusted",
        title: t("This folder is in Restricted Mode"),
        text: t("Trust the folder to let Carryover edit its files and run commands in it."),
        actions: [{ label: t("Manage Workspace Trust"), run: () => act("manageTrust") }],
      };
    default:
      return undefined;
  }
}

export const ObstacleActions = ({ actions }: Pick<Obstacle, "actions">) =>
  actions.map(({ label, run }, at) => (
    <Button key={label} secondary={at > 0} onClick={run}>
      {label}
    </Button>
  ));

export function Welcome() {
  const obstacle = obstacleOf(connection.value?.state);
  return (
    <div class="welcome">
      <Icon name={obstacle?.icon ?? "layers"} />
      <h1>{obstacle?.title ?? t("Start a task of any length")}</h1>
      <p>
        {obstacle?.text ?? t("Your words and the agent's decisions carry over from one context window to the next.")}
      </p>
      {obstacle ? (
        <div class="welcome-actions">
          <ObstacleActions actions={obstacle.actions} />
        </div>
      ) : (
        <dl class="tips">
          <Tip keys="@" text={t("Attach a file or folder")} />
          <Tip keys="/" text={t("Run a command or skill")} />
          <Tip keys="Esc Esc" text={t("Go back to a prompt")} />
        </dl>
      )}
      {connection.value?.state !== "no-folder" && <SetupLink />}
    </div>
  );
}

const Tip = ({ keys, text }: { keys: string; text: string }) => (
  <>
    <dt>
      <kbd>{keys}</kbd>
    </dt>
    <dd>{text}</dd>
  </>
);
