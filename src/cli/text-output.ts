import { stripVTControlCharacters } from "node:util";
import { t } from "@vscode/l10n";
import type { CardRow, ChatEvent, ChatStatus, MemoryItem, NoticeRow, Row, ToolRow, TurnEnd } from "../core";
import { formatSpending } from "../core";
import { count, oneLine } from "./format";
import type { Output } from "./output";
import type { Screen } from "./screen";

/** An unfinished block is parsed again only once it has grown by this much, so that a long one takes linear time. */
const REPARSE_GROWTH = 1.1;
const FAILURE_LINES = 3;
const MAX_CARD_LINES = 12;
const NOTICE_STYLES = { info: "dim", warning: "yellow", error: "red" } as const;

export class TextOutput implements Output {
  /** The reply being streamed: how much of it has arrived, and the part that is not printed yet. */
  #reply = { key: "", length: 0, rest: "" };
  #parsedLength = 0;
  /** Rows are sent again when they change, but are printed once. */
  readonly #printed = new Set<string>();
  #lastNotice = "";
  #running = "";
  #status: ChatStatus | undefined;

  constructor(
    private readonly screen: Screen,
    private readonly lastBlockAt?: (markdown: string) => number,
  ) {}

  opened(status: ChatStatus): void {
    this.#printed.clear();
    this.event({ type: "status", status });
  }

  event(event: ChatEvent): void {
    if (event.type === "row") this.#row(event.row, event.replaces ?? event.row.key);
    else if (event.type === "append" && event.field === "text") this.#stream(event.key, event.text);
    else if (event.type === "remove" && event.key === this.#reply.key) this.#endReply();
    else if (event.type === "agent" && event.event.type === "row") {
      const { row } = event.event;
      if (row.kind === "tool" && row.state !== "running") this.#tool(row, "    ");
    } else if (event.type === "status") {
      const { retry } = event.status;
      if (retry && retry !== this.#status?.retry)
        this.screen.note(
          t("Trying again in {0} s. {1}", Math.max(0, Math.ceil((retry.at - Date.now()) / 1000)), retry.reason),
          "yellow",
        );
      this.#status = event.status;
    }
    if (this.#status && event.type !== "append") this.screen.progress(progressOf(this.#status, this.#running));
  }

  info(text: string): void {
    this.screen.answer(text);
  }

  error(text: string): void {
    this.screen.note(text, "red");
  }

  turnEnded(end: TurnEnd, status: ChatStatus): void {
    this.#endReply();
    if (end.kind === "stopped") this.screen.note(t("Stopped."), "yellow");
    if ("message" in end && end.message !== this.#lastNotice) this.error(end.message);
    [this.#lastNotice, this.#running] = ["", ""];
    this.event({ type: "status", status });
  }

  flush(): void {
    this.#endReply();
  }

  #row(row: Row, formerKey: string): void {
    if (row.kind === "tool") this.#running = row.state === "running" ? row.tool : "";
    if (row.id === undefined) {
      // Such as the notice that nothing more can be stored.
      if (row.kind === "notice") this.#notice(row);
      if (row.kind !== "assistant") return;
      if (row.key !== this.#reply.key) this.#reply = { key: row.key, length: 0, rest: "" };
      this.#stream(row.key, row.text.slice(this.#reply.length));
    } else if (!this.#printed.has(`${row.kind} ${row.id}`)) {
      this.#printed.add(`${row.kind} ${row.id}`);
      this.#finished(row, formerKey);
    }
  }

  #finished(row: Row, formerKey: string): void {
    if (row.kind === "assistant") {
      if (formerKey !== this.#reply.key) this.#endReply();
      this.#reply.rest += row.text.slice(this.#reply.length);
      this.#endReply();
    } else if (row.kind === "tool") this.#tool(row, "  ");
    else if (row.kind === "notice") this.#notice(row);
    else if (row.kind === "user")
      for (const { label, tokens } of row.attachments)
        this.screen.note(`  + ${t("Attached {0}, {1} tokens", label, count(tokens))}`, "dim");
    else if (row.kind === "card" || row.kind === "clearing") {
      const what = row.kind === "card" ? t("Compacted chat") : t("Cleared old tool output");
      this.screen.note(t("{0}: {1} → {2} tokens", what, count(row.tokensBefore), count(row.tokensAfter)), "cyan");
      if (row.kind === "card") this.#card(row);
    }
  }

  #card({ failure, changes, report }: CardRow): void {
    if (failure) this.screen.note(t("No summary was made: {0}", failure), "yellow");
    const list = (title: string, lines: string[]) => {
      const more = lines.length > MAX_CARD_LINES ? [t("and {0} more", lines.length - MAX_CARD_LINES)] : [];
      for (const line of [...lines.slice(0, MAX_CARD_LINES), ...more])
        this.screen.note(`  ${title} ${oneLine(line)}`, "dim");
    };
    const item = ({ id, text }: MemoryItem) => `${id} ${text}`;
    list(t("Added:"), changes.added.map(item));
    list(t("Reworded:"), changes.reworded.map(item));
    list(t("Retired:"), changes.retired.map(item));
    list(t("Not found in your messages, so not kept:"), changes.unmatched);
    list(t("Left out:"), report.dropped);
    if (Object.values(changes).some((lines) => lines.length > 0))
      this.screen.note(`  ${t("/memory lists and corrects what is remembered.")}`, "dim");
  }

  /** A pipe gets whole replies only, since one that breaks off is sent again. A terminal gets each finished block. */
  #stream(key: string, text: string): void {
    if (key !== this.#reply.key || !this.lastBlockAt) return;
    const pending = this.#reply.rest + text;
    const due = text.includes("\n") && pending.length > this.#parsedLength * REPARSE_GROWTH;
    const at = due ? this.lastBlockAt(pending) : 0;
    if (due) this.#parsedLength = pending.length - at;
    this.#reply = { key, length: this.#reply.length + text.length, rest: pending.slice(at) };
    if (pending.slice(0, at).trim()) {
      this.screen.markdown(pending.slice(0, at).trimEnd());
      this.screen.answer("");
    }
    this.screen.preview(this.#reply.rest);
  }

  #endReply(): void {
    if (this.#reply.rest.trim()) this.screen.markdown(this.#reply.rest.trimEnd());
    this.#reply = { key: "", length: 0, rest: "" };
    this.#parsedLength = 0;
    this.screen.preview("");
  }

  #tool(row: ToolRow, indent: string): void {
    const failed = row.state !== "done" || Boolean(row.exitCode);
    this.screen.note(`${indent}${failed ? "✗" : "✓"} ${row.tool} ${oneLine(row.target)}`, failed ? "yellow" : "dim");
    if (!failed) return;
    const lines = stripVTControlCharacters(row.output).trim().split("\n").slice(-FAILURE_LINES);
    for (const line of lines.filter(Boolean)) this.screen.note(`${indent}  ${oneLine(line)}`, "dim");
  }

  #notice({ text, level, actions = [] }: NoticeRow): void {
    this.#lastNotice = text;
    this.screen.note(text, NOTICE_STYLES[level]);
    const ways = {
      continue: "/continue",
      "set-key": t("set the key in the environment"),
      "select-model": "/model",
      "use-alternative-model": "/model",
      compact: "/compact",
      "new-chat": "/clear",
      settings: t("edit settings.json"),
      context: "/context",
      setup: "/setup",
    };
    if (actions.length > 0)
      this.screen.note(t("Try: {0}", [...new Set(actions.map((a) => ways[a]))].join(", ")), "dim");
  }
}

function progressOf(status: ChatStatus, running: string): string {
  const { activity, summarising, usage, queue, progress } = status;
  const doing = {
    idle: "",
    asking: "",
    working: running || progress || t("working"),
    waiting: t("waiting for the summary"),
  };
  const parts = [
    doing[activity],
    summarising && activity !== "waiting" && t("summarising"),
    queue.length > 0 && t("{0} queued", queue.length),
    t("{0}% of the context used", Math.round((usage.tokens / usage.window) * 100)),
    formatSpending(status),
  ];
  return parts.filter(Boolean).join(" · ");
}
