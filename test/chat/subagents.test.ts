import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { startChat } from "../support/chat";
import { call, type FakeRequest, hold, say, together } from "../support/fake-api";
import { bulkFiles, prose, readAll, talk } from "../support/work";

const isSubagent = ({ text }: FakeRequest) => text.includes("Another agent gave you this task");

test("a subagent compacts in its own window, and only its report returns, to be kept and recalled", async () => {
  const chat = await startChat({ files: bulkFiles(10), settings: { cacheLifetime: "1h", effort: "high" } });
  const inside = [
    together(say("Inner detail_77."), call("list_files")),
    ...talk(26),
    say(`Report.\n${prose("report", 200)}`),
  ];
  await chat.turn(
    "Go.",
    call("agent", { task: "Investigate." }),
    ...inside,
    ...readAll(10),
    call("recall", { query: "detail_77" }),
  );
  const [own, sub] = [
    chat.api.requests.filter((request) => !isSubagent(request)),
    chat.api.requests.filter(isSubagent),
  ];
  expect(own[1]?.text).not.toContain("detail_77");
  expect(own.at(-1)?.text).toMatch(/The report part[\s\S]*output cleared/);
  expect(own.at(-1)?.results[0]).toMatch(/a1\/\d+[\s\S]*detail_77/);
  expect(sub[0]?.body.output_config?.effort).toBe("high");
  expect([own, sub].map(([first]) => JSON.stringify(first?.body).includes('"1h"'))).toEqual([true, false]);
  await chat.reload();
  const { rows, status } = chat.chat.agentRows(chat.rows("tool")[0]?.agent ?? "");
  expect(rows.some(({ kind }) => kind === "card")).toBe(true);
  expect(status.cost).toBeGreaterThan(0.3);
  expect(chat.chat.status().cost).toBeGreaterThan(status.cost);
  expect(chat.api.refusals()).toEqual([]);
});

test("several run at once, and Stop ends them all", async () => {
  const chat = await startChat();
  const { ended } = await chat.start(
    "Go.",
    together(call("agent", { task: "One." }), call("agent", { task: "Two." })),
    hold().reply,
    hold().reply,
  );
  await chat.api.waitFor(() => chat.api.requests.filter(isSubagent).length === 2);
  expect(chat.rows("tool")).toMatchObject([
    { state: "running", agent: "a1" },
    { state: "running", agent: "a2" },
  ]);
  chat.chat.stop();
  expect(await ended).toEqual({ kind: "stopped" });
  expect(chat.rows("tool").map(({ state }) => state)).toEqual(["interrupted", "interrupted"]);
});

test.each(["plan", "edits"] as const)(
  "a subagent has the chat's permissions in %s mode, and its edits are the chat's",
  async (mode) => {
    const chat = await startChat();
    await chat.chat.choose({ mode });
    await chat.turn(
      "Go.",
      call("agent", { task: "Write." }),
      call("write_file", { path: "a.ts", content: "x" }),
      call("agent", { task: "Nest." }),
    );
    expect(existsSync(chat.path("a.ts"))).toBe(mode === "edits");
    expect(chat.chat.status().changedFiles).toBe(mode === "edits" ? 1 : 0);
    expect(chat.api.requests.filter(isSubagent).at(-1)?.results).toEqual(['There is no tool "agent".']);
  },
);
