import { describe, expect, it } from "vitest";
import type { AssistantRow, ToolRow } from "../../src/core/agent/rows";
import type { CardRow, ChatEvent, Row } from "../../src/core/chat/view";
import type { Slotted } from "../../webview/state/transcript";
import { fromPage, MAX_LIVE_OUTPUT, reduce, withAgent, withEarlier } from "../../webview/state/transcript";
import { grouped } from "../../webview/transcript/groups";

const reply = (key: string, text = ""): AssistantRow => ({ kind: "assistant", key, text, thinking: "" });
const command: ToolRow = { kind: "tool", key: "c", tool: "run_command", target: "yes", state: "running", output: "" };
const card = (state: CardRow["state"]): CardRow => ({
  kind: "card",
  key: "9",
  id: 9,
  state,
  trigger: "auto",
  tokensBefore: 9,
  tokensAfter: 1,
  cost: 0,
  summary: "",
  edited: false,
  carried: [],
  report: { kept: [], reread: [], dropped: [] },
  changes: { added: [], reworded: [], retired: [], unmatched: [] },
  covers: { from: 1, through: 8 },
});
const played = (rows: Row[], ...events: ChatEvent[]) => events.reduce(reduce, fromPage({ rows }));

describe("the transcript", () => {
  it("grows the named field of one row, and leaves the others and its input as they were", () => {
    const before = fromPage({ rows: [reply("1", "old"), reply("live", "a")] });
    const { rows } = reduce(before, { type: "append", key: "live", field: "thinking", text: "hm" });
    expect(rows[1]).toMatchObject({ text: "a", thinking: "hm" });
    expect(rows[0]).toBe(before.rows[0]);
    expect(before.rows[1]).toMatchObject({ thinking: "" });
  });

  it("puts a finished row in the place and slot of the live one", () => {
    const { rows } = played([reply("live"), command], { type: "row", row: reply("7", "done"), replaces: "live" });
    expect(rows).toMatchObject([{ key: "7", slot: "live", text: "done" }, { key: "c" }]);
  });

  it("removes a row, and ignores text that comes for it afterwards", () => {
    const { rows } = played(
      [reply("1"), reply("live")],
      { type: "remove", key: "live" },
      { type: "append", key: "live", field: "text", text: "late" },
    );
    expect(rows).toMatchObject([{ key: "1", text: "" }]);
  });

  it("holds only the end of endless output", () => {
    const { rows } = played([command], { type: "append", key: "c", field: "output", text: `${"y".repeat(1e6)}end` });
    expect(rows).toMatchObject([{ output: `${"y".repeat(MAX_LIVE_OUTPUT - 3)}end` }]);
  });

  it("updates an older card only if it is loaded", () => {
    const event: ChatEvent = { type: "card", row: card("superseded") };
    expect(played([card("in-force")], event).rows).toMatchObject([{ state: "superseded" }]);
    expect(played([reply("20")], event).rows).toMatchObject([{ key: "20" }]);
  });

  it("adds an earlier page once, however often it arrives", () => {
    const page = { rows: [reply("3"), reply("5")], earlier: 3 };
    const once = withEarlier(fromPage({ rows: [reply("5")], earlier: 5 }), 5, page);
    expect(once).toMatchObject({ rows: [{ key: "3" }, { key: "5" }], earlier: 3 });
    expect(withEarlier(once, 5, page)).toBe(once);
  });

  it("follows a subagent from the time that its rows are loaded", () => {
    const event: ChatEvent = { type: "agent", agent: "a1", event: { type: "row", row: reply("2") } };
    const unopened = played([command], event);
    expect(unopened.agents).toEqual({});
    const opened = reduce(withAgent(unopened, "a1", fromPage({ rows: [reply("1")] })), event);
    expect(opened.agents.a1?.rows).toMatchObject([{ key: "1" }, { key: "2" }]);
    expect(opened.rows).toBe(unopened.rows);
  });
});

describe("runs of look-ups", () => {
  const kinds: Record<string, object> = {
    r: { kind: "tool", tool: "read_file", state: "done" },
    s: { kind: "tool", tool: "search", state: "running" },
    f: { kind: "tool", tool: "read_file", state: "failed" },
    e: { kind: "tool", tool: "edit_file", state: "done" },
    t: { kind: "assistant", text: "" },
    a: { kind: "assistant", text: "Words." },
  };
  const shown = (letters: string, open: boolean) => {
    const rows = [...letters].map((letter) => ({ ...kinds[letter], slot: letter }) as Slotted);
    return grouped(rows, () => open).map(({ row }) => (row.kind === "group" ? row.rows.length : row.slot));
  };

  it.each([
    ["rr", "rr"],
    ["rrs", "3"],
    ["trtrtrta", "t5ta"],
    ["rrarrfrrerrr", "rrarrfrre3"],
  ])("shows %s as %s", (rows, items) => expect(shown(rows, false).join("")).toBe(items));

  it("lists an open one's rows under it", () => expect(shown("rtrsa", true).join("")).toBe("4rtrsa"));
});
