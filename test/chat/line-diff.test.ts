import { expect, test } from "vitest";
import { lineDiff } from "../../src/core/base/line-diff";

const numbered = (count: number, word = "line") => Array.from({ length: count }, (_, n) => `${word} ${n}\n`).join("");

test("changes come with two lines around them, whatever the line endings", async () => {
  const before = numbered(20).replaceAll("\n", "\r\n");
  const after = before.replace("line 3\r", "three\r").replace("line 15\r\n", "");
  expect(await lineDiff(before, after, 100)).toEqual({
    added: 1,
    removed: 2,
    lines: " line 1| line 2|-line 3|+three| line 4| line 5|@| line 13| line 14|-line 15| line 16| line 17".split("|"),
  });
});

test("a new file counts all its lines, and shows the first", async () => {
  expect(await lineDiff("", numbered(5000), 2)).toEqual({
    added: 5000,
    removed: 0,
    lines: ["+line 0", "+line 1"],
    cut: true,
  });
});

test("a file that is rewritten whole is counted too", async () => {
  expect(await lineDiff(numbered(50_000), numbered(40_000, "row"), 10)).toMatchObject({
    added: 40_000,
    removed: 50_000,
  });
});
