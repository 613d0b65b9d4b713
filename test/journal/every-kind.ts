import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Host } from "../../src/core/agent/host";
import { Chat } from "../../src/core/chat/chat";
import { call, type FakeApi, hold, httpError, say, summary, think, together } from "../support/fake-api";
import { turn } from "./local-host";

/** Plays a short chat that writes every kind of entry, and gives its id. */
export async function recordEveryKind(host: Host, api: FakeApi): Promise<string> {
  const { root } = host.workspace;
  writeFileSync(join(root, "AGENTS.md"), "Use pnpm only.\n");
  writeFileSync(join(root, "cart.js"), "export const limit = 1;\n");
  for (const name of ["a", "b", "c"]) {
    const lines = Array.from({ length: 160 }, (_, n) => `${name}: order ${n} was reserved and then paid for`);
    writeFileSync(join(root, `${name}.log`), lines.join("\n"));
  }
  const chat = Chat.create(host);
  const play = async (text: string, ...steps: FakeApi["steps"]) => {
    api.steps.push(...steps);
    assert.deepEqual(await turn(chat, text), { kind: "done" });
  };
  const lastId = (kind: string) => chat.rows().rows.findLast((row) => row.kind === kind)?.id ?? assert.fail(kind);

  await chat.choose({ title: "Sample chat", mode: "plan" });
  await play(
    "Raise the cart limit. 在庫は変えないこと。",
    together(think("The limit is in cart.js."), call("present_plan", { plan: "1. Edit cart.js" })),
    call("edit_file", { path: "cart.js", old_text: "1", new_text: "5" }),
    call("agent", { task: "Look for other limits." }),
    say("There are no other limits."),
  );
  chat.memory.pin(lastId("user"), true);

  const slow = hold();
  const reading = play("Read the logs.", slow.reply, ...["b", "c"].map((n) => call("read_file", { path: `${n}.log` })));
  await api.waitFor(({ lastText }) => lastText.includes("Read the logs."));
  for (const text of ["Never mind.", "Only the paid orders."]) await chat.send({ text });
  chat.unqueue(chat.status().queue[0]?.id ?? 0);
  slow.release(call("read_file", { path: "a.log" }));
  await reading;
  chat.memory.clearOutput();

  await play("Delete the logs.");
  await chat.changes.rewind(lastId("user"), { conversation: true, code: false });
  await play("Explain the limit.", say("It caps the items in one cart. ".repeat(150)));
  const refusal = "messages.1.content.0: Invalid `signature` in `thinking` block";
  await play("And the queue?", httpError(400, refusal), say("It holds the orders in turn. ".repeat(150)));

  await play("/compact");
  chat.memory.undo(lastId("card"));
  api.summaries.push(summary({ decisions: ["The limit is 5."], open: ["Refunds are untested."] }));
  await play("/compact the limit");
  await chat.memory.editSummary(
    lastId("card"),
    chat.memory.summaryText(lastId("card")).replace("## Next steps", "$&\n- Ask about refunds."),
  );
  api.steps.push(say("Next come refunds. The limit is settled."));
  await chat.memory.check(lastId("card"));
  await chat.memory.add("I", "Keep prices in cents.");
  await play("/autocompact");
  await play("Thank you.", httpError(400, "prompt is too long: 19500 tokens > 19000 maximum"));
  await chat.close();
  return chat.id;
}
