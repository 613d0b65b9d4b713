import { expect, test } from "vitest";
import { parseReply } from "../../src/core/compaction/summary/parse";

const NAMES = ["Goal", "Decisions", "Open problems", "Files", "Current work", "Next steps"];
const BODIES = [
  "Fix the race.",
  "- Use a version field.",
  "- The test is flaky.\nRetired: D3, P1",
  "a.ts",
  "Testing.",
  "- Ship.",
];

const written = (heading: (name: string) => string, names = NAMES) =>
  names.map((name, at) => `${heading(name)}\n${BODIES[at]}`).join("\n\n");
const plain = written((name) => `## ${name}`);

test.each([
  ["tags", `<summary>\n${plain}\n</summary>`],
  ["no tags", plain],
  ["no closing tag", `<summary>${plain}`],
  ["talk around the tags", `Here it is, in \`<summary>\` tags:\n<summary>\n${plain}\n</summary>\nAnything else?`],
  ["a fence around it all", `\`\`\`markdown\n${plain}\n\`\`\``],
  ["CRLF", plain.replaceAll("\n", "\r\n")],
  ["other levels and case", written((name) => `#### ${name.toUpperCase()}:`)],
  ["bold headings", written((name) => `**${name}:**`)],
  ["numbered headings", written((name) => `## 1. ${name} (new)`)],
  ["bare headings", written((name) => `${name}:`)],
  ["numbered items", plain.replaceAll("- ", "1. ")],
  [
    "Japanese headings",
    written((name) => `## ${name}`, ["目標", "決定事項", "未解決の問題", "ファイル", "現在の作業", "次のステップ"]),
  ],
])("a summary with %s is read alike", (_, reply) => {
  const { body, items, retired } = parseReply(reply) ?? expect.unreachable();
  expect(items).toEqual([
    { kind: "D", text: "Use a version field." },
    { kind: "P", text: "The test is flaky." },
  ]);
  expect(retired.map(({ id }) => id)).toEqual(["D3", "P1"]);
  expect(body).toMatch(/Fix the race\.[\s\S]* Ship\.$/);
  expect(body).not.toMatch(/version field|summary>|Retired/);
});

test("tags and headings inside quoted code are part of the summary", () => {
  const code = "```html\n<summary>More</summary>\n## Decisions\n- not one\n```";
  for (const reply of [`<summary>\n## Goal\nFix it.\n${code}\n</summary>`, `## Goal\nFix it.\n${code}`])
    expect(parseReply(reply)).toMatchObject({ body: `## Goal\nFix it.\n${code}`, items: [] });
});

test("an item keeps its sub-points and code, and a 'None' is no item", () => {
  const item = "Lock rows:\n  - by id\n```sql\n- FOR UPDATE\n```";
  const { items } =
    parseReply(`## Decisions\n- ${item}\n- **D4:** Retry.\n## Open problems\n- None.\n- なし\n- 未確認`) ??
    expect.unreachable();
  expect(items).toEqual([
    { kind: "D", text: item },
    { kind: "D", id: "D4", text: "Retry." },
    { kind: "P", text: "未確認" },
  ]);
});
