import { expect, test } from "@playwright/test";
import { call, say } from "../support/fake-api";
import { useRig } from "./support/fixture";

const rig = useRig({ locale: "ja", files: { "NOTES.md": "## 決定事項\n\n- 注文は SQLite に保存する\n" } });

test("the views, the chat, the commands and the core's messages are in Japanese", async () => {
  const { api, chat, editor } = rig;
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
