import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Writes a small extension for `EditorOptions.extensions`, with the id `test.<name>`. It lasts as long as this process. */
export function smallExtension(name: string, code: string, manifest: object = {}): string {
  const parent = mkdtempSync(join(tmpdir(), "carryover-extension-"));
  process.once("exit", () => rmSync(parent, { recursive: true, force: true }));
  const folder = join(parent, name);
  mkdirSync(folder);
  const fields = {
    name,
    publisher: "test",
    version: "1.0.0",
    engines: { vscode: "^1.110.0" },
    main: "main.js",
    files: ["main.js"],
    extensionKind: ["workspace"],
    activationEvents: [],
    ...manifest,
  };
  writeFileSync(join(folder, "package.json"), JSON.stringify(fields));
  writeFileSync(join(folder, "main.js"), code);
  return folder;
}
