import type { Observer } from "../compaction/controller";
import type { Retry } from "./model-caller";
import type { TurnEnd } from "./report-failure";
import type { LiveRow } from "./rows";

/** More of a running command's output than this is of no use to a view that opens late. */
const MAX_LIVE_OUTPUT = 20_000;

type Field = "text" | "thinking" | "output";

export type LiveEvent =
  | { type: "row"; row: LiveRow }
  | { type: "remove"; key: string }
  | { type: "append"; key: string; field: Field; text: string };

interface Activity {
  /** Set while the agent works. */
  startedAt?: number;
  /** How its last work ended. */
  ended?: TurnEnd["kind"];
  retry?: Retry;
  progress?: string;
}

/** What is under way and not in the journal yet. */
export class Live {
  readonly rows = new Map<string, LiveRow>();
  readonly activity: Activity = {};
  #lastKey = 0;
  #replacing: string | undefined;

  constructor(
    readonly emit: (event: LiveEvent) => void,
    private readonly onActivity: () => void,
  ) {}

  newKey(): string {
    return `live-${++this.#lastKey}`;
  }

  set(change: Partial<Activity>): void {
    Object.assign(this.activity, change);
    this.onActivity();
  }

  show(row: LiveRow): void {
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

  /** The key of the live row that the entry being stored replaces, if any. */
  takeReplaced(): string | undefined {
    return this.#replacing && this.rows.delete(this.#replacing) ? this.#replacing : undefined;
  }

  /** Shows a summary as it is written. */
  summaryObserver(): Omit<Observer, "log"> {
    let key: string | undefined;
    return {
      summary: (begun) => {
        if (!begun && key) this.remove(key);
        key = begun && (key ?? this.newKey());
        if (begun && key) this.show({ kind: "summarising", key, ...begun, text: "" });
      },
      text: (more) => this.append(key ?? "", "text", more),
      statusChanged: this.onActivity,
    };
  }
}
