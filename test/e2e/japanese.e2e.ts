import { expect, test } from "@playwright/test";
import { call, type FakeApi, say, startFakeApi } from "../support/fake-api";
import { type Editor, startEditor } from "./support/editor";
import { API_KEY } from "./support/fixture";

let api: FakeApi;
let editor: Editor;

test.beforeAll(async () => {
  api = await startFakeApi({ apiKey: API_KEY, contextTokens: 200_000 });
  editor = await startEditor({
    locale: "ja",
    env: { ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: api.url },
    files: { "NOTES.md": "## 決定事項\n\n- 注文は SQLite に保存する\n" },
  });
});

test.afterAll(async () => {
  await editor?.stop();
  await api?.close();
});

test("the views, the chat, the commands and the core's messages are in Japanese", async () => {
  const chat = await editor.chat();
  await expect(editor.tree("ノート").first()).toContainText("決定事項");

  api.steps.push(
    call("notes", { action: "add", section: "next", text: "テストを書く" }),
    say("ノートに追加しました。"),
  );
  await chat.getByRole("textbox", { name: "メッセージ" }).fill("次の作業をノートに書いて");
  await chat.getByRole("button", { name: "送信", exact: true }).click();
  await expect(editor.tree("ノート").filter({ hasText: "次のステップ" })).toContainText("0 / 1");
  await expect(chat.getByText("ノートに追加しました。").first()).toBeVisible();

  await editor.palette("Carryover: 今すぐ圧縮");
  await expect(chat.getByText("圧縮できるほどの内容がありません。").first()).toBeVisible();
});
