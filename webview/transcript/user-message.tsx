import { t } from "@vscode/l10n";
import type { UserRow } from "../../src/core/view";
import { focusComposer } from "../state/draft";
import { act } from "../state/host";
import { showPreview } from "../state/store";
import type { Slotted } from "../state/transcript";
import { Chip } from "../ui/chip";
import { Icon, IconButton } from "../ui/controls";
import { DisclosureButton, useDisclosure } from "../ui/disclosure";
import { InlineForm } from "../ui/inline-form";
import { Menu } from "../ui/menu";
import { PinButton, PinMark, useCanChange } from "./pin";

/** A longer message, most often a paste, is collapsed to its start. */
const SHOWN_CHARACTERS = 700;
const SHOWN_LINES = 12;

export function UserMessage({ row }: { row: Slotted<UserRow> }) {
  const whole = useDisclosure(`${row.slot} text`);
  const editing = useDisclosure(`${row.slot} edit`);
  const canChange = useCanChange();
  const { id, text, origin } = row;
  if (editing.open && id !== undefined) {
    const close = () => {
      editing.toggle();
      focusComposer();
    };
    return (
      <InlineForm
        label={t("Edited prompt")}
        hint={t("The conversation goes back to this point. Your files stay as they are.")}
        initial={text}
        action={t("Run again")}
        onSubmit={(edited) => act("resend", id, edited)}
        onClose={close}
      />
    );
  }
  const start = text.slice(0, SHOWN_CHARACTERS).split("\n", SHOWN_LINES).join("\n");
  const caption = { prompt: "", steer: t("While it was working"), answer: t("Your answer"), refusal: t("Your reason") }[
    origin
  ];
  return (
    <div class="bubble has-tools">
      {caption ? <div class="hint">{caption}</div> : <span class="unseen">{t("You:")}</span>}
      <p class="verbatim">{whole.open || start === text ? text : `${start}…`}</p>
      {start !== text && (
        <DisclosureButton disclosure={whole}>{whole.open ? t("Show less") : t("Show all")}</DisclosureButton>
      )}
      {row.attachments.length > 0 && (
        <ul class="chips">
          {row.attachments.map((attachment, at) => (
            <Chip key={at} icon="attach" {...attachment} />
          ))}
        </ul>
      )}
      <PinMark id={id} />
      {canChange && id !== undefined && (
        <div class="row-tools floating">
          <PinButton id={id} />
          {(origin === "prompt" || origin === "steer") && <PromptActions id={id} onEdit={editing.toggle} />}
        </div>
      )}
    </div>
  );
}

const PromptActions = ({ id, onEdit }: { id: number; onEdit(): void }) => (
  <>
    <IconButton icon="edit" label={t("Edit prompt")} onClick={onEdit} />
    <Menu
      class="icon-button"
      label={t("More actions")}
      items={[
        { icon: "discard", label: t("Rewind to here…"), run: () => act("rewind", id) },
        { icon: "fold-down", label: t("Summarise from here"), run: () => showPreview({ from: id }) },
        { icon: "fold-up", label: t("Summarise up to here"), run: () => showPreview({ upTo: id }) },
      ]}
    >
      <Icon name="ellipsis" />
    </Menu>
  </>
);
