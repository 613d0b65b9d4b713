import { expect, test } from "vitest";
import { addressOf, chooseAddress } from "../../src/extension/models/address";

// Only text is compared here: no address is contacted.
const env = { ANTHROPIC_API_KEY: "dummy", ANTHROPIC_BASE_URL: "https://gateway.invalid/v1/" };

test.each([
  ["", { url: "https://gateway.invalid", inheritedKey: "dummy" }],
  ["https://GATEWAY.invalid/", { url: "https://gateway.invalid", inheritedKey: "dummy" }],
  ["http://localhost:11434/v1", { url: "http://localhost:11434", inheritedKey: "dummy" }],
  ["https://other.invalid", { url: "https://other.invalid" }],
  ["https://localhost.invalid", { url: "https://localhost.invalid" }],
  ["not an address", { url: "not an address" }],
])("with baseUrl %j, the environment's key goes only where it was meant to", (setting, expected) => {
  expect(chooseAddress(setting, env)).toEqual(expected);
});

test("only Anthropic's own endpoint, which is the default, must have a key", () => {
  expect(addressOf(chooseAddress("", {}).url).official).toBe(true);
  expect(addressOf(chooseAddress("", env).url).official).toBe(false);
});
