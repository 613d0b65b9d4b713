import { t } from "@vscode/l10n";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { PromptAttachment } from "../../src/core/view";
import type { PricedAttachment } from "../../src/protocol";
import { attach, attachments, detach, draft, focusComposer, focusRequests, sendDraft } from "../state/draft";
import { activity, readOnly } from "../state/store";
import { Chip } from "../ui/chip";
import { consume, keyOf } from "../ui/keys";
import { complete, triggerAt } from "./completion";
import { attachImages } from "./images";
import { LIST_ID, optionId, type Suggestion, SuggestionList } from "./suggestions";
import { Toolbar } from "./toolbar";
import { useEscape, useHistory } from "./use-shortcuts";
import { useSuggestions } from "./use-suggestions";

export function Composer() {
  const box = useRef<HTMLTextAreaElement>(null);
  /** Set by typing only, so that a recalled or restored prompt opens no list. */
  const [typedAt, setTypedAt] = useState<number>();
  /** VS Code takes the focus away for a moment whenever it focuses the view, so that only hides the list. */
  const [focused, setFocused] = useState(false);
  const text = draft.value;
  const trigger = focused && typedAt !== undefined ? triggerAt(text, typedAt) : undefined;

  const write = (next: { text: string; caret: number }) => {
    draft.value = next.text;
    if (!box.current) return;
    box.current.value = next.text;
    box.current.setSelectionRange(next.caret, next.caret);
    setTypedAt(undefined);
  };
  const pick = ({ word, attachment }: Suggestion) => {
    if (trigger) write(complete(text, trigger, word));
    if (attachment) attach(attachment());
  };
  const startMention = () => {
    const next = `${text}${/\S$/.test(text) ? " " : ""}@`;
    write({ text: next, caret: next.length });
    box.current?.focus();
    setTypedAt(next.length);
  };
  const { suggestions, active, onKey } = useSuggestions(trigger, pick);
  const recall = useHistory(write);
  const onEscape = useEscape();

  const requests = focusRequests.value;
  useLayoutEffect(() => {
    if (requests > 0 || document.hasFocus()) box.current?.focus();
  }, [requests]);
  useEffect(() => {
    // VS Code gives the focus to the page, not to anything in it. A control that is taking it has it a moment later.
    const unclaimed = () =>
      document.hasFocus() && document.activeElement === document.body && !document.querySelector(":active");
    const onFocus = () => setTimeout(() => unclaimed() && box.current?.focus());
    window.addEventListener("focus", onFocus);
    return () => window.removeEventListener("focus", onFocus);
  }, []);

  const onKeyDown = (event: KeyboardEvent) => {
    const key = keyOf(event);
    if (!key || !box.current || event.shiftKey || event.altKey) return;
    if (onKey(key) || recall(key, box.current)) return consume(event);
    if (key === "Escape") onEscape();
    else if (key === "Enter") void sendDraft();
    else return;
    consume(event);
  };
  const onPaste = (event: ClipboardEvent) => {
    const data = event.clipboardData;
    // Office programs put a picture of copied text beside the text itself.
    if (!data?.files.length || data.types.includes("text/rtf")) return;
    event.preventDefault();
    attachImages(data.files);
  };
  const listed = suggestions.length > 0;
  return (
    <div class="composer">
      {listed && <SuggestionList suggestions={suggestions} active={active} onPick={pick} />}
      <Attachments />
      <textarea
        ref={box}
        rows={1}
        aria-label={t("Message")}
        aria-autocomplete="list"
        aria-controls={listed ? LIST_ID : undefined}
        aria-activedescendant={listed ? optionId(active) : undefined}
        placeholder={activity.value === "idle" ? t("Describe a task") : t("Steer it at the next step")}
        disabled={Boolean(readOnly.value)}
        value={text}
        onInput={({ currentTarget }) => {
          draft.value = currentTarget.value;
          setTypedAt(currentTarget.selectionStart);
        }}
        onKeyUp={({ currentTarget }) => currentTarget.selectionStart !== typedAt && setTypedAt(undefined)}
        onClick={() => setTypedAt(undefined)}
        onFocus={() => setFocused(true)}
        onBlur={() => setFocused(false)}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
      />
      <Toolbar onMention={startMention} />
    </div>
  );
}

const ICONS: Record<PromptAttachment["kind"], string> = { path: "file", text: "selection", image: "file-media" };

function Attachments() {
  if (attachments.value.length === 0) return null;
  const remove = (one: PricedAttachment) => {
    detach(one);
    focusComposer();
  };
  return (
    <ul class="chips" aria-label={t("Attachments")}>
      {attachments.value.map((one, at) => (
        <Chip
          key={at}
          icon={one.label.endsWith("/") ? "folder" : ICONS[one.attachment.kind]}
          label={one.label}
          tokens={one.tokens}
          onRemove={() => remove(one)}
        />
      ))}
    </ul>
  );
}
