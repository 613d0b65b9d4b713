import { effect, signal } from "@preact/signals";
import type { PricedAttachment } from "../../src/protocol";
import { act, showFailure, vscode } from "./host";
import { chatId, destination, panel } from "./store";

const MOST_HISTORY = 50;
const IMAGE_SAVE_DELAY_MS = 400;

const saved = vscode.getState();
export const draft = signal(saved?.text ?? "");
export const attachments = signal(saved?.attachments ?? []);
/** Prompts sent from this view, oldest first. */
export const history = signal(saved?.history ?? []);

effect(() => {
  const state = {
    chatId: chatId.value ?? saved?.chatId,
    text: draft.value,
    attachments: attachments.value,
    history: history.value,
  };
  // Saving copies everything, so with images it waits for a pause in the typing.
  const heavy = state.attachments.some(({ attachment }) => attachment.kind === "image");
  const timer = setTimeout(() => vscode.setState(state), heavy ? IMAGE_SAVE_DELAY_MS : 0);
  return () => clearTimeout(timer);
});

/** Raised to send the keyboard to the composer. */
export const focusRequests = signal(0);

export function focusComposer(): void {
  focusRequests.value++;
}

/** Adds to what is there: nothing that the user typed is replaced. */
export function compose(text = "", added: PricedAttachment[] = []): void {
  draft.value = [draft.value, text].filter(Boolean).join("\n\n");
  const replaced = (old: PricedAttachment) =>
    old.attachment.kind !== "image" && added.some(({ label }) => label === old.label);
  attachments.value = [...attachments.value.filter((old) => !replaced(old)), ...added];
  focusComposer();
}

export function attach(priced: Promise<PricedAttachment>): void {
  priced.then((one) => compose("", [one]), showFailure);
}

/** Empties the box at once, and puts everything back if the host refuses it. */
export async function sendDraft(): Promise<void> {
  const [text, sent] = [draft.value.trim(), attachments.value];
  if (!text && sent.length === 0) return;
  draft.value = "";
  attachments.value = [];
  panel.value = undefined;
  destination.value = "end";
  if (text) history.value = [...history.value.filter((old) => old !== text), text].slice(-MOST_HISTORY);
  if (await act("send", { text, attachments: sent.map(({ attachment }) => attachment) })) return;
  const typedSince = draft.value;
  draft.value = text;
  compose(typedSince, sent);
}
