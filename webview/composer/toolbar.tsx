import { t } from "@vscode/l10n";
import { useRef } from "preact/hooks";
import {
  EFFORTS,
  type Effort,
  modeLabel,
  PERMISSION_MODES,
  type PermissionMode,
  sandboxLabel,
} from "../../src/core/view";
import { attach, attachments, draft, focusComposer, sendDraft } from "../state/draft";
import { act, call } from "../state/host";
import { activity, connection, readOnly, status } from "../state/store";
import { Icon, IconButton } from "../ui/controls";
import { Menu } from "../ui/menu";
import { attachImages, IMAGE_TYPES } from "./images";

export function Toolbar({ onMention }: { onMention(): void }) {
  const empty = !draft.value.trim() && attachments.value.length === 0;
  const andFocus = (action: () => unknown) => () => {
    action();
    focusComposer();
  };
  return (
    <fieldset class="toolbar" disabled={Boolean(readOnly.value)}>
      <AttachMenu onMention={onMention} />
      <Pickers />
      <span class="send">
        {activity.value !== "idle" && (
          <IconButton
            class="icon-button stop"
            icon="debug-stop"
            label={t("Stop")}
            onClick={andFocus(() => act("stop"))}
          />
        )}
        <IconButton
          class={empty ? "icon-button" : "icon-button primary"}
          icon="arrow-up"
          label={t("Send")}
          onClick={andFocus(sendDraft)}
        />
      </span>
    </fieldset>
  );
}

function AttachMenu({ onMention }: { onMention(): void }) {
  const input = useRef<HTMLInputElement>(null);
  const items = [
    { icon: "file", label: t("File or folder…"), run: onMention },
    { icon: "warning", label: t("Problems"), run: () => attach(call("problems")) },
    { icon: "file-media", label: t("Image…"), run: () => input.current?.click() },
  ];
  return (
    <>
      <Menu class="icon-button" label={t("Attach")} items={items}>
        <Icon name="add" />
      </Menu>
      <input
        ref={input}
        type="file"
        hidden
        multiple
        accept={IMAGE_TYPES.join()}
        onChange={({ currentTarget }) => {
          attachImages([...(currentTarget.files ?? [])]);
          currentTarget.value = "";
        }}
      />
    </>
  );
}

const modeDetail = (mode: PermissionMode) =>
  ({
    plan: t("Reads only, then presents a plan"),
    ask: t("Asks before edits and commands"),
    edits: t("Edits freely, asks before commands"),
    auto: t("Edits and runs without asking"),
  })[mode];

const effortLabel = (effort: Effort | "default") =>
  ({
    default: t("Default"),
    low: t("Low"),
    medium: t("Medium"),
    high: t("High"),
    xhigh: t("Extra high"),
    max: t("Max"),
  })[effort];

function Pickers() {
  if (!status.value) return null;
  const { mode, effort, model, sandbox } = status.value;
  const name = (connection.value?.state === "ready" && connection.value.modelName) || model;
  const modes = PERMISSION_MODES.map((one) => ({
    label: modeLabel(one),
    detail: one === "auto" && sandbox ? `${modeDetail(one)}. ${sandboxLabel(sandbox)}` : modeDetail(one),
    checked: one === mode,
    run: () => act("setMode", one),
  }));
  const efforts = (["default", ...EFFORTS] as const).map((one) => ({
    label: effortLabel(one),
    checked: one === effort,
    run: () => act("setEffort", one),
  }));
  return (
    <>
      <Menu class="quiet" label={t("Mode: {0}", modeLabel(mode))} items={modes}>
        {modeLabel(mode)}
        <Icon name="chevron-down chevron" />
      </Menu>
      {mode === "auto" && sandbox && (
        <span class="sandbox" role="img" aria-label={sandboxLabel(sandbox)} title={sandboxLabel(sandbox)}>
          <Icon name={sandbox.on ? "shield" : "warning"} />
        </span>
      )}
      <button
        type="button"
        class="quiet model"
        aria-label={t("Model: {0}", name)}
        title={t("Model: {0}", name)}
        onClick={() => act("selectModel")}
      >
        <span class="clip">{name.replace(/^claude-/i, "").replace(/^Claude /, "")}</span>
      </button>
      <Menu class="quiet" label={t("Effort: {0}", effortLabel(effort))} items={efforts}>
        <Icon name="dashboard" />
        {effort !== "default" && <span class="when-wide">{effortLabel(effort)}</span>}
      </Menu>
    </>
  );
}
