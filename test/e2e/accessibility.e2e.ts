import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "@playwright/test";
import { call, say, think, together } from "../support/fake-api";
import { useRig } from "./support/fixture";
import { card, compact, FILES, press, row, startChat, startWork } from "./support/moves";
import type { Theme } from "./support/workbench";

// Tall, as only the rows in view exist to be checked.
const rig = useRig({ files: FILES, viewport: { width: 1000, height: 1800 } });

const REPLY = `## Found it

In \`src/queue.js\`, as [the manual](https://example.test) says:

\`\`\`js
const job = await claim("a", 1); // once
\`\`\`

| Test | Time |
|---|--:|
| race | 12 ms |

> A quote.`;

async function expectNoSeriousFinding(screen: string): Promise<void> {
  const axe = new AxeBuilder({ page: rig.editor.page }).include(["iframe.webview", "#active-frame", "main"]);
  const { violations, passes } = await axe.analyze();
  const checked = passes.map(({ id }) => id);
  expect(checked, "axe reached the chat").toContain("color-contrast");
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  const findings = serious.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id} ${html} ${failureSummary}`),
  );
  expect.soft(findings, screen).toEqual([]);
}

for (const theme of ["dark", "light", "high-contrast"] satisfies Theme[])
  test(`no screen has a serious finding in the ${theme} theme`, async () => {
    await rig.editor.theme(theme);
    await startChat(rig);
    await rig.box.fill("/");
    await expect(rig.chat.getByRole("listbox")).toBeVisible();
    await expectNoSeriousFinding("the welcome and the suggestions");

    await startWork(rig);
    await press(row(rig, "I have read both."), "Pin");
    await rig.button("Preview a compaction").click();
    await expect(rig.button("Compact")).toBeVisible();
    await expectNoSeriousFinding("the preview");

    await compact(rig);
    await rig.meter.click();
    await expect(rig.chat.getByRole("list", { name: "Pinned" })).toBeVisible();
    await rig.button(/^Mode:/).click();
    await expectNoSeriousFinding("the context panel and a menu");

    const path = `${theme}.txt`;
    const edit = call("write_file", { path, content: "new\n" });
    rig.api.steps.push(
      together(think("Hm."), say(REPLY), edit),
      call("ask_user", { question: "Which?", choices: ["A", "B"] }),
    );
    await rig.send("Write it.");
    await expect(rig.button("Accept")).toBeVisible();
    await card(rig).click();
    await rig.button(/^Read src\/queue/).click();
    await expect(rig.chat.getByText("const", { exact: true })).toBeAttached();
    await expectNoSeriousFinding("the transcript, a card and an approval");

    // Axe skips its contrast rule when a box that scrolls is itself scrolled out of view.
    await rig.button(/^Read src\/queue/).click();
    await rig.button("Accept").click();
    await rig.button("1 file changed").click();
    await expect(rig.button("A")).toBeVisible();
    await rig.send("And then?");
    await expect(rig.chat.getByRole("list", { name: "Queue" })).toBeVisible();
    await expectNoSeriousFinding("a question, the changed files and the queue");
    await rig.button("Stop").click();
    await rig.idle();
  });
