import type { Journal, Line } from "../journal/journal";
import { voidedBy } from "../journal/voided";
import { Window } from "./window";

const SHAPING = new Set<Line["type"]>([
  ...(["chat", "user", "assistant", "result", "context"] as const),
  ...(["clearing", "compaction", "revision", "shed", "undo", "limit"] as const),
]);

/** The ids of the compactions that the user took back. */
export function undoneIn(journal: Journal): Set<number> {
  const voided = voidedBy(journal);
  return new Set(journal.all("undo").flatMap(({ id, target }) => (voided(id) ? [] : [target])));
}

/** Replays the journal, without reading what the latest summary stands for. `without` names compactions to skip. */
export function loadWindow(journal: Journal, without: number[] = []): Window {
  const [voided, undone] = [voidedBy(journal), undoneIn(journal)];
  const counts = (id: number) => !voided(id) && !undone.has(id) && !without.includes(id);
  let summarised = 0;
  for (const compaction of journal.latest("compaction")) {
    if (compaction.from > 0 || !counts(compaction.id)) continue;
    summarised = compaction.through;
    break;
  }
  const window = new Window(journal.blobs);
  const [lastReply] = journal.latest("assistant");
  if (lastReply) window.calibration.observeReply(lastReply);
  window.calibration.outdate();
  for (const line of journal.lines) {
    const matters = line.type === "pin" || line.type === "memory" || (line.id > summarised && SHAPING.has(line.type));
    // A rewind does not bring back an earlier system prompt.
    const entry = matters && (line.type === "chat" || counts(line.id)) && journal.read(line);
    if (entry) window.apply(entry);
  }
  return window;
}
