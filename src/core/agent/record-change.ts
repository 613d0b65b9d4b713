import type { ChatState } from "./chat-state";

/** Keeps both versions of a file, so that the change can be shown and taken back. */
export async function recordChange(
  state: ChatState,
  change: { path: string; before?: string; after?: string },
): Promise<void> {
  const keep = (text?: string) => (text === undefined ? undefined : state.journal.blobs.put(text));
  const [before, after] = await Promise.all([keep(change.before), keep(change.after)]);
  state.append({ type: "change", path: change.path, before, after });
}
