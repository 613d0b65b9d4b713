import { useLayoutEffect, useRef } from "preact/hooks";
import { consume, keyOf } from "./keys";

interface TextFieldProps {
  label: string;
  placeholder?: string;
  value: string;
  /** Takes the keyboard when it appears. */
  focused?: boolean;
  /** One line, masked. */
  secret?: boolean;
  onInput(value: string): void;
  /** On Enter. Without it, Enter starts a new line. */
  onSubmit?(): void;
  onCancel?(): void;
}

/** Every text field but the composer. It grows with its text. */
export function TextField({ label, placeholder, value, focused, secret, onInput, onSubmit, onCancel }: TextFieldProps) {
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (focused) field.current?.focus();
  }, [focused]);
  const onKeyDown = (event: KeyboardEvent) => {
    const key = keyOf(event);
    const action = key === "Escape" ? onCancel : key === "Enter" && !event.shiftKey ? onSubmit : undefined;
    if (!action) return;
    consume(event);
    action();
  };
  if (secret)
    return (
      <input
        type="password"
        class="field"
        autoComplete="off"
        aria-label={label}
        value={value}
        onInput={(event) => onInput(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
    );
  return (
    <textarea
      ref={field}
      class="field"
      rows={1}
      aria-label={label}
      placeholder={placeholder}
      value={value}
      onInput={(event) => onInput(event.currentTarget.value)}
      onKeyDown={onKeyDown}
    />
  );
}
