import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { Row } from "../../src/core/chat/view";
import { withJournal } from "../../src/core/journal/stored-chat";
import { recallTool } from "../../src/core/recall/recall-tool";
import { allRows } from "../support/chat";
import { tempFolder } from "../support/folder";
import { prose } from "../support/work";
import { type Sequence, sequence } from "./invariant/operations";
import { firstLine, Player } from "./invariant/player";

const SEQUENCES = Number(process.env.CARRYOVER_SEQUENCES ?? 60);
const SEED = Number(process.env.CARRYOVER_SEED ?? 1);
/** By the agent's edits and by its commands. */
const MADE = ["out.txt", "made.txt"];

/** A turn waits for room while the user begins one summary after another, the last of them over a shorter range. */
const OVERTAKEN: Sequence = {
  operations: [
    { do: "turn", prompt: "typed", steps: ["talk", "talk"], hold: false },
    { do: "turn", prompt: "typed", steps: ["talk"], hold: false },
    { do: "cancel", pick: 0 },
    { do: "compact", pick: 0 },
    { do: "turn", prompt: "paste", steps: [], hold: false },
    { do: "resume", pick: 0 },
    { do: "compact", pick: 0 },
    { do: "retire", pick: 0 },
    { do: "upTo", pick: 4 },
  ],
  summaries: ["slow", "slow", "slow"],
};

/** A compaction asks for the changed files just as the second command starts. */
const SNAPSHOT_AT_COMMAND: Sequence = {
  operations: [{ do: "turn", prompt: "typed", steps: ["talk", "talk", "command", "talk", "command"], hold: false }],
  summaries: ["500", "blank"],
};

/** A memory item alone is nothing to continue from. */
const NO_PROMPT: Sequence = {
  operations: [
    { do: "add", pick: 0 },
    { do: "resume", pick: 0 },
    { do: "resume", pick: 0 },
    { do: "turn", prompt: "typed", steps: ["talk", "talk"], hold: false },
  ],
  summaries: [],
};

/** Text that shows the row to be in a request. */
function witnessOf(row: Row): string | undefined {
  if (row.kind === "user" || row.kind === "assistant") return /\w+_mark/.exec(row.text)?.[0];
  return row.kind === "tool" ? row.output.slice(0, 25).split(/["\n]/)[0] : undefined;
}

async function recalled({ folder, host }: Player, id: number): Promise<string> {
  return withJournal(folder, "read", async (journal) => {
    const context = {
      callId: "",
      workspace: host.workspace,
      signal: new AbortController().signal,
      budgetTokens: 100,
      progress() {},
    };
    return (await (await recallTool(journal).prepare({ id }, context)).run()).text;
  });
}

async function checkNothingIsLost(player: Player): Promise<void> {
  const [rows, request] = [allRows(player.chat), await player.chat.memory.nextRequest()];
  const cards = rows.filter((row) => row.kind === "card").filter(({ state }) => state === "in-force");
  for (const row of rows) {
    const [witness, id = 0] = [witnessOf(row), row.id];
    if (!witness || request.includes(witness)) continue;
    const summarised = cards.some(({ covers }) => covers.from <= id && id <= covers.through);
    expect(summarised || request.includes(`recall id ${id}]`), `entry ${id} is behind a summary or a stub`).toBe(true);
    expect(await recalled(player, id)).toContain(witness);
    expect(player.chat.status().pins.map((pin) => pin.id)).not.toContain(id);
    if (row.kind === "user") expect(cards.flatMap(({ report }) => report.dropped).join()).toContain(witness);
  }
  for (const { text, byUser } of player.chat.memory.items()) if (byUser) expect(request).toContain(text);
  const said = [...rows.filter((row) => row.kind === "user"), ...player.chat.status().queue].map(firstLine);
  for (const prompt of player.prompts) expect(said.filter((text) => text === prompt)).toEqual([prompt]);
}

async function holds(root: string, home: string, { operations, summaries }: Sequence): Promise<void> {
  const player = new Player(root, home, [...summaries]);
  try {
    for (const operation of operations) await player.play(operation);
    await player.finish();
    await player.play({ do: "turn", prompt: "typed", steps: [], hold: false });
    await player.finish();
    expect([...player.models.refusals, ...player.failures]).toEqual([]);
    await checkNothingIsLost(player);
    const before = await player.chat.memory.nextRequest();
    await player.reload();
    expect(await player.chat.memory.nextRequest()).toBe(before);
    await player.play({ do: "restore", pick: 0 });
    expect(MADE.filter((name) => existsSync(join(root, name)))).toEqual([]);
  } finally {
    await player.chat.close();
    for (const path of [player.folder, ...[...MADE, "NOTES.md"].map((name) => join(root, name))])
      if (existsSync(path)) rmSync(path, { recursive: true });
  }
}

test("after any operations, every request was valid, every entry is in the window or can be recalled, and every file restored", async () => {
  const root = tempFolder({ "small.txt": "A small file.", "large.txt": prose("large", 600), "AGENTS.md": "Use pnpm." });
  const home = tempFolder();
  await fc.assert(
    fc.property(sequence, (played) => holds(root, home, played)),
    { numRuns: SEQUENCES, seed: SEED, examples: [[OVERTAKEN], [SNAPSHOT_AT_COMMAND], [NO_PROMPT]] },
  );
});
