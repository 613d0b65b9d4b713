import type { ChatState } from "../context/chat-state";

export interface FileChange {
  path: string;
  before?: string;
  after?: string;
}

/** Keeps both versions of a file, so that the change can be shown and taken back. */
function recordChange(state: ChatState, { path, before, after }: FileChange): void {
  const keep = (text?: string) => (text === undefined ? undefined : state.journal.blobs.put(text));
  state.append({ type: "change", path, before: keep(before), after: keep(after) });
}

/**
 * The `intended` change is on disk before `make` runs, so that no crash loses a file's old text. If something else
 * happens, that is put right afterwards.
 */
export async function recordingChange<Made extends { changed?: FileChange }>(
  state: ChatState,
  intended: FileChange | undefined,
  make: () => Promise<Made>,
): Promise<Made> {
  if (intended) recordChange(state, intended);
  let made: FileChange | undefined;
  try {
    const result = await make();
    made = result.changed;
    return result;
  } finally {
    const asIntended = intended && made && made.before === intended.before && made.after === intended.after;
    if (intended && !asIntended) recordChange(state, { ...intended, before: intended.after, after: intended.before });
    if (made && !asIntended) recordChange(state, made);
  }
}
