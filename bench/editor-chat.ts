import type { Frame } from "@playwright/test";
import type { Editor } from "../test/e2e/support/editor";
import { findStoredChat, storeChat } from "../test/e2e/support/stored-chat";
import { type FakeApi, say } from "../test/support/fake-api";
import { type Measure, median, ratioOf } from "./measure";
import { withEditor } from "./with-editor";

const ENTRIES = { short: 200, long: 20_000 };
const OPENINGS = 9;
/** About 20,000 tokens, which at this speed stream in chunks of a few words for eleven seconds. */
const REPLY = { parts: 400, speed: 30, chunkSize: 24 };
/** Within this, two medians count as alike. */
const ALIKE = 1.25;

const part = (n: number) =>
  `Part ${n} has **bold** words, \`code\` and src/app.ts in it.\n\n- One item\n- Another\n\n\`\`\`ts\nconst part = sum(${n}, 1);\n\`\`\`\n\n`;

/** From a click in the history until the frame that shows the chat's last answer. */
async function timeToOpen(editor: Editor, chat: Frame, title: string, last: number): Promise<number> {
  await editor.palette("Carryover: New Chat");
  await chat.locator(".welcome").waitFor();
  const row = await findStoredChat(editor, title);
  const clicked = editor.page.evaluate(
    "new Promise((done) => addEventListener('click', () => done(Date.now()), { capture: true, once: true }))",
  );
  const painted = chat.evaluate(`new Promise((done) => {
    const shown = () => [...document.querySelectorAll(".row")].some(
      (row) => row.textContent.includes("Answer ${last}.") && row.checkVisibility({ visibilityProperty: true }) && row.getBoundingClientRect().top < innerHeight);
    const look = () => (shown() ? done(Date.now()) : requestAnimationFrame(look));
    look();
  })`);
  await row.click();
  return Number(await painted) - Number(await clicked);
}

/** Streams the long reply, and calls `meanwhile` again and again until it has ended. */
async function whileStreaming(chat: Frame, api: FakeApi, meanwhile: () => Promise<void>): Promise<void> {
  Object.assign(api.options, { speed: REPLY.speed, chunkSize: REPLY.chunkSize });
  api.steps.push(say(Array.from({ length: REPLY.parts }, (_, n) => part(n)).join("")));
  await chat.getByRole("textbox", { name: "Message" }).fill("Write a lot.");
  await chat.getByRole("button", { name: "Send", exact: true }).click();
  // The chat may hold an earlier reply with the same words.
  const request = await api.waitFor(({ endedAt }) => !endedAt);
  await chat.getByText("Part 3 has").last().waitFor({ state: "attached" });
  while (!request.endedAt) await meanwhile();
  await chat.getByRole("button", { name: "Stop", exact: true }).waitFor({ state: "hidden" });
}

/** The median time from a key, and from a turn of the wheel, until the next frame has been drawn. */
async function inputDelays({ page }: Editor, chat: Frame, api: FakeApi): Promise<Record<"keydown" | "wheel", number>> {
  const delays = await chat.evaluateHandle<Record<"keydown" | "wheel", number[]>>(`(() => {
    const delays = { keydown: [], wheel: [] };
    for (const type in delays)
      addEventListener(type, ({ timeStamp }) =>
        requestAnimationFrame(() => setTimeout(() => delays[type].push(performance.now() - timeStamp))), { passive: true });
    return delays;
  })()`);
  let turns = 0;
  await whileStreaming(chat, api, async () => {
    if (turns === 0) {
      await chat.getByRole("textbox", { name: "Message" }).focus();
      await page.mouse.move(200, 300);
    }
    await page.keyboard.press("a");
    await page.waitForTimeout(40);
    await page.mouse.wheel(0, turns++ % 2 ? 5000 : -200);
    await page.waitForTimeout(40);
  });
  const { keydown, wheel } = await delays.jsonValue();
  return { keydown: median(keydown), wheel: median(wheel) };
}

/** The page's main-thread time for each batch of chunks, early and late in the reply. */
async function workPerChunk({ page }: Editor, chat: Frame, api: FakeApi): Promise<[first: number, last: number]> {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable");
  const received = await chat.evaluateHandle<{ count: number }>(
    "(() => { const received = { count: 0 }; addEventListener('message', () => received.count++); return received; })()",
  );
  const samples: { ms: number; count: number }[] = [];
  await whileStreaming(chat, api, async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    const seconds = metrics.find(({ name }) => name === "TaskDuration")?.value ?? Number.NaN;
    samples.push({ ms: seconds * 1000, ...(await received.jsonValue()) });
    await page.waitForTimeout(250);
  });
  const mean = (some: typeof samples) => {
    const [from, to] = [some[0], some.at(-1)];
    return from && to ? (to.ms - from.ms) / (to.count - from.count) : Number.NaN;
  };
  const quarter = samples.length >> 2;
  return [mean(samples.slice(0, quarter)), mean(samples.slice(-quarter))];
}

export const measureChatView = (): Promise<Measure[]> =>
  withEditor({}, async (editor, api) => {
    const chat = await editor.chat();
    const last = { short: storeChat(editor, "short", ENTRIES.short), long: storeChat(editor, "long", ENTRIES.long) };
    const opened = { short: [] as number[], long: [] as number[] };
    for (let round = 0; round < OPENINGS; round++)
      for (const title of ["short", "long"] as const)
        opened[title].push(await timeToOpen(editor, chat, title, last[title]));

    const [first, late] = await workPerChunk(editor, chat, api);
    const long = await inputDelays(editor, chat, api);
    await editor.palette("Carryover: New Chat");
    await chat.locator(".welcome").waitFor();
    const empty = await inputDelays(editor, chat, api);
    const streaming = "under a reply of 20,000 tokens, in that chat against an empty one";
    return [
      ratioOf(
        "Opening a chat to first paint, 20,000 entries against 200",
        2,
        median(opened.long),
        median(opened.short),
      ),
      ratioOf(`Key to frame ${streaming}`, ALIKE, long.keydown, empty.keydown),
      ratioOf(`Wheel to frame ${streaming}`, ALIKE, long.wheel, empty.wheel),
      ratioOf("Work for each chunk, in that reply's last quarter against its first", ALIKE, late, first),
    ];
  });
