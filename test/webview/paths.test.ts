import { describe, expect, it } from "vitest";
import { isPath, splitPaths, targetOf } from "../../webview/markdown/paths";

describe("paths in a model's text", () => {
  it.each(["src/a.ts", "README.md", "src/a.ts:12:3", "./run.sh", "C:\\work\\a.cs", "/etc/app.conf", "資料/設計.md"])(
    "takes %s for a file",
    (text) => expect(isPath(text)).toBe(true),
  );

  it.each(["console.log", "1.5", "and/or", "e.g.", ".ts", "a + b.ts", "//host/a.ts", "\\\\host\\a.ts"])(
    "does not take %s for a file",
    (text) => expect(isPath(text)).toBe(false),
  );

  it("finds them in a sentence, without its full stop or the names of products", () => {
    expect(splitPaths("Node.js runs (lib/a.js:4) and b.py.")).toEqual([
      "Node.js runs (",
      { path: "lib/a.js:4" },
      ") and ",
      { path: "b.py" },
      ".",
    ]);
  });

  it("lets a link open a web page or a file", () => {
    expect(targetOf("https://example.test/a.ts")).toEqual({ url: "https://example.test/a.ts" });
    expect(targetOf("src/a.ts#L7-L9")).toEqual({ path: "src/a.ts:7" });
  });

  it.each(["command:workbench.action.quit", "command:a.ts", "vscode://file/a.ts", "javascript:a.js", "file:///a.ts"])(
    "lets %s open nothing",
    (address) => expect(targetOf(address)).toBeUndefined(),
  );
});
