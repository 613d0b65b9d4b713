import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { call, say } from "../support/fake-api";
import { pdfOf } from "../tools/samples";
import { useRig } from "./support/fixture";

const rig = useRig({
  files: {
    "tsconfig.json": '{ "compilerOptions": { "strict": true, "lib": ["es5"] } }\n',
    "cart.ts": "export class Cart {\n  total(): number {\n    return 0;\n  }\n}\n",
    "use.ts": '\uFEFFimport { Cart } from "./cart";\r\n\r\nconst total = new Cart().total();\r\n',
  },
  settings: { "carryover.permissionMode": "edits", "files.encoding": "shiftjis" },
});
test.describe.configure({ mode: "serial" });

/** Runs a turn of one call, and gives its result as the model got it. */
async function resultOf(name: string, input: Record<string, unknown>): Promise<string> {
  // A language server can take longer to start than `rig.turn` waits, so only the tool's own limit holds.
  const answer = `Answer ${rig.api.requests.length}.`;
  rig.api.steps.push(call(name, input), say(answer));
  await rig.send(`Use ${name}`);
  await rig.transcript.getByText(answer).waitFor({ timeout: 0 });
  await rig.idle();
  return rig.lastStep.results.join("\n");
}
const inWorkspace = (name: string) => join(rig.editor.workspace, name);

test("the language server answers for files that were never opened, and renames only the symbol meant", async () => {
  const total = { path: "use.ts", symbol: "Cart().total", line: 3 };
  expect(await resultOf("code", { action: "references", ...total })).toMatch(
    /cart\.ts\n2:total\(\).*use\.ts\n3:const/s,
  );
  expect(await resultOf("code", { action: "definition", ...total })).toContain("cart.ts\n2:total(): number {");
  expect(await resultOf("code", { action: "symbols", path: "cart.ts" })).toContain("1-5 class Cart\n 2-4 method total");
  expect(await resultOf("code", { action: "symbols", symbol: "Cart" })).toContain("cart.ts\n1:export class Cart {");
  expect(await resultOf("code", { action: "rename", ...total, new_name: "sum" })).toContain("Edited use.ts:3.");
  expect(await rig.editor.read("cart.ts")).toContain("  sum(): number {");
  expect(await rig.editor.read("use.ts")).toBe(
    '\uFEFFimport { Cart } from "./cart";\r\n\r\nconst total = new Cart().sum();\r\n',
  );
  // Straight after an edit on disk, the editor's copy may be the old one.
  const renamed = { ...total, symbol: "sum" };
  await rig.turn(
    "Edit, then rename",
    call("edit_file", { path: "cart.ts", old_text: "export", new_text: "// A cart.\nexport" }),
    call("code", { action: "rename", ...renamed, new_name: "price" }),
    say("Done."),
  );
  expect(await rig.editor.read("cart.ts")).toContain("// A cart.\nexport class Cart {\n  price(): number {");
});

test("a file is read and written in the encoding that VS Code has for it", async () => {
  const shiftJis = (bytes: string) => Buffer.from(bytes, "latin1");
  writeFileSync(inWorkspace("legacy.txt"), shiftJis("\x95\x5c\x8e\xa6\n"));
  expect(await resultOf("read_file", { path: "legacy.txt" })).toContain("表示");
  await resultOf("edit_file", { path: "legacy.txt", old_text: "表示", new_text: "示す" });
  expect(await resultOf("edit_file", { path: "legacy.txt", old_text: "示", new_text: "😀" })).toContain("lacks some");
  expect(readFileSync(inWorkspace("legacy.txt"))).toEqual(shiftJis("\x8e\xa6\x82\xb7\n"));
  expect(await resultOf("search", { pattern: "示す" })).toContain("legacy.txt\n1:示す");

  const wide = (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le");
  writeFileSync(inWorkspace("wide.md"), wide("old é\n"));
  await resultOf("edit_file", { path: "wide.md", old_text: "old", new_text: "new" });
  expect(readFileSync(inWorkspace("wide.md"))).toEqual(wide("new é\n"));
});

test("the packaged extension reads a PDF", async () => {
  writeFileSync(inWorkspace("a.pdf"), pdfOf(["First", "Second page"]));
  expect(await resultOf("read_file", { path: "a.pdf", offset: 2 })).toContain("Second page");
});
