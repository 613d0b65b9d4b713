import { expect, test } from "@playwright/test";
import { smallExtension } from "./support/extensions";
import { useRig } from "./support/fixture";

// Answers by what it is sent, and writes the last request into the workspace.
const PROVIDER = `
const vscode = require("vscode");
const record = (name, text) => require("node:fs").writeFileSync(vscode.workspace.workspaceFolders[0].uri.fsPath + "/" + name, text);
const textOf = (parts) => parts.map((part) => part.value ?? (part.content ? textOf(part.content) : part.name)).join("\\n");
const SUMMARY = ["Goal", "Decisions", "Open problems", "Files", "Current work", "Next steps"]
  .map((heading) => "## " + heading + "\\n- The poem was read and described at length.").join("\\n");
// As Copilot's source has it: Auto needs text in the last message, usage is a data part, and a spent quota has a name.
let asked = 0;
function auto(messages, progress) {
  asked++;
  const words = messages.at(-1).content.map((part) => part.value ?? "").join("");
  if (!words) throw new Error("Auto mode needs a prompt or a command to route a request.");
  if (words.endsWith("Spend")) throw Object.assign(new vscode.LanguageModelError("No requests left, at " + asked + "."), { name: "ChatQuotaExceeded" });
  progress.report(new vscode.LanguageModelToolCallPart("call." + asked, "read_file", { path: "poem.txt", offset: asked, limit: 1 }));
  const usage = { prompt_tokens: 12000, completion_tokens: 0, prompt_tokens_details: { cached_tokens: 9000 } };
  progress.report(new vscode.LanguageModelDataPart(Buffer.from(JSON.stringify(usage)), "usage"));
}
exports.activate = () => vscode.lm.registerLanguageModelChatProvider("scripted", {
  provideLanguageModelChatInformation: () => [
    { id: "small", name: "Scripted Small", family: "scripted", version: "1", maxInputTokens: 30000, maxOutputTokens: 4000, capabilities: { toolCalling: true } },
    { id: "auto", name: "Scripted Auto", family: "scripted", version: "1", maxInputTokens: 30000, maxOutputTokens: 4000, capabilities: { toolCalling: true } },
  ],
  provideTokenCount: async (_, text) => Math.ceil(text.length / 4),
  async provideLanguageModelChatResponse(model, messages, { tools }, progress) {
    const say = (text) => progress.report(new vscode.LanguageModelTextPart(text));
    const last = textOf(messages.at(-1).content);
    record("request.json", JSON.stringify({ tools: tools.map(({ name }) => name), text: messages.map(({ content }) => textOf(content)).join("\\n") }));
    if (model.id === "auto") return auto(messages, progress);
    if (last.includes("<summary>")) return say("<summary>" + SUMMARY + "</summary>");
    if (last.endsWith("Read the poem")) return progress.report(new vscode.LanguageModelToolCallPart("call-1", "read_file", { path: "poem.txt" }));
    if (last.endsWith("Refuse")) throw vscode.LanguageModelError.NoPermissions("Sign in first");
    if (last.endsWith("Hang")) {
      say("Thinking it over");
      return new Promise(() => {});
    }
    say(last.includes("quiet river") ? "It is about " : "Nothing ");
    say(last.includes("quiet river") ? "a river." : "to add.");
  },
});`;

const rig = useRig({
  files: {
    "poem.txt": Array.from({ length: 400 }, (_, n) => `verse ${n} of the quiet river`).join("\n"),
  },
  settings: { "carryover.maxRequests": 3 },
  extensions: [
    smallExtension("provider", PROVIDER, {
      activationEvents: ["onLanguageModelChatProvider:scripted"],
      contributes: { languageModelChatProviders: [{ vendor: "scripted", displayName: "Scripted" }] },
    }),
  ],
});
test.describe.configure({ mode: "serial" });

const lastRequest = async (): Promise<{ tools: string[]; text: string }> =>
  JSON.parse(await rig.editor.read("request.json"));

test("one of VS Code's models is listed, calls tools, and has its own limit on the meter", async () => {
  await rig.editor.palette("Carryover: Select Model");
  await rig.editor.quickRow("Scripted Small").click();
  await expect(rig.button("Model: Scripted Small")).toBeVisible();
  await expect(rig.meter).toHaveAttribute("aria-valuemax", "30000");
  await rig.send("Read the poem");
  await expect(rig.transcript).toContainText("It is about a river.");
  expect((await lastRequest()).tools).toContain("edit_file");
  expect(rig.api.requests).toEqual([]);
});

test("it writes the summary, and goes on from it after a reload", async () => {
  await rig.send("/compact");
  await expect(rig.button(/^Compacted chat/)).toBeVisible();
  await rig.reload();
  await rig.send("Anything else?");
  await expect(rig.transcript).toContainText("Nothing to add.");
  expect((await lastRequest()).text).toContain("The poem was read and described at length.");
});

test("Stop ends the turn and keeps its text, though the provider never answers", async () => {
  await rig.send("Hang");
  await expect(rig.transcript).toContainText("Thinking it over");
  await rig.button("Stop").click();
  await rig.idle();
  await expect(rig.transcript).toContainText("Thinking it over");
});

test("its refusal is shown in its own words, and the chat can move to the endpoint's model", async () => {
  await rig.send("Refuse");
  await expect(rig.transcript).toContainText("Sign in first");
  await rig.send("/model claude-opus-5-6");
  await expect(rig.button(/^Model: .*opus/i)).toBeVisible();
  await rig.send("Take over");
  await expect(rig.transcript).toContainText("Done.");
  expect(rig.lastStep.text).toContain("Read the poem");
});

test("Auto goes on after a call, its requests are announced, counted and limited, and a spent quota is said so", async () => {
  await rig.newChat();
  await rig.editor.palette("Carryover: Connect a Model");
  await rig.editor.quickRow("VS Code").click();
  await expect(rig.editor.quickInput).toHaveAttribute("placeholder", /may use your quota/);
  await rig.editor.quickRow("Scripted Auto").click();
  await expect(rig.button("Model: Scripted Auto")).toBeVisible();
  await rig.send("Read on and on");
  await expect(rig.transcript).toContainText("Paused after 3 requests");
  await expect(rig.transcript.getByText(/Every step of a turn/)).toHaveCount(1);
  await expect(rig.meter).toHaveAttribute("aria-valuenow", /^12\d{3}$/);
  await expect(rig.chat.getByText("3 requests", { exact: true })).toBeVisible();
  await rig.send("Spend");
  await expect(rig.transcript).toContainText("Your quota for Scripted Auto is used up: No requests left, at 4.");
});
