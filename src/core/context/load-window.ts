import type { Journal, Line } from "../journal/journal";
import { voidedBy } from "../journal/voided";
import { Window } from "./window";

const SHAPING = new Set<Line["type"]>([
  ...(["user", "assistant", "result", "context"] as const),
  ...(["clearing", "compaction", "revision", "shed", "undo", "limit"] as const),
]);

/** The ids of the compactions that the user took back. */
export function undoneIn(journal: Journal): Set<number> {
  const voided = voidedBy(journal);
  return new Set(journal.all("undo").flatMap(({ id, target }) => (voided(id) ? [] : [target])));
}

/** Folds the journal, without reading what the latest summary stands for. `without` names compactions to skip. */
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
  if (lastReply?.bill) window.calibration.observeReply(lastReply);
  window.calibration.outdate();
  for (const line of journal.lines) {
    const matters = line.type === "pin" || (line.id > summarised && SHAPING.has(line.type));
    if (matters && counts(line.id)) journal.use(line, (entry) => window.apply(entry));
  }
  return window;
}
