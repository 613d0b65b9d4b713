import { join } from "node:path";
import { expect, test } from "vitest";
import { withMentions } from "../../src/core/chat/mentions";
import { Workspace } from "../../src/core/workspace/workspace";
import { tempFolder } from "../support/folder";

const FILES = { "outside.txt": "", "in/src/a.js": "", "in/my docs/b.md": "", "in/設計.md": "", "in/.env": "" };

const workspace = () =>
  new Workspace({ roots: [join(tempFolder(FILES), "in")], ripgrep: async () => "", ignore: () => [".env"] });

test.each([
  ["Fix @src/a.js, then (@./src/a.js).", ["src/a.js"]],
  ['See @"my docs/b.md" and @src/', ["my docs/b.md", "src"]],
  ["これは@設計.mdを見て", ["設計.md"]],
  ["me@src/a.js @missing.js @.env @../outside.txt @", []],
])("%s attaches %j", (text, paths) => {
  expect(withMentions({ text }, workspace()).attachments).toEqual(paths.map((path) => ({ kind: "path", path })));
});

test("a file that came back with a message is not attached twice", () => {
  const prompt = { text: "@src/a.js", attachments: [{ kind: "text" as const, label: "src/a.js", text: "old" }] };
  expect(withMentions(prompt, workspace())).toEqual(prompt);
});
