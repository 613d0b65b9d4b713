// The rows that the view holds, as pure functions of what the host sends.
import type { ChatEvent, ChatStatus, Row, RowPage } from "../../src/core/view";

/** `slot` stays the same when a finished row replaces a live one, so that it keeps its place and its open disclosures. */
export type Slotted<R extends Row = Row> = R & { slot: string };

export interface Transcript {
  rows: Slotted[];
  earlier?: number;
  status?: ChatStatus;
  /** The subagents whose rows were asked for. */
  agents: Record<string, Transcript>;
}

/** A command may print without end. The host sends the part to keep once it has finished. */
export const MAX_LIVE_OUTPUT = 20_000;

const slotted = (row: Row): Slotted => ({ ...row, slot: row.key });

export const fromPage = ({ rows, earlier, status }: RowPage & { status?: ChatStatus }): Transcript => ({
  rows: rows.map(slotted),
  earlier,
  status,
  agents: {},
});

/** Ignores a page that no longer joins the top, as after a rewind or when it was asked for twice. */
export function withEarlier(transcript: Transcript, before: number, page: RowPage): Transcript {
  if (transcript.earlier !== before) return transcript;
  const held = new Set(transcript.rows.map((row) => row.key));
  const above = page.rows.filter((row) => !held.has(row.key)).map(slotted);
  return { ...transcript, rows: [...above, ...transcript.rows], earlier: page.earlier };
}

export const withAgent = (transcript: Transcript, name: string, agent: Transcript): Transcript => ({
  ...transcript,
  agents: { ...transcript.agents, [name]: agent },
});

export function reduce(transcript: Transcript, event: ChatEvent): Transcript {
  switch (event.type) {
    case "row":
      return { ...transcript, rows: place(transcript, event.row, event.replaces) };
    case "card":
      return indexOf(transcript.rows, event.row.key) < 0
        ? transcript
        : { ...transcript, rows: place(transcript, event.row) };
    case "remove":
      return { ...transcript, rows: transcript.rows.filter((row) => row.key !== event.key) };
    case "append": {
      const at = indexOf(transcript.rows, event.key);
      const row = transcript.rows[at];
      return row ? { ...transcript, rows: transcript.rows.with(at, extended(row, event)) } : transcript;
    }
    case "status":
      return { ...transcript, status: event.status };
    case "agent": {
      const agent = transcript.agents[event.agent];
      return agent ? withAgent(transcript, event.agent, reduce(agent, event.event)) : transcript;
    }
    case "memory":
    case "reset":
      // A snapshot follows.
      return transcript;
  }
}

/** Changes are nearly always to the last few rows. */
const indexOf = (rows: Slotted[], key: string): number => rows.findLastIndex((row) => row.key === key);

function place({ rows }: Transcript, row: Row, replaces?: string): Slotted[] {
  const replaced = replaces === undefined ? -1 : indexOf(rows, replaces);
  const at = replaced >= 0 ? replaced : indexOf(rows, row.key);
  const old = rows[at];
  return old ? rows.with(at, { ...row, slot: old.slot }) : [...rows, slotted(row)];
}

function extended(row: Slotted, { field, text }: Extract<ChatEvent, { type: "append" }>): Slotted {
  if (field === "output")
    return row.kind === "tool" ? { ...row, output: (row.output + text).slice(-MAX_LIVE_OUTPUT) } : row;
  if (row.kind === "assistant") return { ...row, [field]: row[field] + text };
  return row.kind === "summarising" && field === "text" ? { ...row, text: row.text + text } : row;
}
