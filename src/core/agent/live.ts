import type { ChatEvent, Row } from "../chat/view";

/** More of a running command's output than this is of no use to a view that opens late. */
const MAX_LIVE_OUTPUT = 20_000;

type Field = Extract<ChatEvent, { type: "append" }>["field"];

interface Activity {
  working: boolean;
  waiting: boolean;
  summarising: boolean;
  retry?: string;
}

/** What is under way and not in the journal yet. */
export class Live {
  readonly rows = new Map<string, Row>();
  readonly activity: Activity = { working: false, waiting: false, summarising: false };
  #lastKey = 0;
  #replacing: string | undefined;

  constructor(
    readonly emit: (event: ChatEvent) => void,
    private readonly onActivity: () => void,
  ) {}

  newKey(): string {
    return `live-${++this.#lastKey}`;
  }

  set(change: Partial<Activity>): void {
    Object.assign(this.activity, change);
    this.onActivity();
  }

  show(row: Row): void {
    this.rows.set(row.key, { ...row });
    this.emit({ type: "row", row });
  }

  append(key: string, field: Field, text: string): void {
    const row = this.rows.get(key) as Partial<Record<Field, string>> | undefined;
    if (!row) return;
    const whole = (row[field] ?? "") + text;
    row[field] = field === "output" ? whole.slice(-MAX_LIVE_OUTPUT) : whole;
    this.emit({ type: "append", key, field, text });
  }

  remove(key: string): void {
    if (this.rows.delete(key)) this.emit({ type: "remove", key });
  }

  /** The row of the entry that `write` stores takes the place of the live one. */
  settle<Written>(key: string, write: () => Written): Written {
    this.#replacing = key;
    try {
      return write();
    } finally {
      this.#replacing = undefined;
      this.remove(key);
    }
  }

  showStored(row: Row): void {
    const replaces = this.#replacing;
    this.emit({ type: "row", row, ...(replaces && this.rows.delete(replaces) && { replaces }) });
  }
}
