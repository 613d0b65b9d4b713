import { t } from "@vscode/l10n";
import { useState } from "preact/hooks";
import { Button } from "./controls";
import { TextField } from "./text-field";

interface InlineFormProps {
  label: string;
  placeholder?: string;
  hint?: string;
  initial: string;
  action: string;
  /** Resolves to whether it worked. If not, the form stays, with its text. */
  onSubmit(text: string): Promise<boolean>;
  onClose(): void;
}

/** One field that opens in place. */
export function InlineForm({ label, placeholder, hint, initial, action, onSubmit, onClose }: InlineFormProps) {
  const [text, setText] = useState(initial);
  const [busy, setBusy] = useState(false);
  const submit = async () => {
    if (busy || !text.trim()) return;
    setBusy(true);
    if (await onSubmit(text.trim())) onClose();
    else setBusy(false);
  };
  return (
    <div class="stack">
      <TextField
        focused
        label={label}
        placeholder={placeholder}
        value={text}
        onInput={setText}
        onSubmit={submit}
        onCancel={onClose}
      />
      {hint && <p class="hint">{hint}</p>}
      <div class="actions">
        <Button onClick={submit}>{action}</Button>
        <Button secondary onClick={onClose}>
          {t("Cancel")}
        </Button>
      </div>
    </div>
  );
}
