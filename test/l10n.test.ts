import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseSync, Visitor } from "oxc-parser";
import { describe, expect, test } from "vitest";

type Bundle = Record<string, string>;

const read = (path: string) => readFileSync(join(import.meta.dirname, "..", path), "utf8");

/** The first argument of every `t(...)`, and the places where it is not a plain literal. */
function extract(): { english: Bundle; computed: string[] } {
  const english: Bundle = {};
  const computed: string[] = [];
  const paths = ["src", "webview"].flatMap((folder) =>
    readdirSync(join(import.meta.dirname, "..", folder), { recursive: true }).map((path) => `${folder}/${path}`),
  );
  for (const path of paths.filter((name) => /\.tsx?$/.test(name))) {
    const source = read(path);
    const visitor = new Visitor({
      CallExpression({ callee, arguments: [message], start, end }) {
        if (!/^(.*\bl10n\.)?t$/.test(source.slice(callee.start, callee.end))) return;
        if (message?.type === "Literal" && typeof message.value === "string") english[message.value] = message.value;
        else computed.push(`${path}: ${source.slice(start, end)}`);
      },
    });
    visitor.visit(parseSync(path, source).program);
  }
  return { english, computed };
}

/** What a translation must keep: placeholders, icons, link targets and references to settings. */
const fixedParts = (text: string) =>
  (text.match(/\{\w+\}|\$\([\w~-]+\)|\]\([^)]*\)|`#[\w.]+#`/g) ?? []).sort().join(" ");

const code = extract();
const manifest: Bundle = JSON.parse(read("package.nls.json"));

describe.each([
  ["l10n/bundle.l10n.ja.json", code.english],
  ["package.nls.ja.json", manifest],
])("%s", (path, english) => {
  const japanese: Bundle = JSON.parse(read(path));
  const keys = Object.keys(english);

  test("translates every text", () => {
    expect(keys.length).toBeGreaterThan(0);
    expect(keys.filter((key) => !japanese[key])).toEqual([]);
  });

  test("has no unused entry", () => {
    expect(Object.keys(japanese).filter((key) => !(key in english))).toEqual([]);
  });

  test("keeps placeholders, icons and links", () => {
    const translated = keys.filter((key) => japanese[key]);
    expect(translated.filter((key) => fixedParts(english[key] ?? "") !== fixedParts(japanese[key] ?? ""))).toEqual([]);
  });
});

test("every t(...) starts with a literal, so that it can be translated", () => {
  expect(code.computed).toEqual([]);
});

test("package.nls.json has exactly the keys that package.json uses", () => {
  const used = [...read("package.json").matchAll(/"%([\w.-]+)%"/g)].map(([, key]) => key);
  expect(Object.keys(manifest).sort()).toEqual([...new Set(used)].sort());
});
