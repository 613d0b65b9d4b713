import assert from "node:assert/strict";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Chat } from "../../src/core/chat/chat";
import { exportChat } from "../../src/core/chat/export-chat";
import { chatFolder } from "../../src/core/journal/folders";
import { JOURNAL_FILE, Journal } from "../../src/core/journal/journal";
import { listChats } from "../../src/core/journal/list-chats";
import { recordEveryKind } from "../journal/every-kind";
import { localHost, turn } from "../journal/local-host";
import { startFakeApi } from "../support/fake-api";
import { seeded, withScratch } from "./scratch";

interface Harm {
  name: string;
  bytes: Buffer;
  /** The lines that it left whole. */
  intact: string[];
  /** Whether the user has to be told. Open for lines that the transcript does not read. */
  noticeable?: boolean;
}

/** Cuts a chat with every kind of entry at the end of each line and at `cuts` other bytes. Gives how many it tried. */
export const cutJournals = (cuts: number, seed: number): Promise<number> =>
  survive(function* (lines) {
    const random = seeded(seed);
    const whole = Buffer.from(lines.join(""));
    const ends = lines.map((_, index) => Buffer.byteLength(lines.slice(0, index + 1).join("")));
    for (const size of [0, ...ends, ...Array.from({ length: cuts }, () => random(whole.length))]) {
      // A line that lacks only its line break is whole.
      const intact = lines.filter((_, index) => (ends[index] ?? 0) - 1 <= size);
      const noticeable = size > (ends[intact.length - 1] ?? 0);
      yield { name: `cut at byte ${size}`, bytes: whole.subarray(0, size), intact, noticeable };
    }
  });

const MESSAGE = /^\{"id":\d+,"type":"(user|assistant|result)"/;

const SPOILERS: Record<string, (line: string, at: number) => string> = {
  zeroed: (line) => "\0".repeat(line.length),
  shortened: (line, at) => line.slice(0, at),
  "with a new start": (line, at) => `#${line.slice(at)}`,
  "with a control character": (line, at) => `${line.slice(0, at)}\x01${line.slice(at + 1)}`,
};

/** Spoils each line of that chat in turn, the first included, `rounds` times. Gives how many journals it tried. */
export const damagedLines = (rounds: number, seed: number): Promise<number> =>
  survive(function* (lines) {
    const random = seeded(seed);
    const rewind = lines.map((line) => JSON.parse(line)).find(({ type }) => type === "rewind");
    const rewound = (id: number) => id >= rewind.to && id < rewind.id;
    const spoilers = Object.entries(SPOILERS);
    for (let round = 0; round < rounds; round++)
      for (const [index, line] of lines.entries()) {
        const [how, spoil] = spoilers[(round + index) % spoilers.length] ?? assert.fail();
        const at = 1 + random(line.length - 2);
        const bytes = Buffer.from(lines.with(index, `${spoil(line.trimEnd(), at)}\n`).join(""));
        const name = `line ${index + 1} (${JSON.parse(line).type}) ${how} at ${at}`;
        yield {
          name,
          bytes,
          intact: lines.toSpliced(index, 1),
          noticeable: (MESSAGE.test(line) && !rewound(index + 1)) || undefined,
        };
      }
  });

async function survive(harmsTo: (lines: string[]) => Iterable<Harm>): Promise<number> {
  const api = await startFakeApi();
  return withScratch(async ({ root, home, workspace }) => {
    const host = localHost({ home, workspace, url: api.url });
    const id = await recordEveryKind(host, api);
    const [folder, original] = [chatFolder(home, id), join(root, "original")];
    const file = join(folder, JOURNAL_FILE);
    cpSync(folder, original, { recursive: true });

    async function check({ bytes, intact, noticeable }: Harm): Promise<void> {
      rmSync(folder, { recursive: true });
      cpSync(original, folder, { recursive: true });
      writeFileSync(file, bytes);
      api.requests.length = 0;
      assert.equal((await listChats(home, { workspace })).length, 1);
      const chat = await Chat.open(host, id);
      try {
        for (let before: number | undefined = Number.MAX_SAFE_INTEGER; before;) before = chat.rows(before).earlier;
        assert.deepEqual(await turn(chat, "Go on."), { kind: "done" });
      } finally {
        await chat.close();
      }
      // A lost line changes the history that later thinking is bound to. That may cost one request, which is retried.
      const refusals = api.refusals();
      assert.ok(refusals.length <= 1 && refusals.every((why) => /thinking/.test(why)), refusals.join("\n"));
      assert.ok(readFileSync(file).subarray(0, bytes.length).equals(bytes), "Stored bytes were changed");
      const journal = new Journal(folder, "read");
      const read = new Set([...journal.entries()].map((entry) => `${JSON.stringify(entry)}\n`));
      journal.close();
      assert.deepEqual(
        intact.filter((line) => !read.has(line)),
        [],
        "Whole entries were lost",
      );
      const markdown = await exportChat(home, id);
      assert.ok(markdown.includes("Go on."));
      if (noticeable !== undefined)
        assert.ok(markdown.includes("is damaged") === noticeable, "No notice, or a false one");
    }

    const failures: string[] = [];
    let tried = 0;
    for (const harm of harmsTo(readFileSync(file, "utf8").split(/(?<=\n)/))) {
      tried++;
      await check(harm).catch((error) => failures.push(`${harm.name}: ${error.message}`));
    }
    assert.ok(failures.length === 0, `${failures.length} of ${tried} failed:\n${failures.slice(0, 40).join("\n")}`);
    return tried;
  }).finally(() => api.close());
}
