import { describe, expect, it } from "vitest";
import { candidatesFor, isPath, splitPaths, targetOf } from "../../webview/markdown/paths";

describe("paths in a model's text", () => {
  it.each(["src/a.ts", "README.md", "src/a.ts:12:3", "./run.sh", "C:\\work\\a.cs", "/etc/app.conf", "資料/設計.md"])(
    "takes %s for a file",
    (text) => expect(isPath(text)).toBe(true),
  );

  it.each(["console.log", "1.5", "and/or", "e.g.", ".ts", "a + b.ts", "//host/a.ts", "\\\\host\\a.ts"])(
    "does not take %s for a file",
    (text) => expect(isPath(text)).toBe(false),
  );

  it.each(["a", "1", "あ", "a.", "[a]/", "(a)/"])("gives up on a long run of %s that is no path", (unit) =>
    expect(isPath(`${unit.repeat(70)} x`)).toBe(false),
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

  it.each([
    ["See app/[id]/page.tsx:2.", "app/[id]/page.tsx:2"],
    ["(in app/(shop)/[[...all]]/page.tsx)", "app/(shop)/[[...all]]/page.tsx"],
    ["[src/a.js#L7]", "src/a.js#L7"],
    ["In Makefile:2, at 10:30", "Makefile:2"],
    ["「資料/設計.md:3」を参照", "資料/設計.md:3"],
    ["src/a.jsを直す", "src/a.js"],
  ])("finds the one in %s", (text, path) =>
    expect(splitPaths(text).filter((part) => typeof part !== "string")).toEqual([{ path }]),
  );

  it("offers the disk each place where a name with spaces, or one in Japanese, may begin", () => {
    expect(candidatesFor("See my ", "docs/a.md")).toEqual(["docs/a.md", "See my docs/a.md", "my docs/a.md"]);
    expect(candidatesFor("", "次は資料/設計.md")).toEqual([
      "次は資料/設計.md",
      "は資料/設計.md",
      "資料/設計.md",
      "料/設計.md",
    ]);
  });

  it("lets a link open a web page or a file", () => {
    expect(targetOf("https://example.test/a.ts")).toEqual({ url: "https://example.test/a.ts" });
    expect(targetOf("src/a.ts#L7-L9")).toEqual({ path: "src/a.ts:7" });
    for (const path of ["a.js:9", "Makefile:2", "my docs/a b.md"]) expect(targetOf(path)).toEqual({ path });
  });

  it.each(["command:workbench.action.quit", "command:a.ts", "vscode://file/a.ts", "javascript:a.js", "file:///a.ts"])(
    "lets %s open nothing",
    (address) => expect(targetOf(address)).toBeUndefined(),
  );
});
