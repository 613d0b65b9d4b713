import { expect, test } from "vitest";
import type { Ask } from "../../src/core/tools/ask";
import { startChat } from "../support/chat";
import { call } from "../support/fake-api";

const NOTES = "## Next steps\n- [ ] Build\n- [ ] Ship\n";
const files = { "NOTES.md": NOTES };
const add = call("notes", { action: "add", section: "next", text: "Rest" });

test("in Restricted Mode the notes can be read, and not written", async () => {
  const chat = await startChat({ files, host: { trusted: () => false } });
  await chat.turn("Go", add, call("notes", { action: "read" }));
  expect(chat.rows("tool").map(({ state }) => state)).toEqual(["refused", "done"]);
  expect(chat.read("NOTES.md")).toBe(NOTES);
});

test.each([
  ["plan", 1, "## Next steps\n- [x] Build\n- [ ] Ship\n- [ ] Rest\n"],
  ["ask", 0, "## Next steps\n- [x] Build\n- [ ] Rest\n"],
] as const)("in %s mode, adding and ticking ask nothing, and a deletion asks %i times", async (mode, times, notes) => {
  const asked: Ask[] = [];
  const ask = async (question: Ask) => {
    asked.push(question);
    return { accepted: false };
  };
  const chat = await startChat({ files, settings: { permissionMode: mode }, host: { ask } });
  const tick = call("notes", { action: "resolve", match: "Build" });
  await chat.turn("Go", add, tick, call("notes", { action: "change", match: "Ship", text: "" }));
  expect(asked).toMatchObject(Array(times).fill({ kind: "edit", after: "## Next steps\n- [x] Build\n- [ ] Rest\n" }));
  expect(chat.read("NOTES.md")).toBe(notes);
});
