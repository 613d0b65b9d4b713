import { describe, expect, test, vi } from "vitest";
import type { AssistantRow } from "../../src/core/agent/rows";
import type { ChatEvent, ChatStatus } from "../../src/core/chat/view";
import { dispatch, type Handlers, readMessage } from "../../src/extension/chat/calls";
import { EventBatch } from "../../src/extension/chat/event-batch";

describe("messages from the webview", () => {
  function recorder() {
    const calls: unknown[][] = [];
    const handlers = new Proxy({} as Handlers, {
      get:
        (_, method) =>
        (...args: unknown[]) =>
          calls.push([method, ...args]),
    });
    return { calls, handlers };
  }

  test.each([null, 7, "ready", [], {}, { type: "other" }, { type: "call", id: "1" }])(
    "%j is not a message",
    (message) => {
      expect(readMessage(message)).toBeUndefined();
    },
  );

  test.each([
    ["constructor", []],
    ["__proto__", []],
    [{ toString: 1 }, []],
    ["send", undefined],
    ["send", [{ text: 5 }]],
    [
      "send",
      [
        {
          text: "",
          attachments: [{ kind: "image", label: "a", mediaType: "image/svg+xml", base64: "", width: 1, height: 1 }],
        },
      ],
    ],
    ["answer", [1, { accepted: "yes" }]],
    ["setMode", ["root"]],
    ["pin", [1.5, true]],
    ["noticeAction", ["toString"]],
  ])("%j with %j is refused, and nothing runs", async (method, args) => {
    const { calls, handlers } = recorder();
    await expect(dispatch(handlers, method, args)).rejects.toThrow("malformed request");
    expect(calls).toEqual([]);
  });

  test("a handler gets only the declared arguments and fields, with null as undefined", async () => {
    const { calls, handlers } = recorder();
    await dispatch(handlers, "compact", [{ focus: "tests", trigger: "overflow" }, "more"]);
    await dispatch(handlers, "openOutput", [3, null]);
    expect(calls).toEqual([
      ["compact", { focus: "tests" }],
      ["openOutput", 3, undefined],
    ]);
  });
});

describe("changes for the webview", () => {
  const append = (key: string, text: string): ChatEvent => ({ type: "append", key, field: "text", text });
  const status = (title: string): ChatEvent => ({ type: "status", status: { title } as ChatStatus });

  test("a frame's text is joined and only its last status is sent, in one message", async () => {
    const sent: ChatEvent[][] = [];
    const batch = new EventBatch((events) => sent.push(events));
    const first = append("a", "one ");
    for (const event of [first, status("old"), append("a", "two"), append("b", "three"), status("new")])
      batch.add(event);
    await vi.waitFor(() => expect(sent).toEqual([[append("a", "one two"), append("b", "three"), status("new")]]));
    // Another pane may be given the same event.
    expect(first).toEqual(append("a", "one "));
  });

  test("a row that grows before the batch goes is not sent with its text twice", () => {
    const sent: ChatEvent[] = [];
    const batch = new EventBatch((events) => sent.push(...events));
    const row: AssistantRow = { kind: "assistant", key: "a", text: "", thinking: "" };
    batch.add({ type: "row", row });
    row.text += "one";
    batch.add(append("a", "one"));
    batch.flush();
    expect(sent).toEqual([{ type: "row", row: { ...row, text: "" } }, append("a", "one")]);
  });
});
