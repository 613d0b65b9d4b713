import { describe, expect, it } from "vitest";
import { complete, triggerAt } from "../../webview/composer/completion";

describe("completion in the composer", () => {
  it.each([
    ["/com", { sign: "/", query: "com", from: 0 }],
    ["look at @src/a", { sign: "@", query: "src/a", from: 8 }],
    ["これを@a", { sign: "@", query: "a", from: 3 }],
    ["/compact @a", { sign: "@", query: "a", from: 9 }],
    ["/compact now", undefined],
    ["/usr/bin", undefined],
    ["either /or", undefined],
    ["write to me@example", undefined],
  ])("finds the word at the end of %s", (text, trigger) => expect(triggerAt(text, text.length)).toEqual(trigger));

  it("replaces that word and nothing around it", () => {
    const done = complete("fix @que now", { sign: "@", query: "que", from: 4 }, "@src/queue.ts");
    expect(done).toEqual({ text: "fix @src/queue.ts now", caret: 18 });
  });
});
