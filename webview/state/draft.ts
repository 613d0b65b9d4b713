import { batch, effect, signal } from "@preact/signals";
import type { Draft, PricedAttachment } from "../../src/protocol";
import { call, failure, showFailure, vscode } from "./host";
import { chatId, destination, panel } from "./store";

const MAX_HISTORY = 50;

const isImage = ({ attachment }: PricedAttachment) => attachment.kind === "image";

const saved = vscode.getState();
/** Prompts sent from this view, oldest first. */
export const history = signal(saved?.history ?? []);
effect(() => void vscode.setState({ chatId: chatId.value ?? saved?.chatId, history: history.value }));

export const draft = signal("");
export const attachments = signal<PricedAttachment[]>([]);

function save(id: string | undefined, change: Partial<Draft>): void {
  if (id) call("saveDraft", id, change).catch(showFailure);
}

// Saved apart, so that typing beside an image does not send the image again and again.
effect(() => save(chatId.peek(), { text: draft.value }));
effect(() => save(chatId.peek(), { attachments: attachments.value }));

/** Shows the draft of the chat that has just been opened. */
export function loadDraft(loaded?: Draft): void {
  draft.value = loaded?.text ?? "";
  attachments.value = loaded?.attachments ?? [];
}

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

/** Attachments that are still being read. A message that is sent meanwhile waits for them. */
const arriving = new Set<Promise<unknown>>();

export function attach(priced: Promise<PricedAttachment>): void {
  const id = chatId.value;
  const added = priced.then((one) => id === chatId.value && compose("", [one]), showFailure);
  arriving.add(added);
  void added.finally(() => arriving.delete(added));
}

/** A mention would attach the file again when the message is sent, so it loses its @. */
export function detach(removed: PricedAttachment): void {
  attachments.value = attachments.value.filter((one) => one !== removed);
  const path = removed.attachment.kind === "path" ? removed.attachment.path : removed.label;
  draft.value = draft.value.replace(/@("[^"]+"|\S+)/g, (whole, word) => (whole === mentionOf(path) ? word : whole));
}

export const mentionOf = (path: string): string => (/\s/.test(path) ? `@"${path}"` : `@${path}`);

/** Empties the box at once, and puts everything back if the host refuses it. */
export async function sendDraft(): Promise<void> {
  const id = chatId.value;
  if (arriving.size > 0) await Promise.all(arriving);
  const [text, sent] = [draft.value.trim(), attachments.value];
  if (id !== chatId.value || (!text && sent.length === 0)) return;
  batch(() => {
    loadDraft();
    panel.value = undefined;
    destination.value = "end";
    if (text) history.value = [...history.value.filter((old) => old !== text), text].slice(-MAX_HISTORY);
  });
  failure.value = undefined;
  const used = await call("send", { text, attachments: sent.map(({ attachment }) => attachment) }).catch(showFailure);
  if (used) return;
  const back = used === false ? "" : text;
  if (id !== chatId.value) return save(id, { text: back, attachments: sent });
  draft.value = [back, draft.value].filter(Boolean).join("\n\n");
  attachments.value = [...sent, ...attachments.value];
}
