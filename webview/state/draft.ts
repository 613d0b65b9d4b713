import { effect, signal } from "@preact/signals";
import type { PricedAttachment } from "../../src/protocol";
import { act, showFailure, vscode } from "./host";
import { chatId, destination, panel } from "./store";

const MAX_HISTORY = 50;
const IMAGE_SAVE_DELAY_MS = 400;

const isImage = ({ attachment }: PricedAttachment) => attachment.kind === "image";

const saved = vscode.getState();
export const draft = signal(saved?.text ?? "");
export const attachments = signal(saved?.attachments ?? []);
/** Prompts sent from this view, oldest first. */
export const history = signal(saved?.history ?? []);

let savedAttachments = attachments.value;
effect(() => {
  const state = {
    chatId: chatId.value ?? saved?.chatId,
    text: draft.value,
    attachments: attachments.value,
    history: history.value,
  };
  const save = () => {
    savedAttachments = state.attachments;
    vscode.setState(state);
  };
  // Saving copies everything, so typing beside an image that is saved already waits for a pause.
  const heavy = state.attachments === savedAttachments && savedAttachments.some(isImage);
  const timer = setTimeout(save, heavy ? IMAGE_SAVE_DELAY_MS : 0);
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
  const replaced = (old: PricedAttachment) => !isImage(old) && added.some(({ label }) => label === old.label);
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
  if (text) history.value = [...history.value.filter((old) => old !== text), text].slice(-MAX_HISTORY);
  if (await act("send", { text, attachments: sent.map(({ attachment }) => attachment) })) return;
  const typedSince = draft.value;
  draft.value = text;
  compose(typedSince, sent);
}
