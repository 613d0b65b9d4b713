import { useRef } from "preact/hooks";
import { draft, history } from "../state/draft";
import { act } from "../state/host";
import { activity, chat, isEmpty, panel } from "../state/store";

const DOUBLE_PRESS_MS = 800;

/** Escape closes a panel, else stops a run. Twice in an empty box, it rewinds. */
export function useEscape(): () => void {
  const lastPress = useRef(0);
  return () => {
    const twice = Date.now() - lastPress.current < DOUBLE_PRESS_MS;
    lastPress.current = 0;
    if (panel.value) panel.value = undefined;
    else if (activity.value !== "idle") void act("stop");
    else if (twice && !draft.value && !isEmpty.value) void act("rewind");
    else lastPress.current = Date.now();
  };
}

/** Newest first: what was sent from this view, then the prompts of a chat that began elsewhere. */
function pastPrompts(): string[] {
  const shown = chat.value.rows.flatMap((row) => (row.kind === "user" && row.origin === "prompt" ? [row.text] : []));
  return [...new Set([...shown, ...history.value].reverse())];
}

/** The arrow keys go through past prompts, from an empty box or one that holds such a prompt unchanged. */
export function useHistory(write: (next: { text: string; caret: number }) => void) {
  return (key: string, { value, selectionStart }: HTMLTextAreaElement): boolean => {
    const step = key === "ArrowUp" ? 1 : key === "ArrowDown" ? -1 : 0;
    // Anywhere but at an end of the text, the arrows move the caret.
    const atEdge = selectionStart === 0 || selectionStart === value.length;
    if (step === 0 || !atEdge) return false;
    const prompts = ["", ...pastPrompts()];
    const at = prompts.indexOf(value);
    const text = at < 0 ? undefined : prompts[at + step];
    if (text !== undefined) write({ text, caret: text.length });
    return text !== undefined;
  };
}
