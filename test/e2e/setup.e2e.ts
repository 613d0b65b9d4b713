import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "@playwright/test";
import { EVERYTHING } from "../project/everything";
import { say } from "../support/fake-api";
import { useRig } from "./support/fixture";
import type { Theme } from "./support/workbench";

const PASSWORD = "dummy-password-123456";
const servers = {
  docs: { ...EVERYTHING, env: { TOKEN: `$\{input:token}` } },
  db: { command: process.execPath, args: ["-e", "throw new Error('no database')"] },
};
const rig = useRig({
  viewport: { width: 1200, height: 1300 },
  files: {
    "AGENTS.md": "Use pnpm, and run the tests of the package that you changed.",
    "CLAUDE.md": "Use pnpm, and run the tests of the package that you changed.",
    ".cursor/rules/react.mdc": "---\nglobs: *.tsx\n---\nUse hooks.",
    ".cursorignore": "secrets/",
    ".claude/commands/review.md": "---\ndescription: Review a pull request\nmodel: opus\n---\nReview $ARGUMENTS.",
    ".claude/agents/tester.md": "---\nname: tester\ndescription: Writes tests\n---\nWrite tests.",
    ".claude/agents/broken.md": '---\nname: broken\ndescription: "never closed\n---\n',
    ".claude/settings.json": JSON.stringify({ permissions: { allow: ["Bash"], deny: ["Bash(git push *)"] } }),
    ".vscode/mcp.json": JSON.stringify({ inputs: [{ id: "token", description: "Token", password: true }], servers }),
  },
});

const view = () => rig.chat.getByRole("region", { name: "Set-up" });
const list = (name: string) => view().getByRole("list", { name });

test("the Set-up view opens before the first message, and settles what waits", async () => {
  await rig.chat.getByRole("link", { name: "Show set-up" }).click();
  await expect(list("Rules")).toContainText(/AGENTS\.md\d+CLAUDE\.mdThe same text.*Loads with \*\.tsx/);
  await expect(list("Commands")).toContainText(/\/review.*No effect here: model/);
  await expect(list("Problems")).toContainText(/broken\.md:3.*not valid YAML/);
  await expect(list("Not supported")).toContainText(/permissions\.allow.*\.cursorignore/);
  await expect(list("Waiting for you").getByRole("listitem")).toHaveCount(2);

  await rig.button("Review").click();
  await rig.button(/^Allow/).click();
  const answer = rig.chat.getByLabel("Your answer");
  await expect(answer).toHaveAttribute("type", "password");
  await answer.fill(PASSWORD);
  await answer.press("Enter");
  await expect(list("MCP servers")).toContainText(/docs.*connected, \d+ tools/);
  await expect(list("Problems")).toContainText(/db.*no database/);
  await expect(list("Waiting for you")).toBeHidden();
  expect(rig.api.requests).toEqual([]);

  for (const theme of ["light", "high-contrast", "dark"] satisfies Theme[]) {
    await rig.editor.theme(theme);
    const axe = new AxeBuilder({ page: rig.editor.page }).include(["iframe.webview", "#active-frame", "main"]);
    const { violations } = await axe.analyze();
    expect.soft(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);
  }
});

test("a server's resource is attached like a file, and the notice of the faults leads back to the view", async () => {
  await rig.box.click();
  await rig.box.fill("@architec");
  await rig.chat.getByRole("option", { name: /architecture\.md/ }).click();
  await expect(rig.box).toHaveValue(/^@docs:demo:\S+ $/);
  await rig.turn(await rig.box.inputValue(), say("Read."));
  expect(rig.lastStep.text.match(/# Everything Server – Architecture/g)).toHaveLength(1);
  await expect(rig.transcript.getByRole("link", { name: "Show log" })).toBeVisible();
  await rig.button("Show set-up").click();
  await list("MCP servers").getByRole("link", { name: "Disable" }).click();
  await expect(list("MCP servers").getByRole("link", { name: "Enable" })).toBeVisible();
  await view().getByRole("link", { name: "Show log" }).click();
  await expect(rig.editor.page.locator(".tab.active")).toContainText(/db-\w+\.log/);
});
