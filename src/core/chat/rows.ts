// The transcript, as a view of the journal.

import { headWithin } from "../base/tokens";
import type { ChatState } from "../context/chat-state";
import { undoneIn } from "../context/load-window";
import type { Entry, EntryOf } from "../journal/entries";
import { blockText } from "../journal/entry-text";
import type { Line } from "../journal/journal";
import { voidedBy } from "../journal/voided";
import type { ReplyBlock } from "../models/messages";
import { agentOfCall } from "./agent-calls";
import { attachmentTokens } from "./attachments";
import type { CardRow, Row, RowPage } from "./view";

const PAGE_ROWS = 60;
const MAX_OUTPUT_TOKENS = 1500;
const SHOWN = new Set<Line["type"]>(["user", "assistant", "result", "clearing", "compaction", "notice"]);

const textOf = (content: ReplyBlock[], type: ReplyBlock["type"]) =>
  content
    .filter((block) => block.type === type)
    .map(blockText)
    .filter(Boolean)
    .join("\n\n");

export function rowOf(entry: Entry, state: ChatState): Row | undefined {
  const base = { key: `entry-${entry.id}`, id: entry.id };
  switch (entry.type) {
    case "user":
      return {
        kind: "user",
        ...base,
        origin: entry.origin,
        text: entry.text,
        attachments: (entry.attachments ?? []).map((attachment) => ({
          label: attachment.label,
          tokens: attachmentTokens(attachment),
        })),
      };
    case "assistant": {
      const [text, thinking] = [textOf(entry.content, "text"), textOf(entry.content, "reasoning")];
      return text || thinking ? { kind: "assistant", ...base, text, thinking } : undefined;
    }
    case "result": {
      const { tool, target, outcome, facts = {} } = entry;
      const output = headWithin(entry.text, MAX_OUTPUT_TOKENS);
      const clipped = entry.full !== undefined || output.length < entry.text.length;
      const about = {
        path: facts.changed ?? facts.read,
        changed: facts.changed !== undefined,
        exitCode: facts.command?.exitCode,
        diff: facts.diff,
        plan: tool === "present_plan" ? planBefore(entry.id, state) : undefined,
        agent: facts.agent ?? (tool === "agent" ? agentOfCall(state.journal.folder, entry.callId) : undefined),
      };
      return { kind: "tool", ...base, tool, target, state: outcome, output, clipped, ...about };
    }
    case "clearing": {
      const { results, trigger, tokensBefore, tokensAfter } = entry;
      return { kind: "clearing", ...base, results, trigger, tokensBefore, tokensAfter };
    }
    case "compaction":
      return cardOf(entry, state);
    case "notice":
      return {
        kind: "notice",
        ...base,
        level: entry.level,
        text: entry.text,
        actions: entry.actions,
        focus: entry.focus,
        log: entry.log,
      };
    default:
      return undefined;
  }
}

/** The plan that was stored in the same step as entry `id`. */
function planBefore(id: number, { journal }: ChatState): string | undefined {
  const line = journal.lines.findLast((line) => line.id < id && (line.type === "plan" || line.type === "assistant"));
  const entry = line && journal.read(line);
  return entry?.type === "plan" ? entry.text : undefined;
}

export function cardOf(stored: EntryOf<"compaction">, state: ChatState): CardRow {
  const {
    id,
    trigger,
    focus,
    tokensBefore,
    tokensAfter,
    cost,
    separateModel,
    failure,
    report,
    changes,
    from,
    through,
  } = stored;
  const inForce = state.window.compactions.some(({ entry }) => entry.id === id);
  const revision = state.standing("revision").findLast(({ target }) => target === id);
  const { summary, carried } = revision ?? stored;
  const check = state.standing("check").findLast(({ target }) => target === id);
  const firstMessage = state.journal.lines.find((line) => line.id >= from && line.type === "user");
  return {
    kind: "card",
    key: `entry-${id}`,
    ...{ id, trigger, focus, tokensBefore, tokensAfter, cost, separateModel, failure, report, changes, summary },
    state: inForce ? "in-force" : undoneIn(state.journal).has(id) ? "undone" : "superseded",
    edited: revision !== undefined,
    carried: inForce ? carried : changes.added,
    // A check speaks of the summary as it was then.
    check: check && check.id > (revision?.id ?? 0) ? check.answer : undefined,
    covers: { from: firstMessage?.id ?? from, through },
  };
}

/** The rows just before entry `before`, read from the end so that a long chat opens as fast as a short one. */
export function pageOf(state: ChatState, before = Infinity): RowPage {
  const { journal } = state;
  const voided = voidedBy(journal);
  const rows: Row[] = [];
  for (let at = journal.positionOf(before) - 1; at >= 0; at--) {
    const line = journal.lines[at] as Line;
    if (!SHOWN.has(line.type) || voided(line.id)) continue;
    if (rows.length === PAGE_ROWS) return { rows: rows.reverse(), earlier: line.id + 1 };
    const entry = journal.read(line);
    const row = entry && rowOf(entry, state);
    if (row) rows.push(row);
  }
  return { rows: rows.reverse() };
}
