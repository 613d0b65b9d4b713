import { expect, test } from "vitest";
import manifest from "../../package.json";
import japanese from "../../package.nls.ja.json";
import english from "../../package.nls.json";
import { DEFAULT_SETTINGS } from "../../src/core/base/settings";
import { COMMANDS } from "../../src/extension/ids";

const { configuration, commands } = manifest.contributes;
const declared = configuration.flatMap(({ properties }) =>
  Object.entries<{ default: unknown } | undefined>(properties),
);

test("the editor's settings are the core's, with the same defaults, and the endpoint", () => {
  const defaults = declared.map(([key, setting]) => [key.replace("carryover.", ""), setting?.default]);
  expect(Object.fromEntries(defaults)).toEqual({
    ...DEFAULT_SETTINGS,
    baseUrl: "",
    workspaceId: "",
    providers: {},
    headers: {},
  });
});

test("every command in the palette is registered", () => {
  const own = commands.map(({ command }) => command).filter((id) => !/notes/i.test(id));
  expect(own.sort()).toEqual(COMMANDS.map((name) => `carryover.${name}`).sort());
});

test("every text of the manifest is there in English and Japanese, and no other", () => {
  const used = new Set([...JSON.stringify(manifest).matchAll(/"%([\w.]+)%"/g)].map(([, key]) => key));
  expect(new Set(Object.keys(english))).toEqual(used);
  expect(new Set(Object.keys(japanese))).toEqual(used);
});
