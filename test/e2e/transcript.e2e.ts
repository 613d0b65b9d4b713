import { expect, test } from "@playwright/test";
import { call, hold, say, think, together } from "../support/fake-api";
import { useRig } from "./support/fixture";
import { FILES, press, row, startChat } from "./support/moves";
import { findStoredChat, storeChat } from "./support/stored-chat";

const rig = useRig({ files: FILES, settings: { "carryover.permissionMode": "auto" } });

const fence = (language: string, code: string) => `\`\`\`${language}\n${code}\n\`\`\`\n`;

test("a reply shows as it streams, with collapsed thinking, coloured code that copies, and paths that open", async () => {
  const end = hold();
  const text = `See src/queue.js:40.\n\n${fence("js", "const one = 1;")}\n${"More **words**. ".repeat(60)}The end.`;
  rig.api.steps.push({ ...together(think("Weighing it."), say(text)), stall: end.reply });
  await rig.send("Explain.");
  const keyword = rig.transcript.getByText("const", { exact: true });
  await expect(keyword).toHaveCSS("color", "rgb(86, 156, 214)");
  await expect(rig.transcript).not.toContainText("The end.");
  await expect(rig.transcript).not.toContainText("Weighing it.");
  await rig.button("Thinking").press("Enter");
  end.release(say(""));
  await expect(rig.transcript).toContainText("The end.");
  await expect(rig.transcript).toContainText("Weighing it.");

  await rig.button("Copy code").press("Enter");
  await expect(rig.button("Copied")).toBeVisible();
  expect(await rig.editor.page.evaluate(() => navigator.clipboard.readText())).toBe("const one = 1;");
  await rig.chat.getByRole("link", { name: "src/queue.js:40" }).press("Enter");
  await expect(rig.editor.page.locator(".statusbar")).toContainText("Ln 40, Col 1");
  await rig.editor.theme("light");
  await expect(keyword).toHaveCSS("color", "rgb(0, 0, 255)");
});

test("paths open at their line, however they are named and written", async () => {
  await startChat(rig);
  const links: [written: string, link: string, file: string][] = [
    ["See app/[id]/page.tsx:2.", "app/[id]/page.tsx:2", "app/[id]/page.tsx"],
    ["See src/a.js#L7.", "src/a.js#L7", "src/a.js"],
    ["See Makefile:3, not step:4.", "Makefile:3", "Makefile"],
    ["See [a.js:9](a.js:9).", "a.js:9", "src/a.js"],
    ["See my docs/first plan.md:4.", "my docs/first plan.md:4", "my docs/first plan.md"],
    ["See `my docs/b c.md:5`, and run `node src/a.js`.", "my docs/b c.md:5", "my docs/b c.md"],
    ["詳細は資料/設計.md:6を参照。", "資料/設計.md:6", "資料/設計.md"],
  ];
  for (const [, , file] of links) await rig.editor.write(file, "\n".repeat(12));
  await rig.turn("Where?", say(links.map(([written]) => written).join("\n\n")));
  await expect(rig.transcript.getByRole("link")).toHaveText(links.map(([, link]) => link));
  for (const [, link, file] of links) {
    await rig.transcript.getByRole("link", { name: link, exact: true }).click();
    await expect(rig.editor.page.locator(".tab.active")).toContainText(file.split("/").at(-1) ?? "");
    await expect(rig.editor.page.locator(".statusbar")).toContainText(`Ln ${link.at(-1)}, Col 1`);
  }
});

test("a run of reads and searches is one row, which opens to all of them", async () => {
  await startChat(rig);
  const reads = Object.keys(FILES).map((path) => together(think("Next."), call("read_file", { path })));
  await rig.turn("Look around.", ...reads, call("search", { pattern: "claim1\\b" }), say("Seen."));
  await expect(rig.button(/^Read/)).toHaveCount(0);
  await rig.button("Explore 2 files · 1 search").press("Enter");
  await expect(rig.button(/^(Read|Search)/)).toHaveCount(3);
});

test("a command's output shows while it runs, and collapses under its exit code", async () => {
  await startChat(rig);
  const command = "echo $((40 + 2)) up; until [ -e go ]; do sleep 0.1; done; exit 3";
  rig.api.steps.push(call("run_command", { command }));
  await rig.send("Run it.");
  await expect(rig.chat.getByText("42 up")).toBeVisible();
  await rig.editor.write("go", "");
  await expect(rig.chat.getByText("exit 3", { exact: true })).toBeVisible();
  await expect(rig.chat.getByText("42 up")).toBeHidden();
  await rig.button(/^Run echo/).press("Enter");
  await expect(rig.chat.getByText("42 up")).toBeVisible();
});

test("a subagent has a transcript and a meter of its own under its row", async () => {
  await startChat(rig);
  const report = hold();
  rig.api.steps.push(
    call("agent", { task: "Survey the store." }),
    call("read_file", { path: "src/store.js" }),
    report.reply,
  );
  await rig.send("Delegate.");
  await rig.button(/^Subagent/).press("Enter");
  const nested = rig.chat.getByRole("region", { name: "Subagent: Survey the store." });
  await expect(nested.getByRole("link", { name: "src/store.js" })).toBeVisible();
  report.release(say("It saves jobs."));
  await expect(nested).toContainText("It saves jobs.");
  await rig.idle();
  const meter = rig.chat.getByRole("meter", { name: "Subagent context" });
  const tokensOf = async (one: typeof meter) => Number(await one.getAttribute("aria-valuenow"));
  expect(await tokensOf(meter)).toBeGreaterThan(await tokensOf(rig.meter));
  await expect(nested.getByRole("button", { name: "Pin" })).toHaveCount(0);
});

test("markup, links and images from the model or a tool stay text", async () => {
  await startChat(rig);
  const address = `${rig.api.url}/pixel.png`;
  const markup = `<img src="${address}" onerror="document.title='run'"><script>document.title='run'</script><b>bold</b>`;
  const links =
    "[one](command:workbench.action.reloadWindow) [two](javascript:alert(1)) [three](vscode://settings) <command:x>";
  await rig.editor.write("page.html", markup);
  await rig.turn(
    markup,
    call("read_file", { path: "page.html" }),
    say(`${markup}\n\n${links}\n\n![a pixel](${address})\n\n${fence("html", markup)}`),
  );
  await rig.button(/^Read/).press("Enter");

  const all = rig.transcript;
  await expect(all.getByText("<script>document.title='run'</script><b>bold</b>")).toHaveCount(4);
  await expect(all.locator("img, script, b, iframe, [onerror], [src], a:not([href='#'])")).toHaveCount(0);
  for (const name of ["one", "two", "three", "command:x"])
    await expect(all.getByRole("link", { name, exact: true })).toHaveCount(0);
  await expect(all.getByRole("link", { name: "a pixel" })).toHaveAttribute("title", address);
  expect(await rig.chat.title()).not.toBe("run");
  expect(rig.editor.consoleErrors.filter((text) => /Content.Security.Policy/.test(text))).toEqual([]);
});

test("a chat of 5,000 messages draws few rows, pages in earlier ones, and holds its place under a streaming reply", async () => {
  const last = storeChat(rig.editor, "A long chat", 5000);
  await (await findStoredChat(rig.editor, "A long chat")).click();
  await expect(row(rig, `Answer ${last}.`)).toBeInViewport();
  const rows = rig.transcript.locator(".row");
  const topOf = async (text: string) => (await row(rig, text).boundingBox())?.y;

  const begin = hold();
  rig.api.steps.push(begin.reply);
  await rig.send("Write a lot.");
  await expect(row(rig, "Write a lot.")).toBeInViewport();
  // Past an answer of 50 KB, and three pages up.
  await expect(async () => {
    await rig.transcript.evaluate((element) => element.scrollTo(0, 0));
    expect(Number(/\d+/.exec(await rows.first().innerText()))).toBeLessThan(last - 100);
  }).toPass({ intervals: [200] });
  await expect(rig.transcript).toHaveAttribute("aria-busy", "false");
  // Rows are measured as they are drawn, and each measurement moves the position. This ends when none does.
  await rig.transcript.evaluate(async (element) => {
    element.scrollTo(0, 2000);
    for (let still = 0, before = ""; still < 15;) {
      await new Promise(requestAnimationFrame);
      const now = `${element.scrollTop} ${element.scrollHeight}`;
      [still, before] = [now === before && element.ariaBusy === "false" ? still + 1 : 0, now];
    }
  });
  await expect(rig.button("Go to the latest")).toBeVisible();
  const received = await rig.listen();
  const anchor = /Question \d+\./.exec(await rows.filter({ hasText: "Question" }).nth(3).innerText())?.[0] ?? "";
  const top = await topOf(anchor);
  expect(top).toBeDefined();

  const half = "A streamed paragraph.\n\n".repeat(400);
  begin.release({ ...say(`${half}Past the middle.\n\n${half}${half}`), stall: hold().reply });
  await expect.poll(async () => JSON.stringify(await received())).toContain("Past the middle.");
  expect(await topOf(anchor)).toBe(top);
  expect(await rows.count()).toBeLessThan(40);
  expect(JSON.stringify(await received())).not.toContain(`Question ${last}.`);

  await rig.editor.palette("Developer: Reload Webviews");
  await expect.poll(() => rig.chat.isDetached()).toBe(true);
  await rig.openChat();
  await expect(rig.transcript).toContainText("Past the middle.");
  await expect(rig.transcript.getByText("A streamed paragraph.").last()).toBeInViewport();
  await press(rig.chat.locator("main"), "Stop");
  await rig.idle();
  await expect.poll(() => rig.api.requests.at(-1)?.abandoned).toBe(true);
});
